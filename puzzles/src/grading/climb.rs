//! The search for hard boards: change a board, and keep the change unless it makes the board worse.

use crate::{Difficulty, Effort, Grade, Style};
use std::cmp::Reverse;

/// A search that has found nothing better for this many steps is abandoned.
const PATIENCE: u32 = 300;
/// The same, on the way to an effort, which may lie far beyond the first board of a grade.
const EFFORT_PATIENCE: u32 = 3000;

/// The difficulty that one board is to have.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub grade: Option<Grade>,
    pub effort: Option<Effort>,
    /// Steps of further search, once it is met.
    pub extra_steps: u32,
}

impl Goal {
    pub fn new(style: &Style, grade: Option<Grade>) -> Goal {
        Goal { grade, effort: style.effort, extra_steps: style.climb }
    }

    /// The hardest deductions that a board may need, if they stop short of search.
    pub fn cap(self) -> Option<Grade> {
        self.grade.filter(|&grade| grade < Grade::Expert)
    }

    fn is_met_by(self, difficulty: Difficulty) -> bool {
        let has_grade = self.grade.is_none_or(|grade| difficulty.grade == grade);
        has_grade && self.effort.is_none_or(|effort| effort.contains(difficulty.effort))
    }

    /// Higher is nearer, among boards within the cap.
    fn rank(self, difficulty: Difficulty) -> impl Ord + use<> {
        let only_effort_counts = self.grade.is_none() && self.effort.is_some();
        let grade = (!only_effort_counts).then_some(difficulty.grade);
        let distance = self.effort.map(|effort| effort.distance(difficulty.effort));
        (grade, Reverse(distance), difficulty.effort)
    }
}

/// Climbs from `start` until a board meets the goal, then for the goal's extra steps, and returns that one board.
/// `measure` gives a board's faults, which must all go and count before all else, and its difficulty.
pub(crate) fn climb<B>(
    start: B,
    goal: Goal,
    measure: impl Fn(&B) -> (usize, Difficulty),
    mut change: impl FnMut(&B) -> Option<B>,
) -> Option<B> {
    let rank = |board: &B| {
        let (faults, difficulty) = measure(board);
        (Reverse(faults), goal.rank(difficulty))
    };
    let patience = if goal.effort.is_some() { EFFORT_PATIENCE } else { PATIENCE };
    let mut board = start;
    let (mut stale, mut extra_left) = (0, goal.extra_steps);
    loop {
        let (faults, difficulty) = measure(&board);
        match (faults == 0 && goal.is_met_by(difficulty), extra_left) {
            (true, 0) => return Some(board),
            (true, _) => extra_left -= 1,
            (false, _) if stale == patience => return None,
            (false, _) => stale += 1,
        }
        if let Some(next) = change(&board).filter(|next| rank(next) >= rank(&board)) {
            if rank(&next) > rank(&board) {
                stale = 0;
            }
            board = next;
        }
    }
}
