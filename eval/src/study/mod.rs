//! Many runs as one study: the mean and the spread over seeds, by size, by grade, by both and by loops.

mod files;

use crate::plot::{self, Plot, Series};
use crate::report::tables::Marked;
use crate::report::{Assessment, add_new};
use crate::statistics::Spread;
use crate::{Modes, Stratum};
pub use files::{RESULTS_MARK, remove_figures, write_figures, write_results, write_results_with_failed};
use gridsmith_puzzles::{Grade, Size};
use std::collections::{BTreeMap, BTreeSet};

/// The name of the exam that a run sits where no other is named.
pub const MAIN_EXAM: &str = "eval";
/// It stands between a run's name and its seed.
pub const SEED: &str = "-seed-";

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
enum By {
    Size,
    Grade,
    SizeAndGrade,
    Loops,
}

/// What the boards of one column of a table have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Column {
    size: Option<Size>,
    /// The inner `None` is for boards without a grade.
    grade: Option<Option<Grade>>,
    loops: Option<u64>,
}

fn grade_name(grade: Option<Grade>) -> &'static str {
    grade.map_or("ungraded", Grade::name)
}

impl Column {
    fn parts(self) -> [String; 3] {
        let parts = [
            self.size.map(|size| size.to_string()),
            self.grade.map(|grade| grade_name(grade).into()),
            self.loops.map(|loops| loops.to_string()),
        ];
        parts.map(Option::unwrap_or_default)
    }

    fn name(self) -> String {
        self.parts().join(" ").trim().into()
    }
}

impl By {
    /// The column that a stratum counts in. Where the loops are not in question, only the `most` count.
    fn column(self, stratum: &Stratum, most: Option<u64>) -> Option<Column> {
        let counts = if self == By::Loops { stratum.loops.is_some() } else { stratum.loops == most };
        counts.then_some(Column {
            size: matches!(self, By::Size | By::SizeAndGrade).then_some(stratum.size),
            grade: matches!(self, By::Grade | By::SizeAndGrade).then_some(stratum.grade),
            loops: stratum.loops.filter(|_| self == By::Loops),
        })
    }
}

/// The shares that the runs of one group solved, in one column.
#[derive(Default)]
struct Shares {
    seeds: usize,
    /// Of the run that had fewest.
    boards: usize,
    solved: Modes<Vec<f64>>,
    warnings: Vec<String>,
}

impl Shares {
    fn add(&mut self, strata: &[&Stratum]) {
        let boards: usize = strata.iter().map(|stratum| stratum.boards).sum();
        let share = |count: fn(&Stratum) -> Option<usize>| {
            Some(strata.iter().copied().map(count).sum::<Option<usize>>()? as f64 / boards as f64)
        };
        self.boards = if self.seeds == 0 { boards } else { self.boards.min(boards) };
        self.seeds += 1;
        add_new(&mut self.warnings, strata.iter().flat_map(|stratum| stratum.warnings.clone()));
        self.solved.network.extend(share(|stratum| stratum.solved.network));
        self.solved.checked.extend(share(|stratum| stratum.solved.checked));
    }

    fn has_both_modes(&self) -> bool {
        !self.solved.network.is_empty() && !self.solved.checked.is_empty()
    }

    /// In mode `network`, unless only `checked` was run.
    fn shown(&self) -> Spread {
        Spread::of(if self.solved.network.is_empty() { &self.solved.checked } else { &self.solved.network })
    }
}

/// One table and its plots.
pub(crate) struct Breakdown {
    /// Only in a study of several.
    puzzle: Option<String>,
    pub exam: String,
    set: &'static str,
    by: By,
    /// Each group of runs.
    rows: Vec<(String, BTreeMap<Column, Shares>)>,
}

/// The name that a run shares with its other seeds.
pub fn without_seed(name: &str) -> &str {
    name.rsplit_once(SEED).filter(|(_, seed)| seed.parse::<u64>().is_ok()).map_or(name, |(name, _)| name)
}

/// The runs on each puzzle, in the order of the first.
pub(crate) fn each_puzzle(runs: &[Assessment]) -> Vec<Vec<&Assessment>> {
    let mut puzzles = Vec::new();
    add_new(&mut puzzles, runs.iter().map(|run| run.config.puzzle.clone()));
    puzzles.iter().map(|puzzle| runs.iter().filter(|run| run.config.puzzle == *puzzle).collect()).collect()
}

/// The runs that differ only in their seed, each group with its name.
pub(crate) fn groups<'a>(runs: &[&'a Assessment]) -> Vec<(String, Vec<&'a Assessment>)> {
    let design = |run: &Assessment| {
        let mut training = run.config.training.clone();
        training.as_object_mut().map(|fields| fields.remove("seed"));
        if let Some(parent) = training["from"].as_str() {
            training["from"] = without_seed(parent).into();
        }
        let trained_on = (run.config.dataset.identity.clone(), run.config.dataset.limit);
        (run.config.architecture.clone(), training, trained_on)
    };
    let mut groups: Vec<(String, Vec<&Assessment>)> = Vec::new();
    for &run in runs {
        let is_other_seed = |other: &&Assessment| design(other) == design(run) && other.seed() != run.seed();
        match groups.iter_mut().find(|(_, members)| members.iter().all(is_other_seed)) {
            Some((_, members)) => members.push(run),
            None => groups.push((without_seed(&run.name).into(), vec![run])),
        }
    }
    groups
}

/// All the breakdowns of the boards that the runs were not trained or validated on.
pub(crate) fn breakdowns(runs: &[Assessment]) -> Vec<Breakdown> {
    let puzzles = each_puzzle(runs);
    let name = |runs: &[&Assessment]| (puzzles.len() > 1).then(|| runs[0].config.puzzle.clone());
    puzzles.iter().flat_map(|runs| breakdowns_of_puzzle(runs, name(runs))).collect()
}

fn breakdowns_of_puzzle(runs: &[&Assessment], puzzle: Option<String>) -> Vec<Breakdown> {
    let mut sets: Vec<(&str, &'static str)> = Vec::new();
    for stratum in runs.iter().flat_map(|run| &run.strata) {
        if !["train", "val"].contains(&stratum.set) && !sets.contains(&(&stratum.exam, stratum.set)) {
            sets.push((&stratum.exam, stratum.set));
        }
    }
    let groups = groups(runs);
    let mut all = Vec::new();
    for (exam, set) in sets {
        for by in [By::Size, By::Grade, By::SizeAndGrade, By::Loops] {
            let rows = groups.iter().map(|(name, runs)| (name.clone(), row(runs, exam, set, by)));
            let rows = rows.filter(|row| !row.1.is_empty()).collect();
            all.push(Breakdown { puzzle: puzzle.clone(), exam: exam.into(), set, by, rows });
        }
    }
    all.retain(|breakdown| !breakdown.rows.is_empty());
    all
}

fn row(runs: &[&Assessment], exam: &str, set: &str, by: By) -> BTreeMap<Column, Shares> {
    let mut row: BTreeMap<Column, Shares> = BTreeMap::new();
    for run in runs {
        let strata = run.strata.iter().filter(|stratum| stratum.exam == exam && stratum.set == set);
        let most_loops = strata.clone().filter_map(|stratum| stratum.loops).max();
        let mut by_column: BTreeMap<Column, Vec<&Stratum>> = BTreeMap::new();
        for (column, stratum) in strata.filter_map(|stratum| Some((by.column(stratum, most_loops)?, stratum))) {
            by_column.entry(column).or_default().push(stratum);
        }
        by_column.into_iter().for_each(|(column, strata)| row.entry(column).or_default().add(&strata));
    }
    row
}

impl Breakdown {
    fn name(&self) -> String {
        let puzzle = self.puzzle.as_ref().map_or(String::new(), |puzzle| format!("{puzzle}-"));
        format!("{puzzle}{}-{}-by-{}", self.exam, self.set, self.by)
    }

    fn mode(&self) -> &'static str {
        let mut all = self.rows.iter().flat_map(|(_, row)| row.values());
        if all.any(|shares| shares.solved.network.is_empty()) { "checked" } else { "network" }
    }

    pub fn caption(&self) -> String {
        let (by, mode) = (self.by.to_string().replace('-', " "), self.mode());
        let puzzle = self.puzzle.as_ref().map_or(String::new(), |puzzle| format!(" on {puzzle}"));
        format!(
            "Exam '{}'{puzzle}, set '{}', by {by}: % of boards solved in mode {mode}, as the mean and standard deviation over seeds",
            self.exam, self.set
        )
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
            By::Grade => true,
            By::SizeAndGrade => sizes.len() > 1 && grades.len() > 1,
            By::Size | By::Loops => columns.len() > 1,
        }
    }

    /// A row for each group of runs, and a last one with the fewest boards that a run had.
    pub fn table(&self) -> Marked {
        let columns = self.columns();
        let line = |first: [String; 2], cell: &dyn Fn(&Column) -> Option<String>| {
            first.into_iter().chain(columns.iter().map(|column| cell(column).unwrap_or("-".into()))).collect()
        };
        let text = |shares: &Shares| match (shares.seeds, shares.shown()) {
            (1, Spread { mean, .. }) => format!("{:.1}", 100.0 * mean),
            (_, Spread { mean, sd, .. }) => format!("{:.1} ± {:.1}", 100.0 * mean, 100.0 * sd),
        };
        let mut table = vec![line(["runs".into(), "seeds".into()], &|column| Some(column.name()))];
        for (name, row) in &self.rows {
            let seeds = row.values().map(|shares| shares.seeds).max().unwrap_or(0);
            table.push(line([name.clone(), seeds.to_string()], &|column| row.get(column).map(text)));
        }
        let fewest = |column: &Column| self.rows.iter().filter_map(|(_, row)| Some(row.get(column)?.boards)).min();
        table.push(line(["boards".into(), String::new()], &|column| fewest(column).map(|boards| boards.to_string())));
        let warnings = self.rows.iter().map(|(_, row)| {
            let mut warnings = Vec::new();
            add_new(&mut warnings, row.values().flat_map(|shares| shares.warnings.clone()));
            warnings
        });
        Marked::new(table, warnings)
    }

    /// Plots as SVG, each with its name. Size and grade together get one for each grade.
    pub fn pictures(&self) -> Vec<(String, String)> {
        let Marked { table, footnotes } = self.table();
        let mut panels: BTreeMap<Option<Option<Grade>>, Vec<Column>> = BTreeMap::new();
        for column in self.columns() {
            panels.entry(column.grade.filter(|_| self.by == By::SizeAndGrade)).or_default().push(column);
        }
        let plot = |(grade, columns): (Option<Option<Grade>>, Vec<Column>)| {
            let mut series = Vec::new();
            for (name, (_, row)) in table[1..].iter().map(|cells| &cells[0]).zip(&self.rows) {
                let line = |name: &str, spread: fn(&Shares) -> Spread| {
                    let spreads = columns.iter().zip(0..).filter_map(|(column, x)| Some((x, spread(row.get(column)?))));
                    let points: Vec<_> =
                        spreads.map(|(x, of)| [f64::from(x), 100.0 * of.mean, 100.0 * of.sd]).collect();
                    Series::with_spreads(name, &points)
                };
                series.push(line(name, Shares::shown));
                // What further loops are worth differs most between the two modes.
                if self.by == By::Loops && row.values().all(Shares::has_both_modes) {
                    series.push(line(&format!("{name}, checked"), |shares| Spread::of(&shares.solved.checked)));
                }
            }
            let (name, x_label) = match grade.map(grade_name) {
                Some(grade) => (format!("{}-{grade}", self.name()), format!("size, of {grade} boards")),
                None => (self.name(), self.by.to_string()),
            };
            let tick = |column: &Column| Column { grade: column.grade.filter(|_| grade.is_none()), ..*column }.name();
            let ticks = columns.iter().map(tick).collect();
            let plot = Plot { ticks, ..Plot::new(&x_label, "% of boards solved", series) };
            (name, plot::with_footnotes(plot.svg(), &footnotes))
        };
        panels.into_iter().map(plot).collect()
    }
}
