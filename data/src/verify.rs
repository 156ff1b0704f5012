//! Checking a dataset against the rules, and two sets of boards against each other.

use crate::select::Fingerprints;
use crate::{Dataset, Flags, Input, Progress, Result, Shard};
use gridsmith_puzzles::search::{EXACT, EXACT_NODES};
use gridsmith_puzzles::text::{Format, printable};
use gridsmith_puzzles::{BoardKind, Puzzle};
use rayon::prelude::*;
use std::collections::HashMap;

/// Repeats are sought in passes over at most this many fingerprints, which bounds the memory.
const PASS_FINGERPRINTS: u64 = 1 << 24;

/// Checks the files, then each board's fingerprint, split, solutions, label and flags, then looks for repeats within
/// and between the splits. `fault` hears of each thing that is wrong.
pub fn verify(dataset: &Dataset, progress: Progress, fault: &mut dyn FnMut(String)) {
    let (mut readable, mut done) = (Vec::new(), 0);
    for (number, entry) in dataset.entries(None) {
        match dataset.shard(number) {
            Ok(shard) => {
                let check = |row| {
                    check_row(dataset, &shard, row)
                        .err()
                        .map(|cause| format!("{}: row {row}: {cause}", shard.path.display()))
                };
                (0..shard.count())
                    .into_par_iter()
                    .filter_map(check)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(&mut *fault);
                readable.push(number);
            }
            Err(error) => fault(error.to_string()),
        }
        done += entry.count;
        progress(done);
    }
    if done != dataset.manifest.settings.count {
        fault(format!(
            "{}: the manifest lists {done} boards, but its count is {}",
            dataset.folder.display(),
            dataset.manifest.settings.count
        ));
    }
    if let Err(error) = find_repeats(dataset, &readable, fault) {
        fault(error.to_string());
    }
}

fn check_row(dataset: &Dataset, shard: &Shard, row: usize) -> Result<(), String> {
    let (puzzle, settings, example) = (dataset.puzzle, &dataset.manifest.settings, shard.example(row));
    let found = puzzle.solve(&example.board, 2, EXACT_NODES);
    let right = puzzle.is_solution(&example.board, &example.label);
    let (flags, split) = (Flags::new(found.count, right), settings.split_of(example.fingerprint));
    let graded = example.difficulty.is_some();
    Err(match () {
        () if puzzle.fingerprint(&example.board) != example.fingerprint => "its fingerprint is not its board's".into(),
        () if split != shard.split => format!("it is in {}, but its fingerprint puts it in {split}", shard.split),
        () if !found.proved => "the exact solver ran out of its budget".into(),
        () if found.count == 0 && settings.style.boards != BoardKind::Any => "it has no solution".into(),
        () if found.count > 1 && settings.style.boards == BoardKind::Unique => "its solution is not unique".into(),
        () if !right && found.count > 0 && settings.labeler == EXACT => "its label is not a solution".into(),
        () if flags != example.flags => format!("its flags are {}, and should be {}", example.flags.0, flags.0),
        () if graded != flags.is_unique() => "it should have a grade just if its solution is unique".into(),
        () => return Ok(()),
    })
}

fn find_repeats(dataset: &Dataset, shards: &[usize], fault: &mut dyn FnMut(String)) -> Result<()> {
    let total: u64 = shards.iter().map(|&number| dataset.manifest.shards[number].count).sum();
    let passes = total.div_ceil(PASS_FINGERPRINTS);
    let mut repeated = Fingerprints::default();
    for pass in 0..passes {
        let mut prints = Vec::new();
        for &number in shards {
            prints.extend(dataset.fingerprints(number)?.into_iter().filter(|print| print % passes == pass));
        }
        prints.par_sort_unstable();
        repeated.extend(prints.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]));
    }
    let mut first_seen = HashMap::new();
    for &number in shards.iter().filter(|_| !repeated.is_empty()) {
        for (row, print) in
            dataset.fingerprints(number)?.into_iter().enumerate().filter(|(_, print)| repeated.contains(print))
        {
            if let Some(first) = first_seen.insert(print, place(dataset, number, row)) {
                fault(format!("{}: it repeats {first}", place(dataset, number, row)));
            }
        }
    }
    Ok(())
}

fn place(dataset: &Dataset, number: usize, row: usize) -> String {
    format!("{}: row {row}", dataset.folder.join(&dataset.manifest.shards[number].files["boards"].path).display())
}

/// Told a board's fingerprint, and how to say where it is.
type Visit<'a> = &'a mut dyn FnMut(u64, &dyn Fn() -> String);

/// Visits the boards of a dataset or a file, and returns their number.
fn for_each_board(
    puzzle: &'static dyn Puzzle,
    input: &Input,
    format: Format,
    visit: Visit,
    fault: &mut dyn FnMut(String),
) -> Result<u64> {
    if let Input::Path(folder) = input
        && folder.is_dir()
    {
        let dataset = Dataset::open(folder)?;
        dataset.expect_puzzle(puzzle)?;
        dataset.check(None)?;
        for (number, _) in dataset.entries(None) {
            let prints = dataset.fingerprints(number)?.into_iter().enumerate();
            prints.for_each(|(row, print)| visit(print, &|| place(&dataset, number, row)));
        }
        return Ok(dataset.count(None));
    }
    let mut count = 0;
    for record in input.records(puzzle, format)? {
        let id = record.id.as_ref().map_or(String::new(), |id| format!(" ({})", printable(id)));
        let place = || format!("{}: line {}{id}", input.name(), record.line);
        match &record.board {
            Ok(board) => visit(puzzle.fingerprint(board), &place),
            Err(cause) => fault(format!("{}: {cause}", place())),
        }
        count += u64::from(record.board.is_ok());
    }
    Ok(count)
}

/// What two sets of boards have in common.
pub struct Overlap {
    pub boards: [u64; 2],
    /// The places of each board of the second set that is in the first too.
    pub shared: Vec<[String; 2]>,
}

/// Finds the boards that two datasets or files share, in disguise too. `fault` hears of each invalid record.
pub fn overlap(
    puzzle: &'static dyn Puzzle,
    [first, second]: [&Input; 2],
    format: Format,
    fault: &mut dyn FnMut(String),
) -> Result<Overlap> {
    // Only the fingerprints of the first are held. Its places are looked up afterwards, for the few that are shared.
    let (mut prints, mut shared, mut places) = (Vec::new(), Vec::new(), HashMap::new());
    let in_first = for_each_board(puzzle, first, format, &mut |print, _| prints.push(print), fault)?;
    prints.par_sort_unstable();
    let mut note =
        |print, place: &dyn Fn() -> String| shared.extend(prints.binary_search(&print).ok().map(|_| (print, place())));
    let in_second = for_each_board(puzzle, second, format, &mut note, fault)?;
    if !shared.is_empty() {
        let wanted: Fingerprints = shared.iter().map(|&(print, _)| print).collect();
        let mut note = |print, place: &dyn Fn() -> String| {
            _ = wanted.contains(&print).then(|| places.entry(print).or_insert_with(place))
        };
        for_each_board(puzzle, first, format, &mut note, &mut drop)?;
    }
    let pair = |(print, place)| [places.get(&print).cloned().unwrap_or_else(|| first.name()), place];
    Ok(Overlap { boards: [in_first, in_second], shared: shared.into_iter().map(pair).collect() })
}

/// The puzzle of a dataset among the inputs, or else the one whose boards the files' first records are.
pub fn guess_puzzle(inputs: [&Input; 2], format: Format) -> Result<&'static dyn Puzzle> {
    const RECORDS: usize = 20;
    let paths = inputs.into_iter().filter_map(|input| if let Input::Path(path) = input { Some(path) } else { None });
    if let Some(folder) = paths.clone().find(|path| path.is_dir()) {
        return Ok(Dataset::open(folder)?.puzzle);
    }
    // Many grids read as more than one puzzle, but hardly any has exactly one solution as two.
    let mut scores = Vec::new();
    for &puzzle in gridsmith_puzzles::PUZZLES {
        let mut score = (0, 0);
        // A pipe can be read only once.
        let can_reread =
            |input: &&Input| matches!(input, Input::Text(_)) || matches!(input, Input::Path(path) if path.is_file());
        for records in inputs.into_iter().filter(can_reread).filter_map(|input| input.records(puzzle, format).ok()) {
            for board in records.take(RECORDS).filter_map(|record| record.board.ok()) {
                score = (score.0 + usize::from(puzzle.solve(&board, 2, 10_000).is_unique()), score.1 + 1);
            }
        }
        scores.push((score, puzzle));
    }
    scores.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
    match scores[..] {
        [(best, puzzle), (second, _), ..] if best.0 > second.0 || (best.1 > 0 && second.1 == 0) => Ok(puzzle),
        _ => Err("the files do not show which puzzle they hold: name it with --puzzle".to_string().into()),
    }
}
