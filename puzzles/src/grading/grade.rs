//! Difficulty: which deductions a board needs, and how much of them.

use super::Explained;
use super::what_if::Refuter;
use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// The effort of a step at which no single assumption can be refuted.
const GUESS_EFFORT: u32 = 1000;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Grade {
    /// The direct rules solve it.
    Easy,
    /// It needs short refutations: the patterns that players learn.
    Medium,
    /// It needs longer ones.
    Hard,
    /// It needs very long ones, or an assumption inside an assumption.
    Expert,
}

impl Grade {
    pub const ALL: [Grade; 4] = [Grade::Easy, Grade::Medium, Grade::Hard, Grade::Expert];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl FromStr for Grade {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Grade, Self::Err> {
        Grade::ALL.into_iter().find(|grade| grade.name() == text).ok_or("the grades are easy, medium, hard and expert")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Difficulty {
    pub grade: Grade,
    /// The waves of direct deduction, plus the squared length of the shortest refutation each time that they stall.
    pub effort: u32,
}

/// The longest refutations that each grade allows, in waves.
#[derive(Clone, Copy)]
pub(crate) struct Lengths {
    pub medium: u32,
    pub hard: u32,
}

impl Lengths {
    fn allowed(&self, grade: Grade) -> u32 {
        [0, self.medium, self.hard, u32::MAX][grade as usize]
    }
}

/// Makes every deduction that `grade` allows, and tells whether that solves the board. If so, its solution is unique.
/// `truth` must be a solution.
pub(crate) fn deduce<P: Explained>(position: &mut P, truth: &impl Fn(usize) -> bool, grade: Grade) -> bool {
    let (longest, mut refuter) = (position.lengths().allowed(grade), Refuter::default());
    loop {
        position.settle().expect("a board with a solution has no contradiction");
        if position.is_solved() || longest == 0 {
            return position.is_solved();
        }
        let refuted = refuter.refute(position, truth, longest, longest).variables;
        if refuted.is_empty() {
            return false;
        }
        refuted.into_iter().for_each(|variable| position.set(variable, truth(variable)));
    }
}

/// Grades a board whose one solution is `truth`, by solving it with the shortest refutations that there are.
pub(crate) fn grade<P: Explained>(mut position: P, truth: &impl Fn(usize) -> bool) -> Difficulty {
    grade_within(&mut position, truth, Grade::Expert).expect("no grade is higher")
}

/// The same, unless it is harder than `cap`. Below expert, `truth` may be any solution: a grade proves that there is no
/// other, and without one the position is left as `deduce` leaves it.
pub(crate) fn grade_within<P: Explained>(
    position: &mut P,
    truth: &impl Fn(usize) -> bool,
    cap: Grade,
) -> Option<Difficulty> {
    let (lengths, allowed) = (position.lengths(), position.lengths().allowed(cap));
    let (mut effort, mut longest, mut refuter) = (0u32, 0, Refuter::default());
    loop {
        effort = effort.saturating_add(position.settle().expect("a board with a solution has no contradiction"));
        if position.is_solved() {
            let grade = Grade::ALL.into_iter().find(|&grade| longest <= lengths.allowed(grade));
            return Some(Difficulty { grade: grade.unwrap_or(Grade::Expert), effort });
        }
        if cap == Grade::Easy {
            return None;
        }
        let mut refuted = refuter.refute(position, truth, lengths.medium, allowed);
        if refuted.variables.is_empty() {
            if cap < Grade::Expert {
                return None;
            }
            refuted.variables.push(position.branch());
            (effort, longest) = (effort.saturating_add(GUESS_EFFORT), u32::MAX);
        } else {
            effort = effort.saturating_add(refuted.shortest.saturating_pow(2).min(GUESS_EFFORT));
            longest = longest.max(refuted.shortest);
        }
        refuted.variables.into_iter().for_each(|variable| position.set(variable, truth(variable)));
    }
}
