//! Judging a draft, and changing it where it is in doubt until it has one solution.

use super::Genre;
use super::board::{Board, Draft};
use super::sketch::Purpose;
use crate::engine::{Statement, Trial, Verdict};
use crate::{Difficulty, Grade, Rng};
use rand::Rng as _;
use rand::seq::IndexedRandom;

/// The changes that one draft may take, for each of its cells.
const REPAIRS_A_CELL: usize = 12;
/// It is given up sooner if so many in a row bring no new best. A large board may have a doubt that no change ends.
const PATIENCE: usize = 1200;
/// The tries at a change that breaks no rule.
const CHANGES: usize = 20;
/// The changes that may follow a repair, to rid it of plain doubts, and their temperature.
const SMOOTHING_CHANGES: usize = 8;
const SMOOTHING_TEMPERATURE: f64 = 1.0;
/// A change is taken to make or end plain doubts only within so many rows and columns.
const REACH: usize = 2;

/// A draft that passes the trial with the clues of `board`.
pub(super) struct Sound {
    pub draft: Draft,
    pub board: Board,
    /// That board's, if it has been made.
    pub statement: Option<Statement>,
    /// If the trial has found it.
    pub difficulty: Option<Difficulty>,
}

/// A draft that fails the trial.
pub(super) struct Unsound {
    draft: Draft,
    open: usize,
    /// Variables of the answer.
    doubts: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Maker<'a> {
    pub genre: &'a Genre,
    pub trial: Trial,
}

impl Maker<'_> {
    /// Of a draft with the clues of `board`. `None` if deduction leaves more than so many variables open.
    pub fn judge(&self, draft: Draft, board: Board, most_open: usize) -> Option<Result<Sound, Unsound>> {
        let (genre, keeps_all) = (self.genre, self.genre.thinning.keeps_all());
        let (verdict, statement) = match self.quick_verdict(&draft, &board, most_open) {
            Some(verdict) => (verdict, None),
            None => {
                let lean_state = genre.shortcuts.lean_state.filter(|_| self.trial.cap <= Some(Grade::Easy));
                let statement = genre.stated_by(lean_state.unwrap_or(genre.state), &board);
                let trial = Trial { grades: keeps_all && lean_state.is_none(), ..self.trial };
                let verdict = statement.judge(&genre.answer_values(&draft.solution), trial, most_open);
                (verdict, lean_state.is_none().then_some(statement))
            }
        };
        match verdict {
            Verdict::Unique(difficulty) => Some(Ok(Sound { draft, board, statement, difficulty })),
            Verdict::Doubtful { open, doubts } => Some(Err(Unsound { draft, open, doubts })),
            Verdict::TooOpen => None,
        }
    }

    fn quick_verdict(&self, draft: &Draft, board: &Board, most_open: usize) -> Option<Verdict> {
        let (genre, cap) = (self.genre, self.trial.cap);
        if genre.thinning.keeps_all() {
            return (genre.shortcuts.verdict)(draft, cap, most_open);
        }
        // With every digit given, there is nothing to prove.
        if board.values == draft.solution.cells {
            return Some(Verdict::Unique(None));
        }
        let clues = genre.thinning.kinds.iter().flat_map(|&(place, _)| board.clues_in(place, genre.values.blank));
        (genre.shortcuts.sketch)(draft, Purpose::DirectRules)?.verdict(
            board,
            &clues.collect::<Vec<_>>(),
            cap,
            most_open,
        )
    }

    fn judge_whole(&self, draft: Draft, most_open: usize) -> Option<Result<Sound, Unsound>> {
        let board = draft.board.clone();
        self.judge(draft, board, most_open)
    }

    /// A change that breaks no rule, near one of the cells that `choose` gives.
    fn change(&self, draft: &Draft, rng: &mut Rng, choose: impl Fn(&mut Rng) -> usize) -> Option<Draft> {
        let keeps_rules = |Draft { board, solution }: &Draft| {
            self.genre.shortcuts.changes_keep_rules || self.genre.broken(board, solution).0.is_empty()
        };
        let is_valid = |new: &Draft| new.board != draft.board && keeps_rules(new);
        (0..CHANGES).find_map(|_| (self.genre.change)(draft, choose(rng), rng).filter(is_valid))
    }

    /// A change near one of these cells, or else anywhere.
    pub fn change_near(&self, draft: &Draft, cells: &[usize], rng: &mut Rng) -> Option<Draft> {
        let anywhere = |rng: &mut Rng| rng.random_range(0..draft.board.size.cells());
        let near = |rng: &mut Rng| cells.choose(rng).copied().unwrap_or_else(|| anywhere(rng));
        self.change(draft, rng, near).or_else(|| self.change(draft, rng, anywhere))
    }

    /// The plain doubts of a changed draft, given those that it had before.
    fn doubts_after(&self, before: &Draft, doubts: &[usize], changed: &Draft) -> Vec<usize> {
        let Some(plain_doubts) = self.genre.shortcuts.plain_doubts else { return Vec::new() };
        let size = before.board.size;
        let differs = |&cell: &usize| {
            let parts = |draft: &Draft| (draft.solution.cells[cell], draft.board.values[cell], draft.board.edges[cell]);
            parts(before) != parts(changed)
        };
        let mut is_near = vec![false; size.cells()];
        for (row, col) in (0..size.cells()).filter(differs).map(|cell| (cell / size.cols, cell % size.cols)) {
            let span = |middle: usize, length: usize| middle.saturating_sub(REACH)..length.min(middle + REACH + 1);
            span(row, size.rows).for_each(|row| is_near[row * size.cols..][span(col, size.cols)].fill(true));
        }
        let near: Vec<usize> = (0..size.cells()).filter(|&cell| is_near[cell]).collect();
        let mut found = plain_doubts(changed, &near);
        found.retain(|&cell| is_near[cell]);
        found.extend(doubts.iter().filter(|&&cell| !is_near[cell]));
        found
    }

    /// Changes a draft until it has no plain doubt, unless that takes more than so many changes.
    fn smooth(&self, mut draft: Draft, mut doubts: Vec<usize>, changes: usize, rng: &mut Rng) -> Option<Draft> {
        for _ in 0..changes {
            if doubts.is_empty() {
                break;
            }
            let changed = self.change_near(&draft, &doubts, rng)?;
            let new_doubts = self.doubts_after(&draft, &doubts, &changed);
            if new_doubts.len() <= doubts.len() + leeway(SMOOTHING_TEMPERATURE, rng) {
                (draft, doubts) = (changed, new_doubts);
            }
        }
        doubts.is_empty().then_some(draft)
    }

    /// Changes a draft where it is in doubt, until it is not.
    pub fn repair(&self, draft: Draft, rng: &mut Rng) -> Option<Sound> {
        let cells: Vec<usize> = (0..draft.board.size.cells()).collect();
        let doubts = self.genre.shortcuts.plain_doubts.map_or_else(Vec::new, |find| find(&draft, &cells));
        let mut draft = self.smooth(draft, doubts, REPAIRS_A_CELL * cells.len(), rng)?;
        let hasty_repairs = (self.genre.shortcuts.hasty_repairs * cells.len() as f64) as usize;
        if hasty_repairs > 0 {
            let hasty = Maker { trial: Trial { cap: Some(Grade::Easy), ..self.trial }, ..*self };
            match hasty.anneal(draft, hasty_repairs, rng)? {
                Ok(sound) => return Some(sound),
                Err(unsound) => draft = unsound.draft,
            }
        }
        self.anneal(draft, REPAIRS_A_CELL * cells.len(), rng)?.ok()
    }

    /// Tries up to so many changes, and keeps those that leave little more open. `None` if the draft allows none.
    fn anneal(&self, draft: Draft, changes: usize, rng: &mut Rng) -> Option<Result<Sound, Unsound>> {
        let variables_a_cell = self.genre.variables_a_cell(draft.board.size);
        let mut judged = self.judge_whole(draft, usize::MAX)?;
        let (mut fewest_open, mut last_gain) = (usize::MAX, 0);
        for change in 0..changes {
            let Err(current) = &judged else { break };
            if current.open < fewest_open {
                (fewest_open, last_gain) = (current.open, change);
            } else if change - last_gain > PATIENCE {
                break;
            }
            let cells: Vec<usize> = current.doubts.iter().map(|variable| variable / variables_a_cell).collect();
            let changed = self.change_near(&current.draft, &cells, rng)?;
            let doubts = self.doubts_after(&current.draft, &[], &changed);
            let most_open = current.open + leeway(self.genre.temperature, rng);
            let smoothed = self.smooth(changed, doubts, SMOOTHING_CHANGES, rng);
            judged = smoothed.and_then(|draft| self.judge_whole(draft, most_open)).unwrap_or(judged);
        }
        Some(judged)
    }
}

/// How much worse a change may be. It is more than the temperature with a chance of 1 in e.
fn leeway(temperature: f64, rng: &mut Rng) -> usize {
    (-temperature * (1.0 - rng.random::<f64>()).ln()) as usize
}
