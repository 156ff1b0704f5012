//! What a run was trained on, and the runs that it started from.

use crate::run::{RunRecord, TrainedOn, read_metrics};
use gridsmith_data::{Dataset, Example, GENERATOR, Result, Rows, Split, Watcher};
use gridsmith_puzzles::{Grid, Part, Puzzle, Size};
use std::collections::HashSet;
use std::path::Path;

/// Shares are stored in hundredths of a percent, and added up as floats.
const ROUNDING: f64 = 1e-9;
const SAMPLED_FOR_NUMBERS: u64 = 500;

pub(super) struct Lineage<'a> {
    /// The run's own training boards first. Each has its dataset, if that is at hand.
    sources: Vec<(&'a TrainedOn, Option<Dataset>)>,
    /// The same for a generalist's other puzzles.
    of_other_puzzles: Vec<(&'a TrainedOn, Option<Dataset>)>,
    /// How many of its own it has drawn, if they never run out.
    drawn: u64,
}

impl<'a> Lineage<'a> {
    /// `hint` is a further place to look for the datasets.
    pub fn find(run: &Path, config: &'a RunRecord, hint: Option<&Path>, watcher: &dyn Watcher) -> Self {
        let all = [&config.dataset].into_iter().chain(&config.inherited);
        let last = config.dataset.live_seed.and_then(|_| read_metrics(run).ok()?.pop());
        let share = config.dataset.live_share.unwrap_or(1.0);
        let drawn = last.map_or(u64::MAX, |metric| (metric.boards_seen as f64 * share) as u64);
        let with_dataset = |trained: &'a TrainedOn| (trained, trained.find(run, hint));
        let of_other_puzzles = config.mixed.iter().map(with_dataset).collect();
        let lineage = Lineage { sources: all.map(with_dataset).collect(), of_other_puzzles, drawn };
        if lineage.has_lost_its_draws() {
            watcher.note(
                "An earlier generator drew this run's --live boards, so they cannot be made again as the set train."
                    .into(),
            );
        }
        if config.dataset.boards == 0 {
            watcher.note(format!("This model was not trained on {}, so there is no train and no val.", config.puzzle));
        } else if lineage.own_dataset().is_none() {
            let advice = if config.dataset.path.is_some() {
                " If it has moved, run train again with its new place."
            } else {
                ""
            };
            watcher.note(format!(
                "The training data is not at hand, so train, val and seen_in_training are left out.{advice}"
            ));
        } else if !lineage.is_whole() {
            watcher.note("The training data is not at hand, so seen_in_training is left out.".into());
        }
        lineage
    }

    pub fn own(&self) -> &TrainedOn {
        self.sources[0].0
    }

    pub fn own_dataset(&self) -> Option<&Dataset> {
        self.sources[0].1.as_ref()
    }

    pub fn all_sources(&self) -> Vec<&(&'a TrainedOn, Option<Dataset>)> {
        self.sources.iter().chain(&self.of_other_puzzles).collect()
    }

    fn has_lost_its_draws(&self) -> bool {
        self.own().live_seed.is_some() && self.own().generator != GENERATOR
    }

    pub fn is_whole(&self) -> bool {
        self.sources.iter().all(|(trained, dataset)| dataset.is_some() || trained.boards == 0)
    }

    /// The fingerprints of those of these boards that were trained on.
    pub fn seen_among<'b>(&self, examples: impl Iterator<Item = &'b Example>) -> Result<HashSet<u64>> {
        let prints: HashSet<u64> = examples.map(|example| example.fingerprint).collect();
        let mut seen = HashSet::new();
        for (trained, dataset) in &self.sources {
            if let Some(dataset) = dataset.as_ref().filter(|_| trained.live_seed.is_none()) {
                seen.extend(Rows::new(dataset, Split::Train, trained.limit).among(&prints)?);
            }
        }
        Ok(seen)
    }

    /// The boards of a set that were seen in training, of which the datasets hold `stored`, if that can be known.
    pub fn count_seen(&self, set: &str, examples: &[Example], stored: usize) -> Option<usize> {
        if set == "train" && self.own().live_seed.is_some() {
            return Some(examples.len());
        }
        // Without all of the training data, a count of 0 would prove nothing.
        self.is_whole().then_some(stored)
    }

    /// A warning, if `--live` may have drawn boards of this set. Its draws are not kept, so they cannot be counted.
    pub fn live_doubt(&self, puzzle: &dyn Puzzle, set: &str, examples: &[Example]) -> Result<Option<String>> {
        let mut live = Vec::new();
        for (trained, _) in self.sources.iter().filter(|(trained, _)| trained.live_seed.is_some()) {
            live.push((trained, trained.drawn_sizes(puzzle)?));
        }
        let could_be_drawn = |example: &&Example| {
            let size = example.board.size;
            let transposed = Size { rows: size.cols, cols: size.rows };
            live.iter().any(|(trained, sizes)| {
                let has_size = sizes.contains(&size) || sizes.contains(&transposed);
                has_size && trained.settings.split_of(example.fingerprint) == Split::Train
            })
        };
        let doubtful = examples.iter().filter(could_be_drawn).count();
        let warning = format!(
            "{doubtful} boards of the set '{set}' lie in the share that --live drew from, so seen_in_training is left out"
        );
        Ok((doubtful > 0 && set != "train").then_some(warning))
    }

    /// The boards of a set that hold a number above any in training, and a clause that says so.
    pub fn unseen_numbers(
        &self,
        puzzle: &dyn Puzzle,
        set: &str,
        examples: &[Example],
    ) -> Result<Option<(usize, String)>> {
        // A sample may miss a number by chance, but hardly one that is above the side of every board.
        let mut known = 0;
        for (trained, _) in &self.sources {
            known = trained.drawn_sizes(puzzle)?.into_iter().map(|size| side(puzzle, size)).fold(known, usize::max);
        }
        let highest = |Example { board, .. }: &Example| {
            // A stated puzzle's clue may run far above the side, and then a sample says little about it.
            let most = if puzzle.channels(board.size).is_some() { side(puzzle, board.size) } else { usize::MAX };
            numbers(puzzle, board).into_iter().filter(|&number| number <= most).max().unwrap_or(0)
        };
        if !self.is_whole() || examples.iter().all(|example| highest(example) <= known) {
            return Ok(None);
        }
        for (trained, dataset) in &self.sources {
            let Some(dataset) = dataset else { continue };
            let sample = trained.source(dataset)?.first(SAMPLED_FOR_NUMBERS)?;
            known = sample.iter().flat_map(|example| numbers(puzzle, &example.board)).fold(known, usize::max);
        }
        let boards = examples.iter().filter(|example| highest(example) > known).count();
        let clause = format!(
            "{boards} of the {} boards of the set '{set}' hold the number {} or a larger one, a code that the model \
             never saw in training",
            examples.len(),
            examples.iter().map(highest).filter(|&number| number > known).min().unwrap_or(0)
        );
        Ok((boards > 0 && set != "train").then_some((boards, clause)))
    }

    /// A sample of the boards that the run was trained on.
    pub fn training_sample(&self, dataset: &Dataset, count: u64) -> Result<Vec<Example>> {
        if self.has_lost_its_draws() {
            return Ok(Vec::new());
        }
        self.own().source(dataset)?.first(count.min(self.drawn))
    }

    /// The datasets whose training boards may lie in a test share of this size, and so must be kept out of it.
    pub fn to_exclude(&self, test_share: f64, warnings: &mut Vec<String>) -> Result<Vec<Dataset>> {
        let mut excluded = Vec::new();
        for (trained, dataset) in &self.sources {
            let settings = &trained.settings;
            let by_fingerprint = settings.imported.as_ref().is_none_or(|imported| imported.as_split.is_none());
            let shares_meet = settings.split.share(Split::Train) + test_share > 1.0 + ROUNDING;
            if test_share > 0.0 && by_fingerprint && !shares_meet {
                continue;
            }
            match dataset {
                Some(dataset) => excluded.push(Dataset::open(&dataset.folder)?),
                None => warnings.push("without the training data, fresh boards cannot be kept apart from it".into()),
            }
        }
        Ok(excluded)
    }
}

fn side(puzzle: &dyn Puzzle, size: Size) -> usize {
    let area = puzzle.area(size);
    area.rows.max(area.cols)
}

/// The numbers that a board shows.
fn numbers(puzzle: &dyn Puzzle, board: &Grid) -> Vec<usize> {
    if puzzle.channels(board.size).is_none() {
        let notation = puzzle.facts().notation;
        return board.cells.iter().filter_map(|&code| notation.look(code, None).number).map(usize::from).collect();
    }
    let parts = puzzle.parts(board).into_iter().filter(|part| part.name != Part::REGIONS);
    parts.flat_map(|part| part.numbers).filter_map(|number| number.try_into().ok()).collect()
}
