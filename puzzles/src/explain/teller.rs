//! What a puzzle supplies for its steps.

use super::{Fact, Helpers, Saying, Why, cell_name};
use crate::engine::{Clue, Deduction, Ground, Literal, Meaning, Rule, Statement};
use crate::stated::Board;
use crate::{Grid, Size};
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::OnceLock;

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
    pub helpers: Helpers,
    /// What a helper says, or its denial, in a sentence about this clue.
    pub helper: fn(&Board, Meaning, bool, Option<Clue>) -> Fact<'static>,
    /// The value of a helper, if a player sees it in these cells.
    pub shown_helper: fn(Meaning, &Grid) -> Option<bool>,
    /// For [`super::Voice::Clue`]: the first of some clues that are told together.
    pub leading_clue: fn(&Board, Clue) -> Clue,
    /// What it writes into the gap `{own}`.
    pub own_phrase: fn(&Board, &Counted) -> String,
}

impl Wording {
    pub const PLAIN: Wording = Wording {
        states: &[],
        rules: &[],
        helpers: Helpers::Spoken,
        helper: |_, _, _, _| unreachable!("this puzzle has no helpers"),
        shown_helper: |_, _| None,
        leading_clue: |_, clue| clue,
        own_phrase: |_, _| String::new(),
    };
}

/// The count that a sentence is about.
pub(crate) struct Counted {
    pub clue: Option<Clue>,
    /// The cells that it counts for "yes", and for "no".
    pub cells: [Vec<usize>; 2],
    pub first_helper: Option<Meaning>,
    /// The playing area before the sentence, if it is part of a story.
    pub position: Option<Grid>,
}

/// One board, as its steps speak of it.
pub(crate) trait Teller: Send + Sync {
    fn board(&self) -> &Grid;
    fn wording(&self) -> &'static Wording;
    /// The board as its puzzle's wording takes it.
    fn unpacked(&self) -> &Board {
        unreachable!("only the stated puzzles have helpers and phrases of their own")
    }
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
}

/// A board's statement, what its variables stand for, and how to speak of them.
pub struct Telling {
    pub(crate) statement: Statement,
    /// In the order of the cells.
    pub(crate) subjects: Vec<Subject>,
    pub(crate) teller: Box<dyn Teller>,
    /// By cell of the board's array.
    names: OnceLock<Vec<String>>,
}

impl Telling {
    pub(crate) fn new(statement: Statement, subjects: Vec<Subject>, teller: impl Teller + 'static) -> Telling {
        Telling { statement, subjects, teller: Box::new(teller), names: OnceLock::new() }
    }

    pub(crate) fn subject(&self, literal: Literal) -> Option<Subject> {
        self.subjects.get(literal.number()?).copied()
    }

    pub(crate) fn is_helper(&self, literal: Literal) -> bool {
        literal.number().is_some_and(|number| number >= self.subjects.len())
    }

    pub(crate) fn is_given(&self, literal: Literal) -> bool {
        self.subject(literal).is_some_and(|subject| subject.is_given)
    }

    /// The cell that a literal decides, and its code in a label.
    pub(crate) fn decision(&self, literal: Literal) -> Option<(usize, u8)> {
        let Subject { cell, digit, .. } = self.subject(literal)?;
        match digit {
            Some(digit) => literal.value().then_some((cell, digit)),
            None => Some((cell, self.teller.wording().states[usize::from(literal.value())].0)),
        }
    }

    /// The numbers of a cell's variables.
    pub(crate) fn variables_of(&self, cell: usize) -> Range<usize> {
        let before = |cell: usize| self.subjects.partition_point(|subject| subject.cell < cell);
        before(cell)..before(cell + 1)
    }

    /// What holds of a variable of the answer where its cell has this code.
    pub(crate) fn literal(&self, number: usize, code: u8) -> Literal {
        let yes = self.subjects[number].digit.unwrap_or_else(|| self.teller.wording().states[1].0);
        Literal::answer(number).is(code == yes)
    }

    /// The value of each variable in a solution.
    pub(crate) fn values(&self, solution: &Grid) -> Vec<bool> {
        let numbered = self.subjects.iter().enumerate();
        numbered.map(|(number, subject)| self.literal(number, solution.cells[subject.cell]).value()).collect()
    }

    /// The rule of a deduction and its words, unless it is an assumption or a refutation.
    pub(crate) fn saying(&self, Deduction { literal, ground, .. }: &Deduction) -> Option<(Rule, &'static Saying)> {
        let (rule, mut is_upper) = self.statement.rule_of(ground)?;
        if let Ground::Connection(_) = ground {
            is_upper = *literal != Literal::FALSE && !self.statement.literals_of_ground(ground).contains(literal);
        }
        Some((rule, self.teller.wording().rules[usize::from(rule.number)].side(is_upper)))
    }

    /// The cells whose codes the rule of a deduction reads.
    pub(crate) fn clue_cells(&self, Deduction { literal, ground, premises, .. }: &Deduction) -> Vec<usize> {
        let Some((rule, is_upper)) = self.statement.rule_of(ground) else { return Vec::new() };
        let subjects = [literal].into_iter().chain(premises).filter_map(|&literal| self.subject(literal));
        let cells: SmallVec<[usize; 16]> = subjects.map(|subject| subject.cell).collect();
        self.teller.clue_cells(rule, is_upper, &cells)
    }

    /// The row and the column of a cell of the board's array, from 1, within the playing area.
    pub(super) fn place(&self, cell: usize) -> [usize; 2] {
        let (cols, margin) = (self.teller.board().size.cols, self.teller.margin());
        [(cell / cols + 1).saturating_sub(margin.rows), (cell % cols + 1).saturating_sub(margin.cols)]
    }

    pub(crate) fn name(&self, cell: usize) -> &str {
        let name = |cell: usize| {
            let [row, column] = self.place(cell);
            format!("r{row}c{column}")
        };
        &self.names.get_or_init(|| (0..self.teller.board().cells.len()).map(name).collect())[cell]
    }
}
