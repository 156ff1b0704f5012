//! The figures of one set, by size, grade, loops, effort, wave or first mistake.

use super::{CONSTANT_GUESS, each_puzzle, groups};
use crate::assessment::{Assessment, Failures, add_new};
use crate::statistics::Estimate;
use crate::{Modes, Stratum, Wave};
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

pub(super) fn grade_name(grade: Option<Grade>) -> &'static str {
    grade.map_or("ungraded", Grade::name)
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
    share: Modes<Option<f64>>,
    pass_at: BTreeMap<usize, f64>,
    warnings: Vec<String>,
}

impl Figure {
    fn new(boards: usize, share: f64) -> Figure {
        Figure {
            boards,
            share: Modes { network: Some(share), checked: None },
            pass_at: BTreeMap::new(),
            warnings: Vec::new(),
        }
    }

    fn of_strata(strata: &[&Stratum]) -> Figure {
        let boards: usize = strata.iter().map(|stratum| stratum.boards).sum();
        let share = |sum: &dyn Fn(&Stratum) -> Option<f64>| {
            Some(strata.iter().copied().map(sum).sum::<Option<f64>>()? / boards as f64)
        };
        let pass_at = strata[0].pass_at.keys().filter_map(|k| Some((*k, share(&|of| of.pass_at.get(k).copied())?)));
        let modes = Modes { network: share(&|of| of.sums().network), checked: share(&|of| of.sums().checked) };
        Figure { boards, share: modes, pass_at: pass_at.collect(), warnings: strata[0].warnings.clone() }
    }
}

impl By {
    /// Whether it is a breakdown of the strata that `results.csv` has.
    pub fn is_of_strata(self) -> bool {
        matches!(self, By::Size | By::Grade | By::SizeAndGrade | By::Loops)
    }

    /// Where the loops are not in question, only the most count.
    fn figures_of_strata(self, strata: &[&Stratum]) -> BTreeMap<Column, Figure> {
        let most_loops = strata.iter().filter_map(|stratum| stratum.loops).max();
        let mut by_column: BTreeMap<Column, Vec<&Stratum>> = BTreeMap::new();
        for &stratum in strata {
            let counts = if self == By::Loops { stratum.loops.is_some() } else { stratum.loops == most_loops };
            let column = Column {
                size: matches!(self, By::Size | By::SizeAndGrade).then_some(stratum.size),
                grade: matches!(self, By::Grade | By::SizeAndGrade).then_some(stratum.grade),
                up_to: stratum.loops.filter(|_| self == By::Loops),
                rule: None,
            };
            if counts {
                by_column.entry(column).or_default().push(stratum);
            }
        }
        by_column.into_iter().map(|(column, strata)| (column, Figure::of_strata(&strata))).collect()
    }

    /// `rules` are those of any run's first mistakes.
    fn figures_of_failures(self, failures: &Failures, rules: &BTreeSet<&'static str>) -> BTreeMap<Column, Figure> {
        let Failures { boards, answers, mistakes, by_effort, .. } = failures;
        let mut figures = BTreeMap::new();
        match self {
            By::Effort => {
                for (&most, shares) in by_effort {
                    let mean = shares.iter().sum::<f64>() / shares.len() as f64;
                    figures.insert(up_to(most), Figure::new(shares.len(), mean));
                }
            }
            By::Wave => figures = figures_by_wave(failures, |wave| wave.cell_accuracy),
            _ => {
                for &rule in rules {
                    let count = mistakes.first_mistakes.get(rule).copied().unwrap_or(0);
                    let column = Column { rule: Some(rule), ..Column::default() };
                    figures.insert(column, Figure::new(*boards, count as f64 / *answers as f64));
                }
            }
        }
        figures
    }
}

fn up_to(most: u32) -> Column {
    Column { up_to: Some(most.into()), ..Column::default() }
}

/// The cells of one board are right or wrong together, so a figure rests on the boards that have any.
fn figures_by_wave(failures: &Failures, share: fn(&Wave) -> f64) -> BTreeMap<Column, Figure> {
    let figure = |wave: &Wave| Figure::new((wave.answers * failures.boards).div_ceil(failures.answers), share(wave));
    failures.mistakes.by_doubling_waves().iter().map(|wave| (up_to(wave.wave), figure(wave))).collect()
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
    fn add(&mut self, Figure { boards, share, pass_at, warnings }: Figure) {
        self.boards = if self.seeds == 0 { boards } else { self.boards.min(boards) };
        self.seeds += 1;
        add_new(&mut self.warnings, warnings);
        self.solved.network.extend(share.network);
        self.solved.checked.extend(share.checked);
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
    for stratum in runs.iter().flat_map(|run| &run.strata) {
        if !["train", "val"].contains(&stratum.set) && !sets.contains(&(&stratum.exam, stratum.set)) {
            sets.push((&stratum.exam, stratum.set));
        }
    }
    let groups = groups(runs);
    let mut all = Vec::new();
    for (exam, set) in sets {
        let failures = runs.iter().filter_map(|run| failures(run, exam, set));
        let rules = failures.clone().flat_map(|failures| failures.mistakes.first_mistakes.keys().copied()).collect();
        for by in By::iter() {
            let rows = groups.iter().map(|(name, runs)| (name.clone(), row(runs, exam, set, by, &rules)));
            let constant = failures.clone().next().filter(|_| by == By::Wave).map(constant_by_wave);
            let rows = rows.chain(constant).filter(|row| !row.1.is_empty()).collect();
            all.push(Breakdown { puzzle: puzzle.clone(), exam: exam.into(), set, by, rows });
        }
    }
    all.retain(|breakdown| !breakdown.rows.is_empty());
    all
}

/// Without it, a model that marks nothing would seem to do better in some waves than in others.
fn constant_by_wave(failures: &Failures) -> (String, BTreeMap<Column, Shares>) {
    let mut row: BTreeMap<Column, Shares> = BTreeMap::new();
    for (column, figure) in figures_by_wave(failures, |wave| wave.constant_guess) {
        row.entry(column).or_default().add(figure);
    }
    (CONSTANT_GUESS.into(), row)
}

fn failures<'a>(run: &'a Assessment, exam: &str, set: &str) -> Option<&'a Failures> {
    run.failures.iter().find(|failures| failures.exam == exam && failures.set == set)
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
        let strata: Vec<&Stratum> = run.strata.iter().filter(|of| of.exam == exam && of.set == set).collect();
        let figures = match failures(run, exam, set) {
            _ if by.is_of_strata() => by.figures_of_strata(&strata),
            Some(failures) => by.figures_of_failures(failures, rules),
            None => continue,
        };
        let under_most_loops = strata.iter().max_by_key(|stratum| stratum.loops).filter(|_| !by.is_of_strata());
        for (column, mut figure) in figures {
            figure.warnings.extend(under_most_loops.into_iter().flat_map(|stratum| stratum.warnings.clone()));
            row.entry(column).or_default().add(figure);
        }
    }
    row
}
