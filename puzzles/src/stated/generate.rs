//! From a puzzle's drafts to boards: repair one until it has one solution, thin its clues, and climb to the goal.

use super::Genre;
use super::board::{Board, Draft};
use super::repair::{Maker, Sound};
use super::sketch::{Purpose, Task};
use crate::engine::{Clue, Thinner, Trial};
use crate::grading::{Goal, climb};
use crate::{BoardKind, Difficulty, Generated, Grade, Rng, Size, Style};
use rand::Rng as _;
use rand::seq::SliceRandom;

/// The budget of one search for a second solution is the larger of these.
const RIVAL_NODES: u64 = 3000;
const RIVAL_NODES_A_CELL: u64 = 20;
/// With no grade asked for, a board of up to so many cells keeps only the clues that its one solution needs. A larger one
/// could not then be proved unique in good time, so it keeps those that medium deductions need, or else easy ones.
const MOST_CELLS_OF_MINIMAL: usize = 150;
/// The drafts that one board may take.
const DRAFTS: usize = 30;
/// The most clues that a step of a climb puts back.
const MOST_RESTORED: usize = 6;
/// Before a climb, a draft is thinned afresh up to so many times. That reaches a common grade sooner.
const FRESH_THINNINGS: usize = 12;

/// A board with one solution and no needless clue, and the draft that it was thinned from.
struct Candidate {
    draft: Draft,
    board: Board,
    difficulty: Difficulty,
}

impl Genre {
    pub(super) fn make(&self, style: &Style, area: Size, grade: Option<Grade>, rng: &mut Rng) -> Option<Generated> {
        let draft = |rng: &mut Rng| (0..DRAFTS).find_map(|_| (self.draft)(area, style, rng));
        if style.boards != BoardKind::Unique {
            let mut board = draft(rng)?.board;
            let clues = self.removable(&board, rng);
            clues[..clues.len() / 2].iter().for_each(|&clue| board.remove(clue, self.values.blank));
            return Some(Generated { board: self.pack(&board), unique: None });
        }
        let goal = Goal::new(style, grade);
        let trial = Trial {
            cap: goal.cap().or(self.cap_of(area).filter(|_| grade.is_none())),
            lengths: self.lengths,
            nodes: RIVAL_NODES.max(RIVAL_NODES_A_CELL * area.cells() as u64),
            grades: true,
            is_small: area.cells() <= MOST_CELLS_OF_MINIMAL,
        };
        let maker = Maker { genre: self, trial };
        let is_gentle = self.thinning.is_gentle && trial.cap.is_none() && grade.is_none() && style.effort.is_none();

        let first = maker.first(draft(rng)?, is_gentle, rng)?;
        let mut fresh_thinnings = 0..if self.thinning.keeps_all() { 0 } else { FRESH_THINNINGS };
        let step = |candidate: &Candidate| match fresh_thinnings.next() {
            Some(_) => Some(maker.thin_afresh(candidate.draft.clone(), rng)),
            None => maker.vary(candidate, rng),
        };
        let best = climb(first, goal, |candidate| (0, candidate.difficulty), step)?;
        let label = self.packing.margin.around(area).pad(&best.draft.solution);
        Some(Generated { board: self.pack(&best.board), unique: Some((label, best.difficulty)) })
    }

    /// The hardest deductions that a board of any grade may need, if it is too large for a search.
    fn cap_of(&self, area: Size) -> Option<Grade> {
        let keeps_all = self.thinning.keeps_all();
        match area.cells() {
            ..=MOST_CELLS_OF_MINIMAL => None,
            cells if cells <= self.thinning.most_cells_of_medium => (!keeps_all).then_some(Grade::Medium),
            _ => (!keeps_all || self.shortcuts.hasty_repairs > 0.0).then_some(Grade::Easy),
        }
    }

    /// The clues that a board might do without, in the order in which to try that.
    pub(super) fn removable(&self, board: &Board, rng: &mut Rng) -> Vec<Clue> {
        let mut turns: Vec<(f32, Clue)> = Vec::new();
        for &(place, lateness) in self.thinning.kinds {
            for clue in board.clues_in(place, self.values.blank) {
                let lateness = lateness[usize::from(board.value(clue)).min(lateness.len() - 1)];
                turns.push((lateness * rng.random::<f32>(), clue));
            }
        }
        turns.sort_unstable_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
        turns.into_iter().map(|(_, clue)| clue).collect()
    }
}

impl Maker<'_> {
    /// Where a climb begins.
    fn first(&self, draft: Draft, is_gentle: bool, rng: &mut Rng) -> Option<Candidate> {
        let cap = if is_gentle { Some(Grade::Easy) } else { self.trial.cap };
        let repairer = Maker { trial: Trial { cap, grades: false, ..self.trial }, ..*self };
        let mut sound = repairer.repair(draft, rng)?;
        if is_gentle {
            let clues = self.genre.removable(&sound.board, rng);
            repairer.take_away(&mut sound, &clues);
        }
        let clues = self.genre.removable(&sound.board, rng);
        Some(self.thin(sound, &clues))
    }

    /// The draft must pass the trial with all its clues.
    fn thin_afresh(&self, draft: Draft, rng: &mut Rng) -> Candidate {
        let clues = self.genre.removable(&draft.board, rng);
        self.thin(Sound { board: draft.board.clone(), draft, statement: None, difficulty: None }, &clues)
    }

    fn thin(&self, mut sound: Sound, clues: &[Clue]) -> Candidate {
        if !self.genre.thinning.keeps_all() {
            self.take_away(&mut sound, clues);
        }
        let Sound { draft, board, difficulty, .. } = sound;
        let grade = || self.genre.stated(&board).grade(&self.genre.answer_values(&draft.solution), self.genre.lengths);
        Candidate { difficulty: difficulty.unwrap_or_else(grade), draft, board }
    }

    /// Takes the needless ones of these clues from the board.
    fn take_away(&self, sound: &mut Sound, clues: &[Clue]) {
        let (kept, difficulty) = self.needed(sound, clues);
        let mut kept = kept.into_iter().peekable();
        for (_, &clue) in clues.iter().enumerate().filter(|(turn, _)| kept.next_if_eq(turn).is_none()) {
            sound.board.remove(clue, self.genre.values.blank);
        }
        sound.difficulty = difficulty;
    }

    /// The places in `clues` of those that must stay, and the difficulty with them if that came to light.
    pub(super) fn needed(&self, sound: &mut Sound, clues: &[Clue]) -> (Vec<usize>, Option<Difficulty>) {
        let (genre, cap) = (self.genre, self.trial.cap);
        let sketch = match self.trial.cap_while_thinning() {
            None => (genre.shortcuts.sketch)(&sound.draft, Purpose::Search),
            Some(Grade::Easy) => (genre.shortcuts.sketch)(&sound.draft, Purpose::DirectRules),
            Some(_) => None,
        };
        let answer = || genre.answer_values(&sound.draft.solution);
        let refer = |given: &[Clue]| {
            let mut board = sound.board.clone();
            clues.iter().filter(|clue| !given.contains(clue)).for_each(|&clue| board.remove(clue, genre.values.blank));
            genre.stated(&board).needs(&answer(), given[given.len() - 1], self.trial)
        };
        let mut own =
            sketch.as_ref().map(|sketch| sketch.thinner(Task { board: &sound.board, clues, cap, refer: &refer }));
        // Only a grade that needs refutations may bring clues back, which takes the statement of them all.
        if let Some(own) = own.as_mut().filter(|_| cap <= Some(Grade::Easy)) {
            let mut kept = Vec::with_capacity(clues.len());
            own.try_each(0..clues.len(), &mut kept);
            return (kept, None);
        }
        let statement = sound.statement.take().unwrap_or_else(|| genre.stated(&sound.board));
        let own = own.as_mut().map(|own| own.as_mut() as &mut dyn Thinner);
        statement.thin(&answer(), clues, self.trial, own)
    }

    /// A step of a climb: it may change the draft, and it puts a few clues back and tries to lose others for them.
    fn vary(&self, candidate: &Candidate, rng: &mut Rng) -> Option<Candidate> {
        let (genre, blank) = (self.genre, self.genre.values.blank);
        let is_changed = genre.thinning.keeps_all() || rng.random();
        let changed = is_changed.then(|| self.change_near(&candidate.draft, &[], rng)).flatten();
        let draft = changed.as_ref().unwrap_or(&candidate.draft).clone();

        let mut clues = genre.removable(&draft.board, rng);
        clues.shuffle(rng);
        let is_gone = |&clue: &Clue| candidate.draft.board.has(clue, blank) && !candidate.board.has(clue, blank);
        let (mut gone, mut clues): (Vec<Clue>, Vec<Clue>) = clues.into_iter().partition(is_gone);
        let restored = rng.random_range(1..=MOST_RESTORED).min(gone.len());
        clues.extend(gone.drain(..restored));
        let mut board = draft.board.clone();
        gone.into_iter().for_each(|clue| board.remove(clue, blank));

        let sound = if changed.is_some() {
            // Under a cap, a board that is left open is of no use.
            self.judge(draft, board, if self.trial.cap.is_some() { 0 } else { usize::MAX })?.ok()?
        } else {
            Sound { draft, board, statement: None, difficulty: Some(candidate.difficulty) }
        };
        Some(self.thin(sound, &clues))
    }
}
