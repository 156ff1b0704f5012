//! Checking a dataset against the rules.

use crate::generate::select::Fingerprints;
use crate::{Dataset, Flags, Progress, Result, Shard};
use gridsmith_puzzles::BoardKind;
use gridsmith_puzzles::search::{EXACT, EXACT_NODES};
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
            Err(error) => fault(error.in_full()),
        }
        done += entry.count;
        progress(done);
    }
    if done != dataset.contents.settings.count {
        fault(format!(
            "{}: the manifest lists {done} boards, but its count is {}",
            dataset.folder.display(),
            dataset.contents.settings.count
        ));
    }
    if let Err(error) = find_repeats(dataset, &readable, fault) {
        fault(error.in_full());
    }
}

fn check_row(dataset: &Dataset, shard: &Shard, row: usize) -> Result<(), String> {
    let (puzzle, settings, example) = (dataset.puzzle, &dataset.contents.settings, shard.example(row));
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
    let total: u64 = shards.iter().map(|&number| dataset.contents.shards[number].count).sum();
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

pub(crate) fn place(dataset: &Dataset, number: usize, row: usize) -> String {
    format!("{}: row {row}", dataset.folder.join(&dataset.contents.shards[number].files["boards"].path).display())
}
