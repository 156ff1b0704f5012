//! The figures of one set, by size, grade, loops, effort, wave or first mistake.

use super::groups::{CONSTANT_GUESS, each_puzzle, groups};
use crate::exam::assessment::add_new;
use crate::exam::evaluation::AnsweredSet;
use crate::score::counts::{Counts, grade_name, grouped};
use crate::score::mistakes::Wave;
use crate::statistics::Estimate;
use crate::{Assessment, Modes, Score};
use gridsmith_puzzles::{Grade, Size};
use std::collections::{BTreeMap, BTreeSet};
use strum::IntoEnumIterator;

#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum By {
    Size,
    Grade,
    SizeAndGrade,
    Loops,
    Effort,
    Wave,
    FirstMistake,
}

/// What the boards, or the cells, of one column of a table have in common.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Column {
    pub size: Option<Size>,
    /// The inner `None` is for boards without a grade.
    pub grade: Option<Option<Grade>>,
    /// The most loops, effort or waves.
    pub up_to: Option<u64>,
    pub rule: Option<&'static str>,
}

impl Column {
    pub fn parts(self) -> [String; 3] {
        let parts = [
            self.size.map(|size| size.to_string()),
            self.grade.map(|grade| grade_name(grade).into()),
            self.up_to.map(|most| most.to_string()).or(self.rule.map(String::from)),
        ];
        parts.map(Option::unwrap_or_default)
    }

    pub fn name(self) -> String {
        self.parts().join(" ").trim().into()
    }
}

/// One run's figure in one column, and the boards that it rests on.
struct Figure {
    boards: usize,
    share: Modes<f64>,
    pass_at: Vec<(usize, f64)>,
}

impl Figure {
    fn new(boards: usize, share: f64) -> Figure {
        Figure { boards, share: Modes { network: share, checked: f64::NAN }, pass_at: Vec::new() }
    }
}

impl By {
    /// Whether it is a breakdown of the strata that `results.csv` has.
    pub fn is_of_strata(self) -> bool {
        matches!(self, By::Size | By::Grade | By::SizeAndGrade | By::Loops)
    }

    /// `rules` are those of any run's first mistakes.
    fn figures(self, score: &Score, rules: &BTreeSet<&'static str>) -> Vec<(Column, Figure)> {
        let of_effort =
            |(&most, counts): (&u32, &Counts)| (up_to(most), Figure::new(counts.boards, counts.share_solved().shown()));
        let of_rule = |&rule: &&'static str| {
            let count = score.mistakes.first_mistakes.get(rule).copied().unwrap_or(0);
            (
                Column { rule: Some(rule), ..Column::default() },
                Figure::new(score.boards, count as f64 / score.answers as f64),
            )
        };
        match self {
            By::Effort => score.by_effort.iter().map(of_effort).collect(),
            By::Wave => figures_by_wave(score, |wave| wave.cell_accuracy),
            By::FirstMistake => rules.iter().map(of_rule).collect(),
            _ => self.figures_of_strata(score),
        }
    }

    /// Where the loops are not in question, only the most count.
    fn figures_of_strata(self, score: &Score) -> Vec<(Column, Figure)> {
        let most_loops = score.most_loops();
        let columns = grouped(&score.strata, |stratum| {
            let counts = if self == By::Loops { stratum.loops.is_some() } else { stratum.loops == most_loops };
            counts.then_some(Column {
                size: matches!(self, By::Size | By::SizeAndGrade).then_some(stratum.size),
                grade: matches!(self, By::Grade | By::SizeAndGrade).then_some(stratum.grade),
                up_to: stratum.loops.filter(|_| self == By::Loops),
                rule: None,
            })
        });
        let figure = |counts: Counts| {
            let pass_at = score.shown_pass_at().map(|(k, _)| (k, counts.pass_at(k))).collect();
            Figure { boards: counts.boards, share: counts.share_solved(), pass_at }
        };
        columns.into_iter().map(|(column, counts)| (column, figure(counts))).collect()
    }
}

fn up_to(most: u32) -> Column {
    Column { up_to: Some(most.into()), ..Column::default() }
}

/// The cells of one board are right or wrong together, so a figure rests on the boards that have any.
fn figures_by_wave(score: &Score, share: fn(&Wave) -> f64) -> Vec<(Column, Figure)> {
    let figure = |wave: &Wave| Figure::new((wave.answers * score.boards).div_ceil(score.answers), share(wave));
    score.mistakes.by_doubling_waves().iter().map(|wave| (up_to(wave.wave), figure(wave))).collect()
}

/// The figures of the runs of one group, in one column.
#[derive(Default)]
pub(super) struct Shares {
    pub seeds: usize,
    /// Of the run that had fewest.
    pub boards: usize,
    pub solved: Modes<Vec<f64>>,
    pub pass_at: BTreeMap<usize, Vec<f64>>,
    pub warnings: Vec<String>,
}

impl Shares {
    fn add(&mut self, Figure { boards, share, pass_at }: Figure, warnings: Vec<String>) {
        self.boards = if self.seeds == 0 { boards } else { self.boards.min(boards) };
        self.seeds += 1;
        add_new(&mut self.warnings, warnings);
        let if_run = share.map(|share| Some(share).filter(|share| !share.is_nan()));
        self.solved.network.extend(if_run.network);
        self.solved.checked.extend(if_run.checked);
        pass_at.into_iter().for_each(|(k, share)| self.pass_at.entry(k).or_default().push(share));
    }

    pub fn has_both_modes(&self) -> bool {
        !self.solved.network.is_empty() && !self.solved.checked.is_empty()
    }

    /// In mode `network`, unless only `checked` was run.
    pub fn shown(&self) -> Estimate {
        Estimate::of(
            if self.solved.network.is_empty() { &self.solved.checked } else { &self.solved.network },
            self.boards,
        )
    }
}

/// One table and its plots.
pub(crate) struct Breakdown {
    /// Only in a study of several.
    pub(super) puzzle: Option<String>,
    pub exam: String,
    pub(super) set: &'static str,
    pub(super) by: By,
    /// Each group of runs.
    pub(super) rows: Vec<(String, BTreeMap<Column, Shares>)>,
}

/// All the breakdowns of the boards that the runs were not trained or validated on.
pub(crate) fn breakdowns(runs: &[Assessment]) -> Vec<Breakdown> {
    let puzzles = each_puzzle(runs);
    let name = |runs: &[&Assessment]| (puzzles.len() > 1).then(|| runs[0].config.puzzle.clone());
    puzzles.iter().flat_map(|runs| breakdowns_of_puzzle(runs, name(runs))).collect()
}

fn breakdowns_of_puzzle(runs: &[&Assessment], puzzle: Option<String>) -> Vec<Breakdown> {
    let mut sets: Vec<(&str, &'static str)> = Vec::new();
    for set in runs.iter().flat_map(|run| run.sets()).filter(|set| set.is_a_test()) {
        if !sets.contains(&(&set.exam, set.name)) {
            sets.push((&set.exam, set.name));
        }
    }
    let groups = groups(runs);
    let mut all = Vec::new();
    for (exam, set) in sets {
        let scores = runs.iter().filter_map(|run| Some(&set_of(run, exam, set)?.score));
        let rules = scores.clone().flat_map(|score| score.mistakes.first_mistakes.keys().copied()).collect();
        for by in By::iter() {
            let rows = groups.iter().map(|(name, runs)| (name.clone(), row(runs, exam, set, by, &rules)));
            let constant = scores.clone().next().filter(|_| by == By::Wave).map(constant_by_wave);
            let rows = rows.chain(constant).filter(|row| !row.1.is_empty()).collect();
            all.push(Breakdown { puzzle: puzzle.clone(), exam: exam.into(), set, by, rows });
        }
    }
    all.retain(|breakdown| !breakdown.rows.is_empty());
    all
}

/// Without it, a model that marks nothing would seem to do better in some waves than in others.
fn constant_by_wave(score: &Score) -> (String, BTreeMap<Column, Shares>) {
    let mut row: BTreeMap<Column, Shares> = BTreeMap::new();
    for (column, figure) in figures_by_wave(score, |wave| wave.constant_guess) {
        row.entry(column).or_default().add(figure, Vec::new());
    }
    (CONSTANT_GUESS.into(), row)
}

fn set_of<'a>(run: &'a Assessment, exam: &str, name: &str) -> Option<&'a AnsweredSet> {
    run.sets().find(|set| set.exam == exam && set.name == name)
}

fn row(
    runs: &[&Assessment],
    exam: &str,
    set: &str,
    by: By,
    rules: &BTreeSet<&'static str>,
) -> BTreeMap<Column, Shares> {
    let mut row: BTreeMap<Column, Shares> = BTreeMap::new();
    for run in runs {
        let Some(set) = set_of(run, exam, set) else { continue };
        for (column, figure) in by.figures(&set.score, rules) {
            let loops = if by == By::Loops { column.up_to } else { set.score.most_loops() };
            row.entry(column).or_default().add(figure, run.warnings_of(set, loops));
        }
    }
    row
}
