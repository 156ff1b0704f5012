//! The counts behind a score. They are kept as answers come, so that no set has to be held in memory.

use super::answer_all;
use super::counts::{Counts, Modes, OpenCells, Stratum, grade_name, grouped, share};
use super::figures::{Score, Slice};
use super::mistakes::Mistakes;
use crate::statistics::wilson_interval;
use gridsmith_data::Example;
use gridsmith_puzzles::search::Solver;
use gridsmith_puzzles::{Answer, Grid, Puzzle};
use std::collections::BTreeMap;

const LARGEST_K: usize = 1024;
/// The exact solver is timed on the first so many answers' boards. After those it gets only boards whose label need not be
/// its answer.
const TIMED_BOARDS: usize = 1000;

#[derive(Default)]
struct Answers {
    count: usize,
    missing: usize,
    /// The open cells, by their code in the label.
    by_code: BTreeMap<u8, usize>,
    marked: usize,
    rightly_marked: usize,
    violations: BTreeMap<&'static str, usize>,
    matches_label: usize,
    matches_exact: usize,
    exact_boards: usize,
    exact_seconds: f64,
}

#[derive(Default)]
struct Boards {
    /// These two are under the largest limit on the loops.
    all: Counts,
    by_effort: BTreeMap<u32, Counts>,
    strata: BTreeMap<Stratum, Counts>,
    no_solution: usize,
    labels_not_solutions: usize,
}

pub(crate) struct Tally {
    puzzle: &'static dyn Puzzle,
    boards: Boards,
    answers: Answers,
    pub mistakes: Mistakes,
}

impl Tally {
    pub fn new(puzzle: &'static dyn Puzzle) -> Tally {
        let violations = puzzle.facts().violations.iter().map(|&kind| (kind, 0)).collect();
        let answers = Answers { violations, ..Answers::default() };
        Tally { puzzle, boards: Boards::default(), answers, mistakes: Mistakes::default() }
    }

    pub fn all(&self) -> &Counts {
        &self.boards.all
    }

    /// Counts the marks and the faults of some answers, each of its board's size or missing.
    pub fn add_answers(&mut self, answered: &[(&Example, Option<&Grid>)]) {
        let (puzzle, answers) = (self.puzzle, &mut self.answers);
        let mark = puzzle.facts().mark.map(|(code, _)| code);
        let timed = TIMED_BOARDS.saturating_sub(answers.count);
        let needs_solving = |at: usize| {
            let flags = answered[at].0.flags;
            at < timed || !(flags.is_unique() && flags.label_is_solution())
        };
        let boards: Vec<Grid> =
            (0..answered.len()).filter(|&at| needs_solving(at)).map(|at| answered[at].0.board.clone()).collect();
        let exact = answer_all(&Solver::exact(puzzle), &boards);
        answers.exact_boards += boards.len();
        answers.exact_seconds += exact.seconds;
        let mut solved = exact.answers.iter().map(|answer| answer.grid.as_ref());
        for (at, &(example, answer)) in answered.iter().enumerate() {
            let exact = if needs_solving(at) { solved.next().flatten() } else { Some(&example.label) };
            answers.count += 1;
            for cell in example.board.cells_where(|code| puzzle.is_open(code)).filter(|_| example.has_label()) {
                let (wanted, given) = (example.label.cells[cell], answer.map(|grid| grid.cells[cell]));
                *answers.by_code.entry(wanted).or_default() += 1;
                answers.marked += usize::from(given.is_some() && given == mark);
                answers.rightly_marked += usize::from(given == mark && given == Some(wanted));
            }
            let Some(grid) = answer else {
                answers.missing += 1;
                continue;
            };
            answers.matches_label += usize::from(example.has_label() && *grid == example.label);
            answers.matches_exact += usize::from(answer == exact);
            for violation in example.violations(puzzle, grid) {
                *answers.violations.entry(puzzle.facts().violations[violation.kind]).or_default() += 1;
            }
        }
    }

    /// Counts how a board fared under each limit on the loops, of which the last is the largest.
    pub fn add_board(&mut self, example: &Example, by_loops: &[(Option<u64>, Counts)]) {
        let (boards, size, grade) = (&mut self.boards, self.puzzle.area(example.board.size), example.grade());
        for &(loops, ref counts) in by_loops {
            boards.strata.entry(Stratum { size, grade, loops }).or_default().add(counts);
        }
        let (_, counts) = &by_loops[by_loops.len() - 1];
        boards.all.add(counts);
        if let Some(difficulty) = example.difficulty {
            let most = difficulty.effort.checked_next_power_of_two().unwrap_or(u32::MAX);
            boards.by_effort.entry(most).or_default().add(counts);
        }
        boards.no_solution += usize::from(!example.flags.has_solution());
        boards.labels_not_solutions += usize::from(!example.flags.label_is_solution());
    }

    pub fn into_score(self) -> Score {
        let Tally { puzzle, boards, answers, mistakes } = self;
        let Boards { all, by_effort, strata, no_solution, labels_not_solutions } = boards;
        let marks = puzzle.facts().mark.map(|(code, _)| answers.by_code.get(&code).copied().unwrap_or(0));
        let commonest_code = answers.by_code.values().copied().max().unwrap_or(0);

        let most_loops = strata.keys().filter_map(|stratum| stratum.loops).max();
        let by_grade = grouped(&strata, |of| (of.loops == most_loops).then_some((of.grade.is_none(), of.grade)));
        let by_size = grouped(&strata, |of| (of.loops == most_loops).then_some(of.size));
        // Only a k that every answered board has the samples for is unbiased.
        let (fewest, most) = all.samples();
        let ks = (1..=fewest.min(LARGEST_K)).filter(|_| most > 1);
        Score {
            boards: all.boards,
            solved: all.share_solved(),
            interval: all.solved.map(|sum| wilson_interval(sum, all.boards)),
            cell_accuracy: all.cells.accuracy(),
            constant_guess: share(commonest_code, all.cells.open),
            precision: share(answers.rightly_marked, answers.marked),
            recall: marks.and_then(|marks| share(answers.rightly_marked, marks)),
            matches_label: share(answers.matches_label, answers.count).unwrap_or(0.0),
            matches_exact: share(answers.matches_exact, answers.count).unwrap_or(0.0),
            violations: answers.violations,
            missing_answers: answers.missing,
            no_solution,
            solved_of_solvable: all.solved.map(|sum| sum / (all.boards - no_solution).max(1) as f64),
            labels_not_solutions,
            seen_in_training: None,
            solutions_seen_in_training: None,
            seconds_per_board: None,
            exact_seconds_per_board: answers.exact_seconds / answers.exact_boards.max(1) as f64,
            by_grade: slices(by_grade, |(_, grade)| grade_name(grade).into()),
            by_size: slices(by_size, |size| size.to_string()),
            by_loops: slices(grouped(&strata, |of| of.loops), |loops| loops.to_string()),
            mistakes,
            pass_at: ks.map(|k| (k, all.pass_at(k))).collect(),
            answers: answers.count,
            strata,
            by_effort,
        }
    }
}

fn slices<K>(groups: BTreeMap<K, Counts>, name: impl Fn(K) -> String) -> Vec<Slice> {
    let slice =
        |(key, counts): (K, Counts)| Slice { name: name(key), boards: counts.boards, solved: counts.share_solved() };
    groups.into_iter().map(slice).collect()
}

/// Of one answer, which stands for both modes.
pub(crate) fn judge(puzzle: &dyn Puzzle, example: &Example, answer: Option<&Grid>) -> Counts {
    let solved = f64::from(answer.is_some_and(|answer| puzzle.is_solution(&example.board, answer)));
    Counts::of_board(Modes { network: solved, checked: solved }, OpenCells::default().add(puzzle, example, answer))
}

/// Scores one answer to each example. An answer's grid must have its board's size.
pub fn score_answers(puzzle: &'static dyn Puzzle, examples: &[Example], answers: &[Answer]) -> Score {
    let mut tally = Tally::new(puzzle);
    let answered: Vec<_> = examples.iter().zip(answers.iter().map(|answer| answer.grid.as_ref())).collect();
    tally.add_answers(&answered);
    for (example, answer) in answered {
        tally.add_board(example, &[(None, judge(puzzle, example, answer))]);
    }
    tally.into_score()
}

/// Only the share solved and the cell accuracy, which is quicker.
pub fn brief_score(puzzle: &dyn Puzzle, examples: &[Example], answers: &[Grid]) -> (f64, f64) {
    let mut all = Counts::default();
    examples.iter().zip(answers).for_each(|(example, answer)| all.add(&judge(puzzle, example, Some(answer))));
    (all.share_solved().network, all.cells.accuracy().unwrap_or(0.0))
}
