//! The rules that a position breaks already.

use super::Game;
use crate::engine::{Clue, Deduction, Duty, Watch};
use crate::explain::{Helpers, Telling, Voice};

/// A rule that is broken, whatever the undecided cells become.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    /// One of the puzzle's violations.
    pub rule: &'static str,
    /// Of the board's array: the clue, and the decided cells that go against it.
    pub cells: Vec<usize>,
    pub text: String,
}

/// Words take most of the time, so a breach keeps them until one of its cells is played.
pub(super) struct Worded {
    deduction: Deduction,
    pub breach: Breach,
}

pub(super) fn watch(telling: &Telling) -> Watch {
    let wording = telling.teller.wording();
    Watch::new(&telling.statement, |rule, is_upper| {
        let saying = wording.rules[usize::from(rule.number)].side(is_upper);
        match saying.violation(rule) {
            None => Duty::Ignore,
            // Clues share such helpers. What one says of them is a deduction, which the player has yet to make.
            Some(_) if wording.helpers == Helpers::Spoken && saying.voice != Voice::Link => {
                Duty::Check { leeway: saying.leeway }
            }
            Some(_) => Duty::Follow,
        }
    })
}

impl Game {
    pub fn violations(&mut self) -> Vec<Breach> {
        let (telling, names) = (&self.telling, self.puzzle.facts().violations);
        let mut earlier = std::mem::take(&mut self.worded);
        let mut worded: Vec<Worded> = Vec::with_capacity(earlier.len());
        let mut clues: Vec<(usize, Clue)> = Vec::new();
        for deduction in self.watch.breaches(&telling.statement, self.decided()) {
            let (rule, saying) = telling.saying(&deduction).expect("only a rule can be broken");
            let kind = saying.violation(rule).expect("it is watched");
            if self.presumes_distinct_digits(&deduction) {
                continue;
            }
            // Several counts may state one clue, or one pair of cells.
            if let Some(clue) = rule.clue {
                if clues.contains(&(kind, clue)) {
                    continue;
                }
                clues.push((kind, clue));
            }
            let unchanged = earlier.iter().position(|old| old.deduction.is_like(&deduction));
            let new = unchanged.map_or_else(|| self.word(deduction, names[kind]), |at| earlier.swap_remove(at));
            if !worded
                .iter()
                .any(|Worded { breach, .. }| breach.cells == new.breach.cells && breach.rule == names[kind])
            {
                worded.push(new);
            }
        }
        let mut breaches = worded.iter().map(|worded| worded.breach.clone()).collect();
        self.worded = worded;
        self.agree_with_check(&mut breaches);
        breaches
    }

    fn word(&self, deduction: Deduction, rule: &'static str) -> Worded {
        let text = self.telling.breach(&deduction, &self.position);
        Worded { breach: Breach { rule, cells: self.cells_of(&deduction), text }, deduction }
    }

    /// A clue's helpers take the digits of its line to differ. Where they do not, that is the fault to report.
    fn presumes_distinct_digits(&self, deduction: &Deduction) -> bool {
        let telling = &self.telling;
        let is_of_clue = telling.saying(deduction).is_some_and(|(rule, _)| rule.clue.is_some());
        if !is_of_clue || telling.teller.wording().helpers != Helpers::Folded || self.puzzle.facts().mark.is_some() {
            return false;
        }
        let digits = self.cells_of(deduction).into_iter().map(|cell| self.position.cells[cell]);
        let mut digits: Vec<u8> = digits.filter(|digit| self.codes.contains(digit)).collect();
        digits.sort_unstable();
        digits.windows(2).any(|pair| pair[0] == pair[1])
    }

    fn cells_of(&self, deduction: &Deduction) -> Vec<usize> {
        let mut cells = self.telling.clue_cells(deduction);
        let subjects = deduction.premises.iter().filter_map(|&premise| self.telling.subject(premise));
        cells.extend(subjects.map(|subject| subject.cell));
        if cells.is_empty() {
            // Then no move matters, and the board itself is at fault.
            let counted = self.telling.statement.literals_of_ground(&deduction.ground).iter();
            cells.extend(counted.filter_map(|&literal| Some(self.telling.subject(literal)?.cell)));
        }
        cells.sort_unstable();
        cells.dedup();
        cells
    }

    /// On a full grid, the rule check has the last word. Helpers may leave a fault open, such as an odd ring of tents.
    fn agree_with_check(&self, breaches: &mut Vec<Breach>) {
        let Some(answer) = self.answer() else { return };
        let names = self.puzzle.facts().violations;
        let mut found = self.puzzle.violations(&self.board, &answer);
        breaches.retain(|breach| found.iter().any(|violation| names[violation.kind] == breach.rule));
        found.retain(|violation| breaches.iter().all(|breach| breach.rule != names[violation.kind]));
        breaches.extend(found.into_iter().map(|violation| {
            let (rule, place) = (names[violation.kind], self.telling.name(violation.cell));
            let text = format!("There is a fault at {place}: {}.", rule.replace('_', " "));
            Breach { rule, cells: vec![violation.cell], text }
        }));
    }
}
