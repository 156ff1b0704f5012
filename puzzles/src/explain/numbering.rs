//! From the engine's deductions to steps.

use super::walk::{Numbered, walk};
use super::words::Inference;
use super::{ASSUMPTION, Detail, Proof, REFUTATION, Step};
use crate::engine::Ground;

impl Proof {
    pub fn steps(&self) -> Vec<Step> {
        let is_given = |literal| self.telling.is_given(literal);
        walk(&self.telling.statement, &self.deductions, &is_given, &|numbered| self.step(numbered))
    }

    fn step(&self, Numbered { deduction, wave, because, refutation }: Numbered<Step>) -> Step {
        let (telling, literal) = (&self.telling, deduction.literal);
        let cols = telling.teller.board().size.cols;
        let place = |cell: usize| [cell / cols, cell % cols];
        let premises = deduction.premises.iter().filter_map(|&premise| telling.subject(premise));
        let givens = premises.filter(|subject| subject.is_given).map(|given| given.cell);
        let mut clues: Vec<[usize; 2]> = givens.chain(telling.clue_cells(deduction)).map(place).collect();
        clues.extend(refutation.iter().flatten().flat_map(|step| &step.clues));
        clues.sort_unstable();
        clues.dedup();

        let rule = match (telling.saying(deduction), &deduction.ground) {
            (Some((_, saying)), _) => saying.name,
            (None, Ground::Assumption) => ASSUMPTION,
            (None, _) => REFUTATION,
        };
        let subject = telling.subject(literal);
        let code = telling.decision(literal).map(|(_, code)| code);
        Step {
            cell: subject.map(|subject| place(subject.cell)),
            value: code.or(subject.and_then(|subject| subject.digit)),
            holds: literal.value() || code.is_some(),
            rule,
            wave,
            clues,
            because,
            refutation,
            text: if self.detail == Detail::Words { telling.sentence(Inference::of(deduction)) } else { String::new() },
        }
    }
}
