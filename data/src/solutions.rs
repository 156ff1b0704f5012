//! Solutions that two sets of boards have in common, and whether that is chance or a leak.

use crate::select::Fingerprints;
use crate::{Dataset, Failure, Request};
use gridsmith_puzzles::{Puzzle, Size, combine};

/// Up to this generator, a board's random numbers depended on the seed and its index alone.
pub const LAST_LEAKY_GENERATOR: u32 = 2;

/// Why two sets that [`Origin::is_twin_of`] each other share solutions, and what to do.
pub const LEAK: &str = "an earlier generator made both from one seed, and so gave them the same solutions under other \
    clues. Generate one of them again";

/// What made a set of boards.
#[derive(Clone)]
pub struct Origin {
    pub puzzle: String,
    /// The earliest that had a part in it.
    pub generator: u32,
    pub settings: Request,
}

impl Origin {
    /// Whether both made different boards from the same random numbers. A solution that they share is then no chance.
    pub fn is_twin_of(&self, other: &Origin) -> bool {
        let is_leaky = |origin: &Origin| origin.generator <= LAST_LEAKY_GENERATOR && origin.settings.imported.is_none();
        let is_same_kind = self.puzzle == other.puzzle && self.settings.style == other.settings.style;
        is_leaky(self) && is_leaky(other) && self.settings.seed == other.settings.seed && !is_same_kind
    }
}

/// A hash of what a label decides: where its marks are, or else its digits. Clues that it copies do not count, and nor
/// does a margin, so that a Futoshiki and a Skyscrapers with the same digits are alike.
pub fn solution_hash(puzzle: &dyn Puzzle, size: Size, label: &[u8]) -> u64 {
    let area = puzzle.area(size);
    let start = combine(area.rows as u64, area.cols as u64);
    match puzzle.facts().mark {
        Some((mark, _)) => {
            let marked = (0..).zip(label).filter(|&(_, &code)| code == mark);
            marked.map(|(cell, _)| cell).fold(start, combine)
        }
        None => label.iter().filter(|&&digit| digit > 0).map(|&digit| digit.into()).fold(start, combine),
    }
}

/// Refuses datasets that an earlier generator gave the same solutions.
pub(crate) fn check_no_leak(datasets: &[Dataset]) -> Result<(), Failure> {
    for (at, dataset) in datasets.iter().enumerate() {
        let origin = dataset.contents.origin();
        for twin in datasets[..at].iter().filter(|other| origin.is_twin_of(&other.contents.origin())) {
            let shared = all_solutions(dataset)?.intersection(&all_solutions(twin)?).count();
            if shared > 0 {
                let cause = format!("it shares {shared} solutions with {}: {LEAK}", twin.folder.display());
                return Err(Failure::new(&dataset.folder, cause));
            }
        }
    }
    Ok(())
}

fn all_solutions(dataset: &Dataset) -> Result<Fingerprints, Failure> {
    let mut solutions = Fingerprints::default();
    for shard in dataset.shards(None) {
        solutions.extend(shard?.solution_hashes(dataset.puzzle).flatten());
    }
    Ok(solutions)
}
