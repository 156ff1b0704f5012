//! Counts and distributions of a dataset.

use crate::{Dataset, Example, Request, Result, Split};
use gridsmith_puzzles::{Grade, Puzzle, Size};
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Serialize)]
pub struct Inspection {
    pub puzzle: String,
    pub settings: Request,
    pub boards: u64,
    pub shards: usize,
    pub splits: BTreeMap<Split, u64>,
    pub grades: BTreeMap<&'static str, u64>,
    pub solvable: u64,
    pub unique: u64,
    pub labels_solved: u64,
    /// Labels that are there, but are not solutions.
    pub labels_unsolved: u64,
    pub labels_missing: u64,
    /// By size and grade.
    pub groups: Vec<Group>,
}

#[derive(Serialize)]
pub struct Group {
    pub size: String,
    pub grade: &'static str,
    pub boards: u64,
    /// Effort, and the puzzle's own counts.
    pub measures: BTreeMap<&'static str, Spread>,
}

#[derive(Serialize)]
pub struct Spread {
    pub min: u64,
    pub median: u64,
    pub p90: u64,
    pub max: u64,
    pub mean: f64,
}

/// How often each value occurs.
type Histogram = BTreeMap<u64, u64>;

#[derive(Default)]
struct Tally {
    measures: BTreeMap<(Size, Option<Grade>, &'static str), Histogram>,
    /// Solvable boards, unique boards, labels that are solutions, and labels.
    flags: [u64; 4],
}

impl Tally {
    fn add(mut self, puzzle: &dyn Puzzle, example: &Example) -> Tally {
        let effort = example.difficulty.map_or(0, |difficulty| difficulty.effort as usize);
        for (name, value) in puzzle.features(&example.board).into_iter().chain([("effort", effort)]) {
            *self
                .measures
                .entry((puzzle.area(example.board.size), example.grade(), name))
                .or_default()
                .entry(value as u64)
                .or_default() += 1;
        }
        let flags = [
            example.flags.has_solution(),
            example.flags.is_unique(),
            example.flags.label_is_solution(),
            example.has_label(),
        ];
        self.flags.iter_mut().zip(flags).for_each(|(count, flag)| *count += u64::from(flag));
        self
    }

    fn join(mut self, other: Tally) -> Tally {
        for (key, histogram) in other.measures {
            let ours = self.measures.entry(key).or_default();
            histogram.into_iter().for_each(|(value, count)| *ours.entry(value).or_default() += count);
        }
        self.flags.iter_mut().zip(other.flags).for_each(|(count, more)| *count += more);
        self
    }
}

fn spread(histogram: &Histogram) -> Spread {
    let total: u64 = histogram.values().sum();
    let quantile = |share: f64| {
        let mut below = 0;
        let found = histogram.iter().find(|(_, count)| {
            below += **count;
            below as f64 >= share * total as f64
        });
        found.map_or(0, |(&value, _)| value)
    };
    let mean = histogram.iter().map(|(&value, &count)| value as f64 * count as f64).sum::<f64>() / total as f64;
    Spread { min: quantile(0.0), median: quantile(0.5), p90: quantile(0.9), max: quantile(1.0), mean }
}

pub fn inspect(dataset: &Dataset) -> Result<Inspection> {
    let of_shard = |number| {
        Ok(dataset
            .shard(number)?
            .examples()
            .fold(Tally::default(), |tally, example| tally.add(dataset.puzzle, &example)))
    };
    let shards = dataset.contents.shards.len();
    let tallies = (0..shards).into_par_iter().map(of_shard);
    let tally: Result<Tally> = tallies.try_reduce(Tally::default, |one, other| Ok(one.join(other)));
    let Tally { measures, flags: [solvable, unique, labels_solved, labels] } = tally?;

    let mut groups: BTreeMap<(Size, Option<Grade>), Group> = BTreeMap::new();
    for (&(size, grade, name), histogram) in &measures {
        let (boards, grade_name) = (histogram.values().sum(), grade.map_or("ungraded", Grade::name));
        let new = || Group { size: size.to_string(), grade: grade_name, boards, measures: BTreeMap::new() };
        groups.entry((size, grade)).or_insert_with(new).measures.insert(name, spread(histogram));
    }
    let mut grades = BTreeMap::new();
    groups.values().for_each(|group| *grades.entry(group.grade).or_default() += group.boards);
    let boards = dataset.count(None);
    Ok(Inspection {
        puzzle: dataset.contents.puzzle.clone(),
        settings: dataset.contents.settings.clone(),
        boards,
        shards,
        splits: Split::ALL.into_iter().map(|split| (split, dataset.count(Some(split)))).collect(),
        grades,
        solvable,
        unique,
        labels_solved,
        labels_unsolved: labels.saturating_sub(labels_solved),
        labels_missing: boards - labels,
        groups: groups.into_values().collect(),
    })
}
