//! From the engine's deductions to steps.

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
        let mut numbering = Numbering { stated: self, teller, writer, places: vec![0; self.statement.variables()] };
        Ok(numbering.steps(&self.deductions(teller, detail)?, 0))
    }
}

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
