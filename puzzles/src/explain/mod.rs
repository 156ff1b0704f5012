//! Step-by-step solutions. The engine finds the deductions, and a puzzle's [`Teller`] says what they are about.

mod reading;
mod words;

pub use reading::{as_text, by_wave};
pub(crate) use words::{Fact, Why, cell_name};

use crate::engine::{Aim, Clue, Deduction, Ground, Literal, MOST_ASSUMPTIONS, MOST_NESTED, Meaning, Rule, Statement};
use crate::search::EXACT_NODES;
use crate::{Grid, Puzzle, Size};
use serde::Serialize;
use words::Writer;

/// The rules of a step that has a refutation, and of that refutation's first step.
pub const REFUTATION: &str = "refutation";
pub const ASSUMPTION: &str = "assumption";

/// One deduction. A cell is a row and a column of the board's array, from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// `None` for a step about a helper, and for the broken rule that ends a refutation.
    pub cell: Option<[usize; 2]>,
    /// A code of the label.
    pub value: Option<u8>,
    /// False where the value, or what a helper says, is ruled out.
    pub holds: bool,
    pub rule: &'static str,
    /// Within a refutation, they count from its assumption, which has 0.
    pub wave: u32,
    pub clues: Vec<[usize; 2]>,
    /// Earlier steps, by their place. The steps of a refutation have the places from that of its own step on.
    pub because: Vec<usize>,
    /// From the opposite assumption to a broken rule.
    pub refutation: Option<Vec<Step>>,
    /// Empty unless it was asked for.
    pub text: String,
}

impl Step {
    /// The cell, if this is the step that gives it its value.
    pub fn decided_cell(&self) -> Option<[usize; 2]> {
        self.cell.filter(|_| self.holds)
    }

    /// Whether an answer, in the label's codes, goes against it. Where a puzzle has a mark, only that counts.
    pub fn is_contradicted_by(&self, puzzle: &dyn Puzzle, answer: &Grid) -> bool {
        let (Some([row, col]), Some(value)) = (self.cell, self.value) else { return false };
        let code = answer.cells[row * answer.size.cols + col];
        match puzzle.facts().mark {
            Some((mark, _)) => (code == mark) != (value == mark),
            None => (code == value) != self.holds,
        }
    }
}

/// Whether steps get their text, which takes most of the time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Text {
    With,
    Without,
}

/// The steps of any board, and whether it has just one solution.
pub fn solve(puzzle: &dyn Puzzle, board: &Grid, text: Text) -> Result<(Vec<Step>, bool), String> {
    let found = puzzle.solve(board, 2, EXACT_NODES);
    match (found.proved, found.count) {
        (false, _) => Err("the search for its solutions ran out".into()),
        (true, 0) => Err("it has no solution".into()),
        (true, count) => Ok((puzzle.explain(board, found.first.as_ref().filter(|_| count == 1), text)?, count == 1)),
    }
}

/// For each cell of a board, the wave of the step that decides it, or 0.
pub fn waves(board: &Grid, steps: &[Step]) -> Vec<u32> {
    let mut waves = vec![0; board.cells.len()];
    for step in steps {
        step.decided_cell().iter().for_each(|[row, col]| waves[row * board.size.cols + col] = step.wave);
    }
    waves
}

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

impl Stated {
    pub fn subject(&self, literal: Literal) -> Option<Subject> {
        self.subjects.get(literal.number()?).copied()
    }

    pub fn deductions(&self, teller: &dyn Teller) -> Result<Vec<Deduction>, String> {
        let decides_cell = |literal: Literal, subject: Subject| subject.digit.is_none() || literal.value();
        let aim = Aim {
            answer: self.answer.as_deref(),
            is_wanted: &|literal| self.subject(literal).is_some_and(|subject| decides_cell(literal, subject)),
            is_given: &|literal| self.subject(literal).is_some_and(|subject| subject.is_given),
            is_instant: &|rule| teller.is_instant(rule),
        };
        self.statement.prove(&aim).map_err(|_| {
            format!(
                "its step-by-step solution is too long: the search for one stops after {MOST_ASSUMPTIONS} assumptions, \
                 or at {MOST_NESTED} within each other"
            )
        })
    }

    pub fn steps(&self, teller: &dyn Teller, text: Text) -> Result<Vec<Step>, String> {
        let writer = (text == Text::With).then(|| Writer::new(self, teller));
        let mut numbering = Numbering { stated: self, teller, writer, places: vec![0; self.statement.variables()] };
        Ok(numbering.steps(&self.deductions(teller)?, 0))
    }
}

/// Turns deductions into steps.
struct Numbering<'a> {
    stated: &'a Stated,
    teller: &'a dyn Teller,
    writer: Option<Writer<'a>>,
    /// By variable, the place of its latest step.
    places: Vec<usize>,
}

impl Numbering<'_> {
    fn steps(&mut self, deductions: &[Deduction], first_place: usize) -> Vec<Step> {
        let mut steps = Vec::with_capacity(deductions.len());
        let is_assumed = deductions.first().is_some_and(|first| matches!(first.ground, Ground::Assumption));
        for (place, deduction) in (first_place..).zip(deductions) {
            steps.push(self.step(deduction, place, is_assumed));
            if let Some(variable) = deduction.literal.number() {
                self.places[variable] = place;
            }
        }
        steps
    }

    fn step(&mut self, deduction: &Deduction, place: usize, is_assumed: bool) -> Step {
        let (Deduction { literal, ground, premises, .. }, stated) = (deduction, self.stated);
        let (wording, cols) = (self.teller.wording(), self.teller.board().size.cols);
        let (mut clues, mut because, mut refutation) = (Vec::new(), Vec::with_capacity(premises.len()), None);
        for &premise in premises {
            match stated.subject(premise).filter(|subject| subject.is_given) {
                Some(given) => clues.push([given.cell / cols, given.cell % cols]),
                None => because.extend(premise.number().map(|variable| self.places[variable])),
            }
        }
        let rule = match ground {
            Ground::Assumption => ASSUMPTION,
            Ground::Refutation(deductions) => {
                let steps = refutation.insert(self.steps(deductions, place));
                clues.extend(steps.iter().flat_map(|step| &step.clues));
                REFUTATION
            }
            _ => {
                let (rule, is_upper) = stated.statement.rule_of(ground).expect("the other grounds are above");
                let subjects = [literal].into_iter().chain(premises).filter_map(|&literal| stated.subject(literal));
                let cells: smallvec::SmallVec<[usize; 16]> = subjects.map(|subject| subject.cell).collect();
                clues.extend(
                    self.teller.clue_cells(rule, is_upper, &cells).iter().map(|cell| [cell / cols, cell % cols]),
                );
                wording.rules[usize::from(rule.number)].name(is_upper)
            }
        };
        because.sort_unstable();
        clues.sort_unstable();
        clues.dedup();

        let subject = stated.subject(*literal);
        let state = || wording.states[usize::from(literal.value())].0;
        Step {
            cell: subject.map(|subject| [subject.cell / cols, subject.cell % cols]),
            value: subject.map(|subject| subject.digit.unwrap_or_else(state)),
            holds: literal.value() || subject.is_some_and(|subject| subject.digit.is_none()),
            rule,
            // What the givens rule out at once counts with the first wave.
            wave: if is_assumed { deduction.wave } else { deduction.wave.max(1) },
            clues,
            because,
            refutation,
            text: self.writer.as_ref().map_or_else(String::new, |writer| writer.sentence(deduction)),
        }
    }
}

#[cfg(test)]
mod tests;
