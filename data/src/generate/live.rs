//! Boards that are made on the spot, for `--live` and for streams.

use crate::generate::candidates::Candidates;
use crate::{BoardSource, Error, Example, Request, Result, Split};
use gridsmith_puzzles::{Puzzle, Stream, combine};

/// The tries for one board, if every board were of the wanted split.
const TRIES: f64 = 400.0;

/// Boards that are made when they are asked for, from a stream that no dataset and no exam uses. They may repeat.
pub struct LiveBoards(pub(crate) Candidates);

impl LiveBoards {
    /// Boards of the request's kind and seed, from the share of one split, or of any. Its count does not matter.
    pub fn new(puzzle: &'static dyn Puzzle, request: &Request, split: Option<Split>) -> Result<LiveBoards> {
        let request = Request { only: split, ..request.clone() }.resolved(puzzle)?;
        Ok(LiveBoards(Candidates::new(puzzle, &request, Stream::Live)?))
    }

    /// `size` is a place among the request's sizes.
    pub(crate) fn example_of_size(&self, index: u64, size: Option<usize>) -> Result<Example> {
        let (candidates, request) = (&self.0, &self.0.settings);
        let share = request.only.map_or(1.0, |split| request.split.share(split));
        let tries = (TRIES / share) as u64;
        // One index meets other sizes under other batch sizes.
        let place = size.map_or(index, |size| combine(index, size as u64));
        let attempt = |attempt| {
            let rng = &mut candidates.random_numbers(combine(place, attempt));
            candidates.make_from(rng, candidates.turn(index), size)
        };
        let exhausted =
            || format!("{tries} tries in a row gave no board with these settings. Change {}", request.to_relax());
        (0..tries).find_map(attempt).ok_or_else(|| Error::Exhausted(exhausted()))
    }
}

impl BoardSource for LiveBoards {
    fn puzzle(&self) -> &'static dyn Puzzle {
        self.0.puzzle
    }

    fn boards(&self) -> Option<u64> {
        None
    }

    fn example(&self, index: u64) -> Result<Example> {
        self.example_of_size(index, None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gridsmith_puzzles::PUZZLES;

    #[test]
    fn a_live_board_depends_on_its_index_alone_and_keeps_to_its_split_and_stream() {
        for &puzzle in PUZZLES {
            let mut request = Request::new(30);
            request.style.difficulty = "easy..medium".parse().ok();
            let [one, other] = [(); 2].map(|()| LiveBoards::new(puzzle, &request, Some(Split::Val)).unwrap());
            let rising: Vec<Example> = (0..8).map(|index| one.example(index).unwrap()).collect();
            for (index, example) in rising.iter().enumerate().rev() {
                assert_eq!(other.example(index as u64).unwrap(), *example);
                assert_eq!(request.split.of(example.fingerprint), Split::Val);
                assert_eq!(example.grade().unwrap() as usize, index % 2);
                assert!(puzzle.is_solution(&example.board, &example.label));
            }
            let live = LiveBoards::new(puzzle, &request, None).unwrap().example(0).unwrap();
            assert!(!crate::fresh_boards(puzzle, request, &[]).unwrap().contains(&live));
        }
    }
}
