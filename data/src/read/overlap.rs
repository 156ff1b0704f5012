//! The boards and the solutions that two datasets or files have in common.

use crate::dataset::verify::place;
use crate::generate::select::Fingerprints;
use crate::{Dataset, InputFile, Result, solution_hash};
use gridsmith_puzzles::search::EXACT_NODES;
use gridsmith_puzzles::text::{Record, Row, printable};
use gridsmith_puzzles::{PUZZLES, Puzzle, by_name};
use rayon::prelude::*;
use std::collections::HashMap;

/// The records of each file that are solved to see whose boards they are, and the budget for each.
const PROBED_RECORDS: usize = 20;
const PROBE_NODES: u64 = 10_000;
/// The records of a file that are solved at once, on all threads.
const BATCH: usize = 1024;
/// Where our exports name their puzzle.
const PUZZLE_FIELDS: [&str; 2] = ["puzzle", "metadata.source_dataset"];

/// What two sets of boards have in common.
pub struct Overlap {
    pub boards: [u64; 2],
    /// The places of each board of the second set that is in the first too.
    pub shared: Vec<[String; 2]>,
    /// The boards of the second set whose solution the first has too.
    pub shared_solutions: u64,
    /// Whether those are no chance: see [`crate::LEAK`].
    pub is_leak: bool,
}

/// The hashes of a board and of its solution.
#[derive(Clone, Copy)]
struct Hashes {
    fingerprint: u64,
    solution: Option<u64>,
}

/// Something about a record that the user should know.
pub enum Remark {
    Invalid(String),
    Warning(String),
}

/// Finds the boards that two datasets or files share, in disguise too. Both must be rereadable.
pub fn find(
    puzzle: &'static dyn Puzzle,
    [first, second]: &[InputFile; 2],
    tell: &mut dyn FnMut(Remark),
) -> Result<Overlap> {
    // Only the hashes of the first are held. Its places are looked up afterwards, for the few that are shared.
    let (mut prints, mut solutions) = (Vec::new(), Vec::new());
    let mut keep_hashes = |hashes: Hashes, _: Place| {
        prints.push(hashes.fingerprint);
        solutions.extend(hashes.solution);
    };
    let in_first = for_each_board(puzzle, first, &mut keep_hashes, tell)?;
    prints.par_sort_unstable();
    solutions.par_sort_unstable();

    let (mut shared, mut shared_solutions) = (Vec::new(), 0);
    let mut keep_if_shared = |Hashes { fingerprint, solution }, place: Place| {
        if prints.binary_search(&fingerprint).is_ok() {
            shared.push((fingerprint, place()));
        }
        shared_solutions += u64::from(solution.is_some_and(|solution| solutions.binary_search(&solution).is_ok()));
    };
    let in_second = for_each_board(puzzle, second, &mut keep_if_shared, tell)?;

    let wanted: Fingerprints = shared.iter().map(|&(print, _)| print).collect();
    let mut places = HashMap::new();
    if !wanted.is_empty() {
        let mut keep_place = |Hashes { fingerprint, .. }, place: Place| {
            if wanted.contains(&fingerprint) {
                places.entry(fingerprint).or_insert_with(place);
            }
        };
        for_each_board(puzzle, first, &mut keep_place, &mut drop)?;
    }
    let pair = |(print, place)| [places.get(&print).cloned().unwrap_or_else(|| first.name()), place];
    let shared = shared.into_iter().map(pair).collect();
    let are_twins = first.origin()?.zip(second.origin()?).is_some_and(|(first, second)| first.is_twin_of(&second));
    Ok(Overlap { boards: [in_first, in_second], shared, shared_solutions, is_leak: are_twins && shared_solutions > 0 })
}

/// Says where a board is.
type Place<'a> = &'a dyn Fn() -> String;

/// Tells `visit` the hashes of each board of a dataset or a file, and returns their number.
fn for_each_board(
    puzzle: &'static dyn Puzzle,
    input: &InputFile,
    visit: &mut dyn FnMut(Hashes, Place),
    tell: &mut dyn FnMut(Remark),
) -> Result<u64> {
    if let Some(folder) = input.folder() {
        let dataset = Dataset::open(folder)?;
        dataset.expect_puzzle(puzzle)?;
        dataset.check(None)?;
        for (number, _) in dataset.entries(None) {
            let shard = dataset.shard(number)?;
            let rows = dataset.fingerprints(number)?.into_iter().zip(shard.solution_hashes(puzzle));
            for (row, (fingerprint, solution)) in rows.enumerate() {
                visit(Hashes { fingerprint, solution }, &|| place(&dataset, number, row));
            }
        }
        return Ok(dataset.count(None));
    }
    let (mut records, mut count) = (input.boards(puzzle)?, 0);
    while let batch @ [_, ..] = &records.by_ref().take(BATCH).collect::<Vec<Record>>()[..] {
        let hashes: Vec<_> = batch.par_iter().map(|record| hashes_of(puzzle, record)).collect();
        for (record, hashes) in batch.iter().zip(hashes) {
            let id = record.id.as_ref().map_or(String::new(), |id| format!(" ({})", printable(id)));
            let place = || format!("{}: line {}{id}", input.name(), record.line);
            if let Some(warning) = &record.warning {
                tell(Remark::Warning(format!("{}: {warning}", place())));
            }
            match hashes {
                Ok(hashes) => visit(hashes, &place),
                Err(cause) => tell(Remark::Invalid(format!("{}: {cause}", place()))),
            }
            count += u64::from(record.board.is_ok());
        }
    }
    Ok(count)
}

fn hashes_of<'a>(puzzle: &dyn Puzzle, record: &'a Record) -> Result<Hashes, &'a String> {
    let board = record.board.as_ref()?;
    let label = record.label.clone().and_then(Result::ok).filter(|label| puzzle.is_solution(board, label));
    let solution = label.or_else(|| puzzle.solve(board, 1, EXACT_NODES).first);
    let solution = solution.map(|solution| solution_hash(puzzle, solution.size, &solution.cells));
    Ok(Hashes { fingerprint: puzzle.fingerprint(board), solution })
}

/// The puzzles of an export of several, or else the one that the input's rows name or that its boards are of.
pub fn puzzles_in(input: &InputFile) -> Result<Vec<&'static dyn Puzzle>> {
    let exported = input.exported_puzzles();
    if !exported.is_empty() {
        return Ok(exported);
    }
    let first_row = input.answers(PUZZLES[0], &[], None).ok().and_then(|mut rows| rows.next());
    let named = |row: Row| PUZZLE_FIELDS.iter().find_map(|path| by_name(row.field(path)?.as_str()?).ok());
    Ok(vec![first_row.and_then(named).map_or_else(|| common_puzzle(std::slice::from_ref(input)), Ok)?])
}

/// The puzzle of a dataset among the inputs, or else the one whose boards the files' first records are.
pub fn common_puzzle(inputs: &[InputFile]) -> Result<&'static dyn Puzzle> {
    if let Some(folder) = inputs.iter().find_map(InputFile::folder) {
        return Ok(Dataset::open(folder)?.puzzle);
    }
    // Many grids read as more than one puzzle, but hardly any has exactly one solution as two.
    let mut readings: Vec<(Vec<_>, usize, _)> = Vec::new();
    for &puzzle in PUZZLES {
        let (mut solutions, mut readable) = (Vec::new(), 0);
        for input in inputs {
            // A file that is in doubt as one puzzle may be sound as another.
            let records = input.boards_unless_in_doubt(puzzle)?.into_iter().flatten();
            for board in records.take(PROBED_RECORDS).filter_map(|record| record.board.ok()) {
                let found = puzzle.solve(&board, 2, PROBE_NODES);
                solutions.extend(found.is_unique().then_some(found.first));
                readable += 1;
            }
        }
        // A board that does not need Takuzu's own rule is a Binairo too, and it matters not which.
        if solutions.is_empty() || readings.iter().all(|(others, ..)| *others != solutions) {
            readings.push((solutions, readable, puzzle));
        }
    }
    readings.sort_by_key(|(solutions, readable, _)| std::cmp::Reverse((solutions.len(), *readable)));
    match &readings[..] {
        [(solutions, _, puzzle), (fewer, ..), ..] if solutions.len() > fewer.len() => Ok(*puzzle),
        [(_, 1.., puzzle), (_, 0, _), ..] => Ok(*puzzle),
        _ => Err("the files do not show which puzzle they hold: name it with --puzzle".to_string().into()),
    }
}
