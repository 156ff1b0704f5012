//! From a puzzle's drafts to boards: repair one until it has one solution, thin its clues, and climb to the goal.

use super::Genre;
use super::board::{Board, Draft};
use crate::engine::{Clue, Statement, Trial, Verdict};
use crate::grading::{Goal, climb};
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
            cells if cells <= MOST_CELLS_OF_MINIMAL || grade.is_some() || self.thinning.keeps_all() => None,
            ..=MOST_CELLS_OF_MEDIUM => Some(Grade::Medium),
            _ => Some(Grade::Easy),
        };
        let trial = Trial { cap: goal.cap().or(cap_of_size), lengths: self.lengths, nodes: RIVAL_NODES };
        let maker = Maker { genre: self, trial };
        let is_gentle = self.thinning.is_gentle && trial.cap.is_none() && grade.is_none() && style.effort.is_none();
        let first = maker.first(draft(rng)?, is_gentle, rng)?;
        let best = climb(first, goal, |candidate| (0, candidate.difficulty), |candidate| maker.vary(candidate, rng))?;
        let label = self.packing.margin.around(area).pad(&best.source.draft.solution);
        Some(Generated { board: self.pack(&best.board), unique: Some((label, best.difficulty)) })
    }

    /// The clues that a board might do without, in the order in which to try that.
    fn removable(&self, board: &Board, rng: &mut Rng) -> Vec<Clue> {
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
        if !self.genre.thinning.keeps_all() && draft.board.values == draft.solution.cells {
            // It gives every digit, so there is nothing to prove.
            let difficulty = Difficulty { grade: Grade::Easy, effort: 1 };
            return Some(Ok(Sound { draft, statement, answer, difficulty }));
        }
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
            let leeway = -self.genre.temperature * (1.0 - rng.random::<f64>()).ln();
            match self.judge(changed, current.open + leeway as usize) {
                Some(Ok(sound)) => return Some(sound),
                Some(Err(unsound)) => current = unsound,
                None => {}
            }
        }
        None
    }

    /// Where a climb begins.
    fn first(&self, draft: Draft, is_gentle: bool, rng: &mut Rng) -> Option<Candidate> {
        let cap = if is_gentle { Some(Grade::Easy) } else { self.trial.cap };
        let repairer = Maker { trial: Trial { cap, ..self.trial }, ..*self };
        let source = Rc::new(repairer.repair(draft, rng)?);
        let clues = self.genre.removable(&source.draft.board, rng);
        if !is_gentle {
            return Some(self.thin(source, &clues));
        }
        let mut board = source.draft.board.clone();
        repairer.take_away(&mut board, &source.statement, &source.answer, &clues);
        let (statement, clues) = (self.genre.stated(&board), self.genre.removable(&board, rng));
        self.take_away(&mut board, &statement, &source.answer, &clues);
        Some(self.graded(source, board))
    }

    fn thin(&self, source: Rc<Sound>, clues: &[Clue]) -> Candidate {
        let mut board = source.draft.board.clone();
        if clues.is_empty() {
            return Candidate { difficulty: source.difficulty, source, board };
        }
        self.take_away(&mut board, &source.statement, &source.answer, clues);
        self.graded(source, board)
    }

    /// Takes the needless ones of these clues from a board with this statement.
    fn take_away(&self, board: &mut Board, statement: &Statement, answer: &[bool], clues: &[Clue]) {
        let kept = statement.thin(answer, clues, self.trial);
        for &clue in clues.iter().filter(|clue| !kept.contains(clue)) {
            board.remove(clue, self.genre.values.blank);
        }
    }

    fn graded(&self, source: Rc<Sound>, board: Board) -> Candidate {
        let difficulty = self.genre.stated(&board).grade(&source.answer, self.genre.lengths);
        Candidate { source, board, difficulty }
    }

    /// A step of a climb: it changes the draft, or puts a few clues back and tries to lose others for them.
    fn vary(&self, candidate: &Candidate, rng: &mut Rng) -> Option<Candidate> {
        let (genre, mut source) = (self.genre, candidate.source.clone());
        if genre.thinning.keeps_all() || rng.random() {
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
