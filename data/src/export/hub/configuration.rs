//! The datasets of one folder. Each is a configuration of its own, and together they make the default one, in which no
//! board and no id may stand twice.

use crate::export::{Export, ExportOptions};
use crate::read::hub_folder::{FILES, REPEATS};
use crate::{Dataset, Error, Example, LEAK, Result, Source, Split};
use std::collections::{HashMap, HashSet};

pub(super) struct Configuration<'a> {
    /// That of its own folder, if there are several.
    pub name: Option<String>,
    pub export: Export<'a>,
    /// By fingerprint, the splits of its boards that an earlier configuration has too.
    repeats: HashMap<u64, Split>,
    /// Its ids that another configuration gives to another board.
    clashing_ids: HashSet<String>,
}

pub(super) struct File {
    /// Within the export's folder.
    pub name: String,
    pub split: Split,
    /// Such a file is no part of the default configuration.
    pub holds_repeats: bool,
}

pub(super) fn of_datasets<'a>(datasets: &'a [Dataset], options: &'a ExportOptions) -> Result<Vec<Configuration<'a>>> {
    let mut configurations = Vec::new();
    for (at, dataset) in datasets.iter().enumerate() {
        let (name, export) = (name_at(datasets, at), Export::new(dataset, options)?);
        configurations.push(Configuration { name, export, repeats: HashMap::new(), clashing_ids: HashSet::new() });
    }
    if datasets.len() > 1 {
        find_repeats(&mut configurations)?;
        find_clashing_ids(&mut configurations)?;
        check_no_leak(datasets)?;
    }
    Ok(configurations)
}

/// A lone dataset has none. The others are named for their puzzles, with a number where two share one.
fn name_at(datasets: &[Dataset], at: usize) -> Option<String> {
    let puzzle = &datasets[at].contents.puzzle;
    let count = |datasets: &[Dataset]| datasets.iter().filter(|other| other.contents.puzzle == *puzzle).count();
    match count(datasets) {
        _ if datasets.len() == 1 => None,
        1 => Some(puzzle.clone()),
        _ => Some(format!("{puzzle}-{}", count(&datasets[..=at]))),
    }
}

/// Refuses a board in two splits, as datasets with other shares or with splits of their own may have.
fn find_repeats(configurations: &mut [Configuration]) -> Result<()> {
    let mut first_places = HashMap::new();
    for Configuration { export: Export { dataset, .. }, repeats, .. } in configurations {
        for (number, shard) in dataset.entries(None) {
            for fingerprint in dataset.fingerprints(number)? {
                let place = (shard.split, &dataset.folder);
                let Some((split, other)) = first_places.insert((&dataset.contents.puzzle, fingerprint), place) else {
                    continue;
                };
                if split != shard.split {
                    let cause = format!(
                        "a board of its split {} is in the split {split} of {}: make both with the same --split",
                        shard.split,
                        other.display()
                    );
                    return Err(Error::new(&dataset.folder, cause));
                }
                repeats.insert(fingerprint, split);
            }
        }
    }
    Ok(())
}

fn find_clashing_ids(configurations: &mut [Configuration]) -> Result<()> {
    let mut owners: HashMap<String, usize> = HashMap::new();
    for at in 0..configurations.len() {
        let dataset = configurations[at].export.dataset;
        for (number, _) in dataset.entries(None) {
            for (Source { id, .. }, example) in dataset.named_examples(number)? {
                if !configurations[at].is_repeat(&example)
                    && let Some(other) = owners.insert(id.clone(), at)
                {
                    configurations[other].clashing_ids.insert(id.clone());
                    configurations[at].clashing_ids.insert(id);
                }
            }
        }
    }
    Ok(())
}

/// Refuses datasets that an earlier generator gave the same solutions.
fn check_no_leak(datasets: &[Dataset]) -> Result<()> {
    for (at, dataset) in datasets.iter().enumerate() {
        let origin = dataset.contents.origin();
        for twin in datasets[..at].iter().filter(|other| origin.is_twin_of(&other.contents.origin())) {
            let shared = all_solutions(dataset)?.intersection(&all_solutions(twin)?).count();
            if shared > 0 {
                let cause = format!("it shares {shared} solutions with {}: {LEAK}", twin.folder.display());
                return Err(Error::new(&dataset.folder, cause));
            }
        }
    }
    Ok(())
}

fn all_solutions(dataset: &Dataset) -> Result<HashSet<u64>> {
    let mut solutions = HashSet::new();
    for shard in dataset.shards(None) {
        solutions.extend(shard?.solution_hashes(dataset.puzzle).flatten());
    }
    Ok(solutions)
}

impl Configuration<'_> {
    pub fn is_repeat(&self, example: &Example) -> bool {
        self.repeats.contains_key(&example.fingerprint)
    }

    pub fn repeats(&self) -> usize {
        self.repeats.values().filter(|&&split| self.export.splits().any(|own| own == split)).count()
    }

    /// A board's id in the export, where no other row has it.
    pub fn unique_id(&self, id: String, example: &Example) -> String {
        match &self.name {
            Some(name) if self.is_repeat(example) || self.clashing_ids.contains(&id) => format!("{name}/{id}"),
            _ => id,
        }
    }

    /// Those that have rows.
    pub fn files(&self) -> Vec<File> {
        let folder = self.name.as_ref().map_or(String::new(), |name| format!("{name}/"));
        let mut files = Vec::new();
        for split in self.export.splits() {
            let repeats = self.repeats.values().filter(|&&of| of == split).count() as u64;
            if self.export.dataset.count(Some(split)) > repeats {
                files.push(File { name: format!("{folder}{}", FILES[split as usize]), split, holds_repeats: false });
            }
            if repeats > 0 {
                files.push(File { name: format!("{folder}{}", REPEATS[split as usize]), split, holds_repeats: true });
            }
        }
        files
    }
}
