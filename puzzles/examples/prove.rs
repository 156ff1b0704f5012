//! Times the exact solver alone, for `make bench`: `prove PUZZLE FILE REPEATS` prints the boards proved unique a second.

use gridsmith_puzzles::search::EXACT_NODES;
use gridsmith_puzzles::text::read_boards;
use std::env;
use std::error::Error;
use std::fs::File;
use std::hint::black_box;
use std::time::Instant;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, puzzle, file, repeats] = &env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: prove PUZZLE FILE REPEATS".into());
    };
    let (puzzle, repeats) = (gridsmith_puzzles::by_name(puzzle)?, repeats.parse::<usize>()?);
    let records = read_boards(puzzle, File::open(file)?, Default::default())?;
    let boards = records.map(|record| record.board).collect::<Result<Vec<_>, _>>()?;
    let started = Instant::now();
    for _ in 0..repeats {
        assert!(boards.iter().all(|board| puzzle.solve(black_box(board), 2, EXACT_NODES).is_unique()));
    }
    println!("{}", (boards.len() * repeats) as f64 / started.elapsed().as_secs_f64());
    Ok(())
}
