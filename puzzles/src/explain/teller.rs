//! What a puzzle supplies for its steps.

use super::{Fact, Why, cell_name};
use crate::engine::{Clue, Meaning, Rule, Statement};
use crate::{Grid, Size};

/// What a variable of the answer is about.
#[derive(Clone, Copy)]
pub(crate) struct Subject {
    /// Of the board's array.
    pub cell: usize,
    /// The digit that it asks about. With none, it decides between the cell's two [`Wording::states`].
    pub digit: Option<u8>,
    pub is_given: bool,
}

/// A puzzle's words for its steps.
pub(crate) struct Wording {
    /// For "no" and for "yes": the label's code, a verb, and the rest of the sentence. Digits need none.
    pub states: &'static [(u8, &'static str, &'static str)],
    /// For each rule.
    pub rules: &'static [Why],
}

/// A board's statement, and what its variables stand for.
pub(crate) struct Stated {
    pub statement: Statement,
    pub subjects: Vec<Subject>,
    /// The value of each variable of the answer, if there is just one.
    pub answer: Option<Vec<bool>>,
}

/// One board, as its steps speak of it.
pub(crate) trait Teller {
    fn board(&self) -> &Grid;
    fn wording(&self) -> &'static Wording;
    /// The rows above the playing area, and the columns on its left.
    fn margin(&self) -> Size {
        Size::square(0)
    }
    /// Whether the grader applies this rule within the wave that gives it its premise.
    fn is_instant(&self, _rule: Rule) -> bool {
        false
    }
    /// The cells whose codes a use of a rule reads, given the cells of its conclusion and its premises.
    fn clue_cells(&self, rule: Rule, _is_upper: bool, _cells: &[usize]) -> Vec<usize> {
        rule.clue.map(Clue::at).into_iter().collect()
    }
    /// Where a clue is, and what it shows.
    fn clue_words(&self, clue: Clue) -> [String; 2] {
        let board = self.board();
        [cell_name(board.size, clue.at()), board.cells[clue.at()].to_string()]
    }
    fn helper(&self, _meaning: Meaning, _holds: bool) -> Fact<'static> {
        unreachable!("this puzzle has no helpers")
    }
}
