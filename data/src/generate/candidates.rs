//! The numbered candidates of a dataset. Candidate `i` depends on the settings and `i` alone.

use crate::{Example, Flags, Request, Result};
use gridsmith_puzzles::search::Solver;
use gridsmith_puzzles::{Generated, Generator, Grade, Puzzle, Rng, Size, Stream, seeded};
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use std::ops::Range;

/// Candidates in order, as buffers of packed examples. Those that failed or were not wanted are missing.
pub(crate) type Batch = Vec<Vec<u8>>;

pub(crate) struct Candidates {
    pub puzzle: &'static dyn Puzzle,
    pub settings: Request,
    /// The user's seed, and all that shapes a board.
    pub seed: u64,
    stream: Stream,
    pub sizes: Vec<Size>,
    /// One for each size.
    generators: Vec<Generator<'static>>,
    /// The wanted grades, which the candidates take in turn.
    pub grades: Vec<Option<Grade>>,
    labeler: Solver,
}

impl Candidates {
    pub fn new(puzzle: &'static dyn Puzzle, settings: &Request, stream: Stream) -> Result<Self> {
        let grades = match settings.style.difficulty {
            Some(span) => Grade::ALL[span.low as usize..=span.high as usize].iter().copied().map(Some).collect(),
            None => vec![None],
        };
        let sizes = settings.style.sizes(puzzle)?;
        let generators = sizes.iter().map(|&size| puzzle.generator(&settings.style, size)).collect();
        Ok(Candidates {
            puzzle,
            settings: settings.clone(),
            seed: settings.style.seed(puzzle, settings.seed),
            stream,
            sizes,
            generators,
            grades,
            labeler: settings.solver(puzzle)?,
        })
    }

    /// The place in `grades` of a candidate's wanted grade.
    pub fn turn(&self, index: u64) -> usize {
        (index % self.grades.len() as u64) as usize
    }

    fn make(&self, index: u64) -> Option<Example> {
        self.make_from(&mut self.random_numbers(index), self.turn(index), None)
    }

    pub fn random_numbers(&self, index: u64) -> Rng {
        seeded(self.seed, self.stream, index)
    }

    /// `None` if the generator gives up, or the board is of another split than the one wanted.
    /// `size` is a place in `sizes`. Without it, one is drawn.
    pub fn make_from(&self, rng: &mut Rng, turn: usize, size: Option<usize>) -> Option<Example> {
        let generate = match size {
            Some(size) => &self.generators[size],
            None => self.generators.choose(rng)?,
        };
        let Generated { board, unique } = generate(self.grades[turn], rng)?;
        let fingerprint = self.puzzle.fingerprint(&board);
        if self.settings.only.is_some_and(|split| split != self.settings.split.of(fingerprint)) {
            return None;
        }
        let mut example = match unique {
            Some((label, difficulty)) => {
                Example { board, label, difficulty: Some(difficulty), flags: Flags::new(1, true), fingerprint }
            }
            None => Example::examine(self.puzzle, board)?,
        };
        if !self.labeler.is_exact() {
            example.relabel(self.puzzle, self.labeler.solve(&example.board).grid);
        }
        Some(example)
    }

    /// Makes a range of candidates on all threads, but for those whose grade is not `needed` any more.
    pub fn batch(&self, range: Range<u64>, needed: &[bool]) -> Batch {
        // Pieces must be small, since one hard board can take as long as a thousand others.
        let piece = ((range.end - range.start) as usize / (128 * rayon::current_num_threads())).max(1);
        let starts: Vec<u64> = range.clone().step_by(piece).collect();
        let make_piece = |start: u64| {
            let mut packed = Vec::new();
            for index in (start..range.end).take(piece).filter(|&index| needed[self.turn(index)]) {
                self.make(index).into_iter().for_each(|example| example.pack(index, &mut packed));
            }
            packed
        };
        starts.into_par_iter().with_max_len(1).map(make_piece).collect()
    }
}
