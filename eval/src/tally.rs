//! The counts behind a score. They are kept as answers come, so that no set has to be held in memory.

use crate::score::{share, solved};
use crate::statistics::wilson_interval_of_mean;
use crate::{Modes, Score, Slice, answer_all};
use gridsmith_data::Example;
use gridsmith_puzzles::search::Solver;
use gridsmith_puzzles::{Answer, Grade, Grid, Puzzle, Size};
use std::collections::BTreeMap;

/// The cells that were to be decided, on boards that have a label, and those that are right.
#[derive(Clone, Copy, Debug, Default)]
pub struct OpenCells {
    pub open: usize,
    pub right: usize,
}

impl OpenCells {
    pub(crate) fn of<'a>(
        puzzle: &dyn Puzzle,
        example: &Example,
        answers: impl IntoIterator<Item = Option<&'a Grid>>,
    ) -> OpenCells {
        let mut cells = Cells::default();
        answers.into_iter().for_each(|answer| cells.add(puzzle, example, answer));
        OpenCells { open: cells.by_code.values().sum(), right: cells.right }
    }

    pub fn accuracy(self) -> Option<f64> {
        share(self.right, self.open)
    }
}

/// Counts of open cells.
#[derive(Default)]
struct Cells {
    right: usize,
    /// By their code in the label.
    by_code: BTreeMap<u8, usize>,
    marked: usize,
    rightly_marked: usize,
}

impl Cells {
    /// A missing answer has every cell wrong.
    pub fn add(&mut self, puzzle: &dyn Puzzle, example: &Example, answer: Option<&Grid>) {
        let mark = puzzle.facts().mark.map(|(code, _)| code);
        for cell in example.board.cells_where(|code| puzzle.is_open(code)).filter(|_| example.has_label()) {
            let (wanted, given) = (example.label.cells[cell], answer.map(|grid| grid.cells[cell]));
            *self.by_code.entry(wanted).or_default() += 1;
            self.right += usize::from(given == Some(wanted));
            self.marked += usize::from(given.is_some() && given == mark);
            self.rightly_marked += usize::from(given == mark && given == Some(wanted));
        }
    }

    pub fn accuracy(&self) -> Option<f64> {
        share(self.right, self.by_code.values().sum())
    }
}

/// Some boards, and how many of them were solved. A board with several answers counts by the share that solve it.
#[derive(Clone, Copy, Default)]
struct Solved {
    boards: usize,
    sum: Modes<f64>,
}

impl Solved {
    fn add(&mut self, solved: Modes<f64>) {
        self.boards += 1;
        self.sum.network += solved.network;
        self.sum.checked += solved.checked;
    }

    fn mean(self) -> Modes<f64> {
        self.sum.map(|sum| sum / self.boards.max(1) as f64)
    }

    fn slice(self, name: impl ToString) -> Slice {
        Slice { name: name.to_string(), boards: self.boards, solved: self.mean() }
    }
}

#[derive(Default)]
struct Boards {
    all: Solved,
    solvable: Solved,
    by_grade: BTreeMap<Grade, Solved>,
    ungraded: Solved,
    by_size: BTreeMap<Size, Solved>,
    labels_not_solutions: usize,
}

#[derive(Default)]
struct Answers {
    count: usize,
    missing: usize,
    cells: Cells,
    violations: BTreeMap<&'static str, usize>,
    matches_label: usize,
    matches_exact: usize,
    exact_seconds: f64,
}

pub(crate) struct Tally {
    puzzle: &'static dyn Puzzle,
    boards: Boards,
    answers: Answers,
}

impl Tally {
    pub fn new(puzzle: &'static dyn Puzzle) -> Tally {
        let violations = puzzle.facts().violations.iter().map(|&kind| (kind, 0)).collect();
        Tally { puzzle, boards: Boards::default(), answers: Answers { violations, ..Answers::default() } }
    }

    /// Counts the cells and the faults of some answers, each of its board's size or missing.
    pub fn add_answers(&mut self, answered: &[(&Example, Option<&Grid>)]) {
        let (puzzle, answers) = (self.puzzle, &mut self.answers);
        let boards: Vec<Grid> = answered.iter().map(|(example, _)| example.board.clone()).collect();
        let exact = answer_all(&Solver::exact(puzzle), &boards);
        answers.exact_seconds += exact.seconds;
        for (&(example, answer), exact) in answered.iter().zip(exact.answers) {
            answers.count += 1;
            answers.cells.add(puzzle, example, answer);
            let Some(grid) = answer else {
                answers.missing += 1;
                continue;
            };
            answers.matches_label += usize::from(example.has_label() && *grid == example.label);
            answers.matches_exact += usize::from(answer == exact.grid.as_ref());
            for violation in puzzle.violations(&example.board, grid) {
                *answers.violations.entry(puzzle.facts().violations[violation.kind]).or_default() += 1;
            }
        }
    }

    /// Counts a board, and the share of its answers that solve it.
    pub fn add_board(&mut self, example: &Example, solved: Modes<f64>) {
        let boards = &mut self.boards;
        boards.all.add(solved);
        if example.flags.has_solution() {
            boards.solvable.add(solved);
        }
        match example.grade() {
            Some(grade) => boards.by_grade.entry(grade).or_default().add(solved),
            None => boards.ungraded.add(solved),
        }
        boards.by_size.entry(example.board.size).or_default().add(solved);
        boards.labels_not_solutions += usize::from(!example.flags.label_is_solution());
    }

    pub fn into_score(self) -> Score {
        let Tally { puzzle, boards, answers } = self;
        let cells = &answers.cells;
        let marks = puzzle.facts().mark.map(|(code, _)| cells.by_code.get(&code).copied().unwrap_or(0));
        let commonest_code = cells.by_code.values().copied().max().unwrap_or(0);
        let mut by_grade: Vec<Slice> = boards.by_grade.iter().map(|(grade, solved)| solved.slice(grade)).collect();
        if boards.ungraded.boards > 0 {
            by_grade.push(boards.ungraded.slice("ungraded"));
        }
        Score {
            boards: boards.all.boards,
            solved: boards.all.mean(),
            interval: boards.all.sum.map(|sum| wilson_interval_of_mean(sum, boards.all.boards)),
            cell_accuracy: cells.accuracy(),
            constant_guess: share(commonest_code, cells.by_code.values().sum()),
            precision: share(cells.rightly_marked, cells.marked),
            recall: marks.and_then(|marks| share(cells.rightly_marked, marks)),
            matches_label: share(answers.matches_label, answers.count).unwrap_or(0.0),
            matches_exact: share(answers.matches_exact, answers.count).unwrap_or(0.0),
            missing_answers: answers.missing,
            no_solution: boards.all.boards - boards.solvable.boards,
            solved_of_solvable: boards.solvable.mean(),
            labels_not_solutions: boards.labels_not_solutions,
            seen_in_training: None,
            solutions_seen_in_training: None,
            seconds_per_board: None,
            exact_seconds_per_board: answers.exact_seconds / answers.count.max(1) as f64,
            by_grade,
            by_size: boards.by_size.iter().map(|(size, solved)| solved.slice(puzzle.area(*size))).collect(),
            by_loops: Vec::new(),
            violations: answers.violations,
        }
    }
}

impl Score {
    /// Scores one answer in each mode to each example. An answer's grid must have its board's size.
    pub fn of(puzzle: &'static dyn Puzzle, examples: &[Example], network: &[Answer], checked: &[Answer]) -> Score {
        let mut tally = Tally::new(puzzle);
        let answers = network.iter().map(|answer| answer.grid.as_ref());
        tally.add_answers(&examples.iter().zip(answers).collect::<Vec<_>>());
        let passed = Modes { network, checked }.map(|answers| solved(puzzle, examples, answers));
        for (at, example) in examples.iter().enumerate() {
            tally.add_board(example, Modes { network: passed.network[at].into(), checked: passed.checked[at].into() });
        }
        tally.into_score()
    }

    /// Only the share solved and the cell accuracy, which is quicker.
    pub fn brief(puzzle: &dyn Puzzle, examples: &[Example], answers: &[Grid]) -> (f64, f64) {
        let (mut cells, mut solved) = (Cells::default(), 0);
        for (example, answer) in examples.iter().zip(answers) {
            cells.add(puzzle, example, Some(answer));
            solved += usize::from(puzzle.is_solution(&example.board, answer));
        }
        (share(solved, examples.len()).unwrap_or(0.0), cells.accuracy().unwrap_or(0.0))
    }
}
