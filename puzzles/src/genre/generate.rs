//! From a puzzle's drafts to boards: repair one until it has one solution, thin its clues, and climb to the goal.

use super::Genre;
use super::board::{Board, Draft};
use crate::engine::{Clue, Statement, Trial, Verdict};
use crate::logic::{Goal, climb};
use crate::{BoardKind, Difficulty, Generated, Grade, Rng, Size, Style};
use rand::Rng as _;
use rand::seq::{IndexedRandom, SliceRandom};
use std::rc::Rc;

/// The budget of one search for a second solution.
const RIVAL_NODES: u64 = 3000;
/// With no grade asked for, a board of up to so many cells keeps only the clues that its one solution needs. A larger one
/// could not then be proved unique in good time, so it keeps those that medium deductions need, or else easy ones.
const MOST_CELLS_OF_MINIMAL: usize = 150;
const MOST_CELLS_OF_MEDIUM: usize = 900;
/// The drafts that one board may take, and the changes to one draft for each of its cells.
const DRAFTS: usize = 30;
const REPAIRS_A_CELL: usize = 12;
/// A repair that leaves so many more variables open is kept with a chance of 1 in e.
const TEMPERATURE: f64 = 2.0;
/// The tries at a change that breaks no rule.
const CHANGES: usize = 20;
/// The most clues that a step of a climb puts back.
const MOST_RESTORED: usize = 3;

/// A draft that passes the trial with all its clues.
struct Sound {
    draft: Draft,
    statement: Statement,
    answer: Vec<bool>,
    difficulty: Difficulty,
}

/// A board with one solution and no needless clue.
struct Candidate {
    source: Rc<Sound>,
    board: Board,
    difficulty: Difficulty,
}

struct Maker<'a> {
    genre: &'a Genre,
    trial: Trial,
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
        let cap_of_size = match area.cells() {
            cells if cells <= MOST_CELLS_OF_MINIMAL || grade.is_some() || self.thinned.is_empty() => None,
            ..=MOST_CELLS_OF_MEDIUM => Some(Grade::Medium),
            _ => Some(Grade::Easy),
        };
        let trial = Trial { cap: goal.cap().or(cap_of_size), lengths: self.lengths, nodes: RIVAL_NODES };
        let maker = Maker { genre: self, trial };
        let source = Rc::new(maker.repair(draft(rng)?, rng)?);
        let clues = self.removable(&source.draft.board, rng);
        let first = maker.thin(source, &clues);
        let best = climb(first, goal, |candidate| (0, candidate.difficulty), |candidate| maker.vary(candidate, rng))?;
        let label = self.packing.margin.around(area).pad(&best.source.draft.solution);
        Some(Generated { board: self.pack(&best.board), unique: Some((label, best.difficulty)) })
    }

    /// The clues that a board might do without, in the order in which to try that.
    fn removable(&self, board: &Board, rng: &mut Rng) -> Vec<Clue> {
        let mut turns: Vec<(f32, Clue)> = Vec::new();
        for &(place, lateness) in self.thinned {
            turns.extend(board.clues_in(place, self.values.blank).map(|clue| (lateness * rng.random::<f32>(), clue)));
        }
        turns.sort_unstable_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
        turns.into_iter().map(|(_, clue)| clue).collect()
    }
}

/// A draft that fails the trial.
struct Unsound {
    draft: Draft,
    open: usize,
    /// Variables of the answer.
    doubts: Vec<usize>,
}

impl Maker<'_> {
    /// `None` if deduction leaves more than so many variables open.
    fn judge(&self, draft: Draft, most_open: usize) -> Option<Result<Sound, Unsound>> {
        let (statement, answer) = (self.genre.stated(&draft.board), self.genre.answer_values(&draft.solution));
        Some(match statement.judge(&answer, self.trial, most_open)? {
            Verdict::Unique(difficulty) => Ok(Sound { draft, statement, answer, difficulty }),
            Verdict::Doubtful { open, doubts } => Err(Unsound { draft, open, doubts }),
        })
    }

    /// A change that breaks no rule, near one of the cells that `choose` gives.
    fn change(&self, draft: &Draft, rng: &mut Rng, choose: impl Fn(&mut Rng) -> usize) -> Option<Draft> {
        let is_valid =
            |new: &Draft| new.board != draft.board && self.genre.broken(&new.board, &new.solution).0.is_empty();
        (0..CHANGES).find_map(|_| (self.genre.change)(draft, choose(rng), rng).filter(is_valid))
    }

    /// Changes a draft where it is in doubt, until it is not.
    fn repair(&self, draft: Draft, rng: &mut Rng) -> Option<Sound> {
        let area = draft.board.size;
        let mut current = match self.judge(draft, usize::MAX)? {
            Ok(sound) => return Some(sound),
            Err(unsound) => unsound,
        };
        for _ in 0..REPAIRS_A_CELL * area.cells() {
            let doubtful =
                |rng: &mut Rng| current.doubts.choose(rng).map_or(0, |at| at / self.genre.variables_a_cell(area));
            let anywhere = |rng: &mut Rng| rng.random_range(0..area.cells());
            let changed =
                self.change(&current.draft, rng, doubtful).or_else(|| self.change(&current.draft, rng, anywhere))?;
            let leeway = -TEMPERATURE * (1.0 - rng.random::<f64>()).ln();
            match self.judge(changed, current.open + leeway as usize) {
                Some(Ok(sound)) => return Some(sound),
                Some(Err(unsound)) => current = unsound,
                None => {}
            }
        }
        None
    }

    fn thin(&self, source: Rc<Sound>, clues: &[Clue]) -> Candidate {
        let (genre, mut board) = (self.genre, source.draft.board.clone());
        if clues.is_empty() {
            return Candidate { difficulty: source.difficulty, source, board };
        }
        let kept = source.statement.thin(&source.answer, clues, self.trial);
        clues.iter().filter(|clue| !kept.contains(clue)).for_each(|&clue| board.remove(clue, genre.values.blank));
        let difficulty = genre.stated(&board).grade(&source.answer, genre.lengths);
        Candidate { source, board, difficulty }
    }

    /// A step of a climb: it changes the draft, or puts a few clues back and tries to lose others for them.
    fn vary(&self, candidate: &Candidate, rng: &mut Rng) -> Option<Candidate> {
        let (genre, mut source) = (self.genre, candidate.source.clone());
        if genre.thinned.is_empty() || rng.random() {
            let anywhere = |rng: &mut Rng| rng.random_range(0..candidate.board.size.cells());
            if let Some(changed) = self.change(&source.draft, rng, anywhere) {
                source = Rc::new(self.judge(changed, usize::MAX)?.ok()?);
            }
        }
        let mut clues = genre.removable(&source.draft.board, rng);
        clues.shuffle(rng);
        clues.sort_by_key(|&clue| candidate.board.has(clue, genre.values.blank));
        let restored = rng.random_range(1..=MOST_RESTORED).min(clues.len());
        clues.rotate_left(restored);
        Some(self.thin(source, &clues))
    }
}
