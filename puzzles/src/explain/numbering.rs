//! From the engine's deductions to steps.

use super::walk::{FIRST_WAVE, Numbered, walk};
use super::words::Inference;
use super::{ASSUMPTION, Detail, Proof, REFUTATION, Step};
use crate::engine::{Deduction, Ground};

impl Proof {
    pub fn steps(&self) -> Vec<Step> {
        let is_given = |literal| self.telling.is_given(literal);
        walk(&self.telling.statement, &self.deductions, &is_given, &|numbered| self.step(numbered))
    }

    /// The same steps without their clues, their grounds, their refutations and their text, which is far quicker.
    pub fn outline(&self) -> Vec<Step> {
        self.deductions.iter().map(|deduction| self.bare_step(deduction, deduction.wave.max(FIRST_WAVE))).collect()
    }

    fn step(&self, Numbered { deduction, wave, because, refutation }: Numbered<Step>) -> Step {
        let telling = &self.telling;
        let premises = deduction.premises.iter().filter_map(|&premise| telling.subject(premise));
        let givens = premises.filter(|subject| subject.is_given).map(|given| given.cell);
        let mut clues: Vec<[usize; 2]> =
            givens.chain(telling.clue_cells(deduction)).map(|cell| self.place(cell)).collect();
        clues.extend(refutation.iter().flatten().flat_map(|step| &step.clues));
        clues.sort_unstable();
        clues.dedup();
        let text =
            if self.detail == Detail::Words { telling.sentence(Inference::of(deduction)) } else { String::new() };
        Step { clues, because, refutation, text, ..self.bare_step(deduction, wave) }
    }

    fn bare_step(&self, deduction: &Deduction, wave: u32) -> Step {
        let (telling, literal) = (&self.telling, deduction.literal);
        let rule = match (telling.saying(deduction), &deduction.ground) {
            (Some((_, saying)), _) => saying.name,
            (None, Ground::Assumption) => ASSUMPTION,
            (None, _) => REFUTATION,
        };
        let subject = telling.subject(literal);
        let code = telling.decision(literal).map(|(_, code)| code);
        Step {
            cell: subject.map(|subject| self.place(subject.cell)),
            value: code.or(subject.and_then(|subject| subject.digit)),
            holds: literal.value() || code.is_some(),
            rule,
            wave,
            clues: Vec::new(),
            because: Vec::new(),
            refutation: None,
            text: String::new(),
        }
    }

    fn place(&self, cell: usize) -> [usize; 2] {
        let cols = self.telling.teller.board().size.cols;
        [cell / cols, cell % cols]
    }
}
