//! A breakdown as a table to read, as rows of numbers, and as plots.

use super::breakdown::{Breakdown, By, Column, Shares};
use super::groups::Styles;
use crate::exam::assessment::add_new;
use crate::report::plot::{Plot, Series};
use crate::report::tables::scores::{Marked, Table, or_empty};
use crate::score::counts::grade_name;
use crate::statistics::{Estimate, Spread};
use gridsmith_puzzles::Grade;
use std::collections::{BTreeMap, BTreeSet};

/// How the CSV of a breakdown of strata begins.
const HEADINGS_OF_STRATA: &str = "runs,size,grade,loops,seeds,boards,solved,solved_sd,checked,checked_sd";
/// A plot leaves out an effort or a wave that has fewer boards.
const FEWEST_BOARDS: usize = 5;

impl By {
    /// How its CSV begins, which tells that from a user's file.
    pub fn headings(self) -> &'static str {
        match self {
            By::Effort => "runs,effort_up_to,seeds,boards,solved,solved_sd",
            By::Wave => "runs,wave_up_to,seeds,boards,cells_right,cells_right_sd",
            By::FirstMistake => "runs,first_mistake,seeds,boards,share_of_answers,share_of_answers_sd",
            _ => HEADINGS_OF_STRATA,
        }
    }

    fn measure(self) -> &'static str {
        match self {
            By::Wave => "% of cells right",
            By::FirstMistake => "% of answers",
            _ => "% of boards solved",
        }
    }

    fn axis(self) -> String {
        match self {
            By::Effort => "effort, up to".into(),
            By::Wave => "wave that decides a cell, up to".into(),
            _ => self.to_string().replace('-', " "),
        }
    }
}

impl Breakdown {
    pub(super) fn name(&self) -> String {
        let puzzle = self.puzzle.as_ref().map_or(String::new(), |puzzle| format!("{puzzle}-"));
        format!("{puzzle}{}-{}-by-{}", self.exam, self.set, self.by)
    }

    fn all_shares(&self) -> impl Iterator<Item = &Shares> {
        self.rows.iter().flat_map(|(_, row)| row.values())
    }

    pub fn caption(&self) -> String {
        let mode = match self.all_shares().any(|shares| shares.solved.network.is_empty()) {
            true => " in mode checked",
            false if self.all_shares().any(Shares::has_both_modes) => " in mode network",
            false => "",
        };
        let puzzle = self.puzzle.as_ref().map_or(String::new(), |puzzle| format!(" on {puzzle}"));
        let (exam, set, by, measure) = (&self.exam, self.set, self.by.axis(), self.by.measure());
        format!("Exam '{exam}'{puzzle}, set '{set}', by {by}: {measure}{mode}. {}", Estimate::MEANING)
    }

    fn columns(&self) -> BTreeSet<Column> {
        self.rows.iter().flat_map(|(_, row)| row.keys().copied()).collect()
    }

    /// Whether it shows something that the set's other breakdowns do not.
    pub fn is_telling(&self) -> bool {
        let columns = self.columns();
        let sizes: BTreeSet<_> = columns.iter().map(|column| column.size).collect();
        let grades: BTreeSet<_> = columns.iter().map(|column| column.grade).collect();
        match self.by {
            By::Grade | By::FirstMistake => true,
            By::SizeAndGrade => sizes.len() > 1 && grades.len() > 1,
            By::Size | By::Loops | By::Effort | By::Wave => columns.len() > 1,
        }
    }

    /// A row for each group of runs, one for the largest pass@k of each that has samples, and a last one with the fewest
    /// boards that a run had.
    pub fn table(&self) -> Marked {
        let columns = self.columns();
        let line = |first: [String; 2], cell: &dyn Fn(&Column) -> Option<String>| {
            first.into_iter().chain(columns.iter().map(|column| cell(column).unwrap_or("-".into()))).collect()
        };
        let text = |estimate: Estimate| format!("{:.1} {}", 100.0 * estimate.mean, estimate.brackets());
        let mut table = vec![line(["runs".into(), "seeds".into()], &|column| Some(column.name()))];
        let mut with_samples = Vec::new();
        for (name, row) in &self.rows {
            let seeds = row.values().map(|shares| shares.seeds).max().unwrap_or(0).to_string();
            table.push(line([name.clone(), seeds.clone()], &|column| row.get(column).map(|of| text(of.shown()))));
            if let Some(k) = row.values().flat_map(|shares| shares.common_pass_at()).map(|(k, _)| k).max() {
                let of = |shares: &Shares| Some(text(Estimate::of(shares.pass_at.get(&k)?, shares.boards)));
                with_samples.push(line([format!("{name}, pass@{k}"), seeds], &|column| of(row.get(column)?)));
            }
        }
        table.extend(with_samples);
        let fewest = |column: &Column| self.rows.iter().filter_map(|(_, row)| Some(row.get(column)?.boards)).min();
        table.push(line(["boards".into(), String::new()], &|column| fewest(column).map(|boards| boards.to_string())));
        let warnings = self.rows.iter().map(|(_, row)| {
            let mut warnings = Vec::new();
            add_new(&mut warnings, row.values().flat_map(|shares| shares.warnings.clone()));
            warnings
        });
        Marked::new(table, warnings)
    }

    /// A row for each cell of its table, with shares from 0 to 1. One seed has no standard deviation.
    pub(super) fn numbers(&self) -> Table {
        let ks: BTreeSet<usize> = self.all_shares().flat_map(Shares::common_pass_at).map(|(k, _)| k).collect();
        let headings = self.by.headings().split(',').chain(["warnings", "low", "high"]).map(String::from);
        let mut rows = vec![headings.chain(ks.iter().map(|k| format!("pass@{k}"))).collect()];
        for (name, columns) in &self.rows {
            for (column, shares) in columns {
                let mut row = vec![name.clone()];
                let mut modes = vec![&shares.solved.network];
                if self.by.is_of_strata() {
                    row.extend(column.parts());
                    modes.push(&shares.solved.checked);
                } else {
                    row.push(column.name());
                }
                row.extend([shares.seeds.to_string(), shares.boards.to_string()]);
                for values in modes {
                    let Spread { mean, sd, .. } = Spread::of(values);
                    row.extend([or_empty(values.first().map(|_| mean)), or_empty(values.get(1).map(|_| sd))]);
                }
                let (Estimate { low, high, .. }, pass_at) =
                    (shares.shown(), BTreeMap::from_iter(shares.common_pass_at()));
                row.extend([shares.warnings.join("; "), low.to_string(), high.to_string()]);
                row.extend(ks.iter().map(|k| or_empty(pass_at.get(k))));
                rows.push(row);
            }
        }
        rows
    }

    /// Plots as SVG, each with its name. Size and grade together get one for each grade.
    pub fn pictures(&self, styles: &Styles) -> Vec<(String, String)> {
        if self.by == By::FirstMistake || !self.is_telling() {
            return Vec::new();
        }
        let mut panels: BTreeMap<Option<Option<Grade>>, Vec<Column>> = BTreeMap::new();
        for column in self.columns() {
            panels.entry(column.grade.filter(|_| self.by == By::SizeAndGrade)).or_default().push(column);
        }
        let (Marked { table, footnotes }, mut pictures) = (self.table(), Vec::new());
        for (grade, columns) in panels {
            let (name, x_label) = match grade.map(grade_name) {
                Some(grade) => (format!("{}-{grade}", self.name()), format!("size, of {grade} boards")),
                None => (self.name(), self.by.axis()),
            };
            let x_label = self.puzzle.as_ref().map_or(x_label.clone(), |puzzle| format!("{puzzle}: {x_label}"));
            let y_label = format!("{} (95% interval)", self.by.measure());
            let mut plot = Plot::new(&x_label, &y_label, self.lines(&table, &columns, styles));
            plot.log_x = columns[0].up_to.is_some();
            if !plot.log_x {
                let tick =
                    |column: &Column| Column { grade: column.grade.filter(|_| grade.is_none()), ..*column }.name();
                plot.ticks = columns.iter().map(tick).collect();
            }
            if plot.has_a_line() {
                pictures.push((name, plot.svg_with(&footnotes)));
            }
        }
        pictures
    }

    /// `table` has the names with the marks of their warnings.
    fn lines(&self, table: &Table, columns: &[Column], styles: &Styles) -> Vec<Series> {
        let mut lines = Vec::new();
        for (marked_name, (name, row)) in table[1..].iter().map(|cells| &cells[0]).zip(&self.rows) {
            let line = |label: &str, estimate: fn(&Shares) -> Estimate| {
                let point = |(place, column): (usize, &Column)| {
                    let shares = row.get(column).filter(|of| self.by.is_of_strata() || of.boards >= FEWEST_BOARDS)?;
                    let Estimate { mean, low, high } = estimate(shares);
                    Some([column.up_to.unwrap_or(place as u64) as f64, 100.0 * mean, 100.0 * low, 100.0 * high])
                };
                let points: Vec<_> = columns.iter().enumerate().filter_map(point).collect();
                styles.of_shares(name, Series::with_intervals(label, &points))
            };
            lines.push(line(marked_name, Shares::shown));
            // What further loops are worth differs most between the two modes.
            if self.by == By::Loops && row.values().all(Shares::has_both_modes) {
                let checked = |shares: &Shares| Estimate::of(&shares.solved.checked, shares.boards);
                lines.push(line(&format!("{marked_name}, checked"), checked).dashed());
            }
        }
        lines
    }
}

impl Shares {
    /// The mean of each pass@k that all the seeds have.
    fn common_pass_at(&self) -> impl Iterator<Item = (usize, f64)> {
        let common = self.pass_at.iter().filter(|(_, shares)| shares.len() == self.seeds);
        common.map(|(&k, shares)| (k, Spread::of(shares).mean))
    }
}
