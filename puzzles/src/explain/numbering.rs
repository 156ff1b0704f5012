//! From the engine's deductions to steps.

use super::walk::{Numbered, walk};
use super::words::Writer;
use super::{ASSUMPTION, Detail, REFUTATION, Stated, Step, Subject, Teller};
use crate::engine::{Aim, Deduction, Ground, Literal};

impl Stated {
    pub fn subject(&self, literal: Literal) -> Option<Subject> {
        self.subjects.get(literal.number()?).copied()
    }

    pub fn deductions(&self, teller: &dyn Teller, detail: Detail) -> Result<Vec<Deduction>, String> {
        let decides_cell = |literal: Literal, subject: Subject| subject.digit.is_none() || literal.value();
        let aim = Aim {
            answer: self.answer.as_deref(),
            is_wanted: &|literal| self.subject(literal).is_some_and(|subject| decides_cell(literal, subject)),
            is_given: &|literal| self.subject(literal).is_some_and(|subject| subject.is_given),
            is_instant: &|rule| teller.is_instant(rule),
            nests: detail != Detail::Order,
        };
        Ok(self.statement.prove(&aim)?)
    }

    pub fn steps(&self, teller: &dyn Teller, detail: Detail) -> Result<Vec<Step>, String> {
        let writer = (detail == Detail::Words).then(|| Writer::new(self, teller));
        let telling = Telling { stated: self, teller, writer };
        let is_given = |literal| self.subject(literal).is_some_and(|subject| subject.is_given);
        Ok(walk(&self.statement, &self.deductions(teller, detail)?, &is_given, &|numbered| telling.step(numbered)))
    }
}

struct Telling<'a> {
    stated: &'a Stated,
    teller: &'a dyn Teller,
    writer: Option<Writer<'a>>,
}

impl Telling<'_> {
    fn step(&self, Numbered { deduction, wave, because, refutation }: Numbered<Step>) -> Step {
        let (Deduction { literal, ground, premises, .. }, stated) = (deduction, self.stated);
        let (wording, cols) = (self.teller.wording(), self.teller.board().size.cols);
        let givens = premises.iter().filter_map(|&premise| stated.subject(premise)).filter(|subject| subject.is_given);
        let mut clues: Vec<[usize; 2]> = givens.map(|given| [given.cell / cols, given.cell % cols]).collect();
        let rule = match ground {
            Ground::Assumption => ASSUMPTION,
            Ground::Refutation(_) => {
                clues.extend(refutation.iter().flatten().flat_map(|step| &step.clues));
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
        clues.sort_unstable();
        clues.dedup();

        let subject = stated.subject(*literal);
        let state = || wording.states[usize::from(literal.value())].0;
        Step {
            cell: subject.map(|subject| [subject.cell / cols, subject.cell % cols]),
            value: subject.map(|subject| subject.digit.unwrap_or_else(state)),
            holds: literal.value() || subject.is_some_and(|subject| subject.digit.is_none()),
            rule,
            wave,
            clues,
            because,
            refutation,
            text: self.writer.as_ref().map_or_else(String::new, |writer| writer.sentence(deduction)),
        }
    }
}
