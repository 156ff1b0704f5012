//! A small board's direct rules on bit masks, where one operation serves a whole line or the whole board.
//!
//! Repairs and thinning settle a draft thousands of times, and a sketch does that several times as fast as the engine. It
//! counts no waves and keeps no reasons, so the statement still grades each board. A test holds the two to each other.

use super::board::{Board, Draft};
use crate::Grade;
use crate::engine::{Clue, Thinner, Verdict};
use std::ops::Range;

/// A sketch learns nothing from its conflicts, so after so many guesses it leaves a clue to the engine.
const MOST_NODES: u64 = 500;

/// Thinning marks a position each time that it halves its list, and a sketch has up to 256 clues.
const MOST_MARKS: usize = 9;

/// Sketches a draft, if that is small enough.
pub(crate) type Sketcher = fn(&Draft, Purpose) -> Option<Box<dyn AnySketch>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// It must decide just what the statement's direct rules do.
    DirectRules,
    /// It may decide more, or less.
    Search,
}

/// What a search does with a settled position.
pub(crate) enum Next<P> {
    Solution,
    DeadEnd,
    /// The likelier one comes first.
    Either(P, P),
}

pub(crate) trait Sketch {
    /// The clues that are given, and what is known.
    type Position: Clone;

    /// With none of the clues that thinning could take.
    fn blank(&self) -> Self::Position;
    fn give(&self, position: &mut Self::Position, clue: Clue, value: u8);
    /// With this clue, the position would have one solution. These positions have all its other solutions between them.
    fn breaches(&self, position: &Self::Position, clue: Clue, value: u8) -> impl Iterator<Item = Self::Position>;
    /// Applies the rules until nothing changes. False if one is broken.
    fn settle(&self, position: &mut Self::Position) -> bool;
    fn is_solved(&self, position: &Self::Position) -> bool;
    /// Of the answer's.
    fn open_variables(&self, position: &Self::Position) -> Vec<usize>;
    /// The guess that a search for a second solution makes in a settled position.
    fn next(&self, position: &Self::Position) -> Next<Self::Position>;

    /// The variables in which another solution of a settled position differs. By default that is left to the engine.
    fn second_solution(&self, _position: &Self::Position) -> Result<Option<Vec<usize>>, OutOfNodes> {
        Err(OutOfNodes)
    }

    /// A copy that has one more clue.
    fn with(&self, position: &Self::Position, clue: Clue, value: u8) -> Self::Position {
        let mut position = position.clone();
        self.give(&mut position, clue, value);
        position
    }

    /// The position at which a search meets a solution, if there is one. `next` makes its guesses.
    fn search(
        &self,
        mut position: Self::Position,
        nodes_left: &mut u64,
        next: &mut impl FnMut(&Self::Position) -> Next<Self::Position>,
    ) -> Result<Option<Self::Position>, OutOfNodes> {
        loop {
            *nodes_left = nodes_left.checked_sub(1).ok_or(OutOfNodes)?;
            if !self.settle(&mut position) {
                return Ok(None);
            }
            match next(&position) {
                Next::Solution => return Ok(Some(position)),
                Next::DeadEnd => return Ok(None),
                Next::Either(likelier, other) => match self.search(likelier, nodes_left, next)? {
                    None => position = other,
                    found => return Ok(found),
                },
            }
        }
    }

    /// The same for the first of these positions that has a solution.
    fn search_each(
        &self,
        positions: impl Iterator<Item = Self::Position>,
    ) -> Result<Option<Self::Position>, OutOfNodes> {
        let mut nodes = MOST_NODES;
        let mut outcomes =
            positions.map(|position| self.search(position, &mut nodes, &mut |position| self.next(position)));
        outcomes.find_map(Result::transpose).transpose()
    }
}

pub(crate) struct OutOfNodes;

/// The engine's word on whether the last of these clues is needed beside the others.
pub(crate) type Referral<'a> = &'a dyn Fn(&[Clue]) -> bool;

/// What a thinner works on.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub board: &'a Board,
    /// By turn.
    pub clues: &'a [Clue],
    pub cap: Option<Grade>,
    pub refer: Referral<'a>,
}

/// A sketch of any puzzle.
pub(crate) trait AnySketch {
    /// What the engine would find with these of the board's clues, if it sees that.
    fn verdict(&self, board: &Board, clues: &[Clue], cap: Option<Grade>, most_open: usize) -> Option<Verdict>;
    fn thinner<'a>(&'a self, task: Task<'a>) -> Box<dyn Thinner + 'a>;
}

impl<S: Sketch> AnySketch for S {
    fn verdict(&self, board: &Board, clues: &[Clue], cap: Option<Grade>, most_open: usize) -> Option<Verdict> {
        let mut position = self.blank();
        clues.iter().for_each(|&clue| self.give(&mut position, clue, board.value(clue)));
        assert!(self.settle(&mut position), "a board with a solution has no contradiction");
        let open = self.open_variables(&position);
        let count = open.len();
        Verdict::of_open(open, cap, most_open).or_else(|| {
            if cap.is_some() {
                return None;
            }
            let doubts = self.second_solution(&position).ok()?;
            Some(doubts.map_or(Verdict::Unique(None), |doubts| Verdict::Doubtful { open: count, doubts }))
        })
    }

    fn thinner<'a>(&'a self, task: Task<'a>) -> Box<dyn Thinner + 'a> {
        let values = task.clues.iter().map(|&clue| task.board.value(clue)).collect();
        let (given, marks) = (Vec::with_capacity(task.clues.len()), Vec::with_capacity(MOST_MARKS));
        Box::new(Sketching { sketch: self, task, values, position: self.blank(), given, marks })
    }
}

struct Sketching<'a, S: Sketch> {
    sketch: &'a S,
    task: Task<'a>,
    /// By turn.
    values: Vec<u8>,
    position: S::Position,
    /// The turns whose clues the position has.
    given: Vec<Range<usize>>,
    /// Each with the length of `given`.
    marks: Vec<(S::Position, usize)>,
}

impl<S: Sketch> Thinner for Sketching<'_, S> {
    fn add(&mut self, turns: Range<usize>) {
        for (&clue, &value) in self.task.clues[turns.clone()].iter().zip(&self.values[turns.clone()]) {
            self.sketch.give(&mut self.position, clue, value);
        }
        self.given.push(turns);
    }

    fn solves(&mut self) -> bool {
        assert!(self.sketch.settle(&mut self.position), "a board with a solution has no contradiction");
        self.sketch.is_solved(&self.position)
    }

    fn mark(&mut self) {
        self.marks.push((self.position.clone(), self.given.len()));
    }

    fn rewind(&mut self) {
        let (position, given) = self.marks.pop().expect("it was marked");
        self.position = position;
        self.given.truncate(given);
    }

    fn is_needed(&mut self, turn: usize) -> bool {
        let Task { clues, cap, refer, .. } = self.task;
        if cap == Some(Grade::Easy) {
            return true;
        }
        let breaches = self.sketch.breaches(&self.position, clues[turn], self.values[turn]);
        match self.sketch.search_each(breaches) {
            Ok(rival) => rival.is_some(),
            Err(OutOfNodes) => {
                refer(&self.given.iter().cloned().flatten().chain([turn]).map(|turn| clues[turn]).collect::<Vec<_>>())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Trial;
    use crate::stated::repair::Maker;
    use crate::{Genre, PUZZLES, Rng, Size, Stream, Style, seeded};
    use rand::Rng as _;
    use rand::seq::SliceRandom;

    /// Some drafts of many sizes for each puzzle that has a sketch, each with its clues in a random order.
    fn for_each_draft(longest_side: usize, mut visit: impl FnMut(&'static Genre, Draft, Vec<Clue>, &mut Rng)) {
        for genre in PUZZLES.iter().filter_map(|puzzle| puzzle.genre()) {
            for seed in (0..150).filter(|_| !genre.thinning.keeps_all()) {
                let rng = &mut seeded(seed, Stream::Sample, 0);
                let mut side = || rng.random_range(1..=longest_side.min(genre.facts.max_side));
                let (rows, cols) = (side(), side());
                let size =
                    [Size { rows, cols }, Size::square(rows)].into_iter().find(|&size| genre.check_area(size).is_ok());
                let draft = size.and_then(|size| (genre.draft)(size, &Style::default(), rng));
                if let Some(draft) = draft.filter(|draft| (genre.shortcuts.sketch)(draft, Purpose::Search).is_some()) {
                    let mut clues = genre.removable(&draft.board, rng);
                    clues.shuffle(rng);
                    visit(genre, draft, clues, rng);
                }
            }
        }
    }

    fn trial(genre: &Genre, cap: Option<Grade>) -> Trial {
        Trial { cap, lengths: genre.lengths, nodes: u64::MAX, grades: true, is_small: true }
    }

    #[test]
    fn a_sketch_decides_what_the_direct_rules_do() {
        let mut partly_solved = 0;
        for_each_draft(16, |genre, draft, clues, rng| {
            let Some(sketch) = (genre.shortcuts.sketch)(&draft, Purpose::DirectRules) else { return };
            let mut board = draft.board.clone();
            let (given, gone) = clues.split_at(rng.random_range(0..=clues.len()));
            gone.iter().for_each(|&clue| board.remove(clue, genre.values.blank));
            let (values, _) = genre.stated(&board).settle().unwrap();
            let expected: Vec<usize> = (0..values.len()).filter(|&variable| values[variable].is_none()).collect();
            let open = match sketch.verdict(&board, given, Some(Grade::Easy), usize::MAX).unwrap() {
                Verdict::Doubtful { doubts, .. } => doubts,
                _ => Vec::new(),
            };
            assert_eq!(open, expected, "{}: {board:?}", genre.facts.name);
            partly_solved += usize::from((1..values.len()).contains(&open.len()));
        });
        assert!(partly_solved > 300, "{partly_solved}");
    }

    #[test]
    fn a_sketch_keeps_the_clues_that_the_engine_keeps() {
        let mut compared = std::collections::BTreeSet::new();
        for_each_draft(10, |genre, draft, _, rng| {
            let maker = Maker { genre, trial: trial(genre, None) };
            let Some(mut sound) = maker.repair(draft, rng) else { return };
            let (clues, statement) = (genre.removable(&sound.board, rng), genre.stated(&sound.board));
            assert!(statement.solve(2, u64::MAX).is_unique(), "{}: {:?}", genre.facts.name, sound.board);
            let (expected, _) = statement.thin(&genre.answer_values(&sound.draft.solution), &clues, maker.trial, None);
            assert_eq!(maker.needed(&mut sound, &clues).0, expected, "{}: {:?}", genre.facts.name, sound.board);
            compared.insert(genre.facts.name);
        });
        assert_eq!(compared.len(), 8, "{compared:?}");
    }

    #[test]
    fn a_change_that_goes_unchecked_keeps_the_rules() {
        let unchecked =
            PUZZLES.iter().filter_map(|puzzle| puzzle.genre()).filter(|genre| genre.shortcuts.changes_keep_rules);
        for (genre, seed) in unchecked.flat_map(|genre| (0..60).map(move |seed| (genre, seed))) {
            let rng = &mut seeded(seed, Stream::Sample, 0);
            let size = Size { rows: rng.random_range(1..=18), cols: rng.random_range(1..=18) };
            let Some(mut draft) = (genre.draft)(size, &Style::default(), rng) else { continue };
            for _ in 0..100 {
                draft = (genre.change)(&draft, rng.random_range(0..size.cells()), rng).unwrap_or(draft);
                let is_valid = genre.pack_checked(&draft.board).is_ok();
                assert!(
                    is_valid && genre.broken(&draft.board, &draft.solution).0.is_empty(),
                    "{}: {seed}",
                    genre.facts.name
                );
            }
        }
    }
}
