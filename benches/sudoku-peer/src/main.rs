//! The `sudoku` crate's side of `make bench`.
//!
//!     sudoku-peer generate COUNT     prints minimal puzzles
//!     sudoku-peer prove FILE REPEATS prints the puzzles proved unique per second

use std::{env, error::Error, fs, hint::black_box, io::Write, time::Instant};
use sudoku::{Sudoku, Symmetry};

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["generate", count] => {
            let mut out = std::io::BufWriter::new(std::io::stdout().lock());
            for _ in 0..count.parse()? {
                writeln!(out, "{}", Sudoku::generate_with_symmetry(Symmetry::None).to_str_line())?;
            }
        }
        ["prove", file, repeats] => {
            let boards: Result<Vec<_>, _> = fs::read_to_string(file)?.lines().map(Sudoku::from_str_line).collect();
            let (boards, repeats) = (boards.map_err(|error| format!("{file}: {error}"))?, repeats.parse::<usize>()?);
            let start = Instant::now();
            for _ in 0..repeats {
                assert!(boards.iter().all(|&board| black_box(board).is_uniquely_solvable()));
            }
            println!("{}", (boards.len() * repeats) as f64 / start.elapsed().as_secs_f64());
        }
        _ => return Err("usage: sudoku-peer generate COUNT | prove FILE REPEATS".into()),
    }
    Ok(())
}
