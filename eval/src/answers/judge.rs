//! Reading single answers, and judging them by the rules.

use super::Boards;
use super::field::AnswerField;
use clap::ValueEnum;
use gridsmith_puzzles::text::{self, Coding, Written, read_answer, read_cell_list};
use gridsmith_puzzles::{Grid, Size};
use serde_json::Value;

/// What became of one answer.
#[derive(Default)]
pub(super) struct Judged {
    pub grid: Option<Grid>,
    /// Why an answer that is there could not be read.
    pub fault: Option<String>,
    /// It is a broken record, and not merely a reply without a grid.
    pub is_malformed: bool,
    pub solved: bool,
    /// If it fails in the default coding, the others in which it would not.
    pub would_solve: Vec<Coding>,
}

impl Judged {
    fn faulty(line: usize, cause: &str, is_malformed: bool) -> Judged {
        Judged { fault: Some(format!("line {line}: {cause}")), is_malformed, ..Judged::default() }
    }
}

/// Reads and judges single answers.
pub(super) struct Judge<'a> {
    pub boards: &'a Boards,
    pub field: &'a AnswerField<'a>,
    /// The one that the user named.
    pub coding: Option<Coding>,
    pub padded: Size,
}

impl Judge<'_> {
    /// Each sample of a row.
    pub fn judge_row(&self, board: &Grid, row: &text::Row) -> Vec<Judged> {
        match (row.fault(), self.field.answer(row)) {
            (Some(cause), _) => vec![Judged::faulty(row.line(), cause, true)],
            (None, None) => vec![Judged::default()],
            (None, Some(value)) => {
                let samples = text::samples(self.boards.puzzle, board, value);
                samples.iter().map(|sample| self.judge(board, sample, row.line())).collect()
            }
        }
    }

    fn judge(&self, board: &Grid, value: &Value, line: usize) -> Judged {
        let puzzle = self.boards.puzzle;
        let faulty = |cause: &str, is_malformed| Judged::faulty(line, cause, is_malformed);
        if value.is_null() {
            return Judged::default();
        }
        if value.is_object() {
            return faulty(
                "the answer is an object: give the keys that lead to its grid or text in --answer-field",
                true,
            );
        }
        let written = read_answer(puzzle, board, value);
        let decode = |coding: Coding| match (coding.first_of_cells(), &written) {
            (Some(first), _) => read_cell_list(puzzle, board, value, first),
            (None, Ok(Written::Numbers(numbers))) => coding.decode(puzzle, board, numbers, self.padded),
            (None, written) => written.clone().map(Written::into_grid),
        };
        let mut judged = match decode(self.coding.unwrap_or_default()) {
            Ok(grid) => Judged { solved: puzzle.is_solution(board, &grid), grid: Some(grid), ..Judged::default() },
            Err(cause) => faulty(&cause, !value.is_string()),
        };
        if !judged.solved && self.coding.is_none() {
            let may_differ = |coding: &Coding| match coding.first_of_cells() {
                Some(_) => judged.grid.is_none(),
                None => *coding != Coding::default() && matches!(written, Ok(Written::Numbers(_))),
            };
            let others = Coding::value_variants().iter().copied().filter(may_differ);
            let solves = |coding: &Coding| decode(*coding).is_ok_and(|grid| puzzle.is_solution(board, &grid));
            judged.would_solve = others.filter(|coding| coding.check(puzzle).is_ok()).filter(solves).collect();
        }
        judged
    }
}
