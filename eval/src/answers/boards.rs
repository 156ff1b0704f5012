//! Boards that come from a user's file or dataset, solved and graded as they are read.

use super::join::{Key, Lookup, hash_id, hash_of_value};
use super::{BATCH, Event, Listener};
use gridsmith_data::{Dataset, Error, Example, InputFile, Result, Split, Watcher};
use gridsmith_puzzles::text::{ReadOptions, Record, Row};
use gridsmith_puzzles::{Grid, Puzzle, Size, by_name};
use rayon::prelude::*;
use std::collections::{BTreeSet, HashSet};
use std::num::NonZeroU64;

/// One record of a user's file.
#[derive(Clone)]
pub struct Entry {
    /// The file and the line.
    pub place: String,
    pub id: Option<String>,
    /// `None` if the record is invalid.
    pub example: Option<Example>,
}

/// Refuses a board that the caller cannot take.
pub(crate) type Check<'a> = &'a (dyn Fn(&Grid) -> Result<(), String> + Sync);
/// Each entry, with what the user should know about it.
pub(super) type ReadEntries<'a> = Box<dyn Iterator<Item = Result<(Entry, Vec<String>)>> + 'a>;

pub struct Boards {
    pub(super) puzzle: &'static dyn Puzzle,
    origin: Origin,
    /// Where they are from an export of several puzzles, its other boards.
    others: Vec<(&'static dyn Puzzle, InputFile)>,
}

/// The rest of an export of several puzzles, whose answers may stand in the same file.
pub(super) struct OtherPuzzles {
    names: Vec<&'static str>,
    ids: HashSet<NonZeroU64>,
    /// Those that a board of this puzzle has too, as in an earlier release's export.
    shared_ids: HashSet<NonZeroU64>,
}

impl OtherPuzzles {
    /// Whether an answer is for one of them: by its field `puzzle`, or else by its id.
    pub fn claim(&self, row: &Row, options: &ReadOptions) -> bool {
        if self.names.is_empty() {
            return false;
        }
        match named_puzzle(row) {
            Some(name) => self.names.contains(&name),
            None => id_of(row, options).is_some_and(|id| self.ids.contains(&id)),
        }
    }

    /// Refuses an answer that may be for one of them as well.
    pub fn check(&self, row: &Row, options: &ReadOptions) -> Result<(), String> {
        let is_shared =
            !self.shared_ids.is_empty() && id_of(row, options).is_some_and(|id| self.shared_ids.contains(&id));
        if is_shared && named_puzzle(row).is_none() {
            let advice = "give each answer a field 'puzzle', or export the boards again, which makes their ids unique";
            return Err(format!("line {}: boards of several puzzles have its id: {advice}", row.line()));
        }
        Ok(())
    }
}

fn named_puzzle(row: &Row) -> Option<&'static str> {
    Some(by_name(row.field("puzzle")?.as_str()?).ok()?.facts().name)
}

fn id_of(row: &Row, options: &ReadOptions) -> Option<NonZeroU64> {
    row.id(options).map(|(_, id)| hash_of_value(id))
}

enum Origin {
    Dataset(Box<Dataset>, Option<Split>),
    File(InputFile),
}

/// What answers need to know of the boards to find them.
pub(super) struct Index {
    pub keys: Vec<Key>,
    pub sizes: Vec<Size>,
    /// The size to which `export --format trm` pads them.
    pub padded: Size,
}

impl Boards {
    /// The boards of a file, or of a dataset in the order that `export` writes them.
    pub fn open(puzzle: &'static dyn Puzzle, input: InputFile, only: Option<Split>) -> Result<Boards> {
        let Some(folder) = input.folder() else {
            let no_split =
                || format!("--only needs a dataset, or an export with that split: {} is neither", input.name());
            let others = input.exported_puzzles().into_iter().filter(|other| other.facts().name != puzzle.facts().name);
            let with_boards = |other| input.exported(other, only).map(|boards| Some((other, boards?))).transpose();
            let others = others.filter_map(with_boards).collect::<Result<_, _>>()?;
            let input = match only {
                Some(_) => input.exported(puzzle, only)?.ok_or_else(no_split)?,
                None => input,
            };
            return Ok(Boards { puzzle, origin: Origin::File(input.rereadable()?), others });
        };
        let dataset = Dataset::open(folder)?;
        dataset.expect_puzzle(puzzle)?;
        if dataset.count(only) == 0 {
            return Err(Error::new(folder, "it has no boards in that split"));
        }
        Ok(Boards { puzzle, origin: Origin::Dataset(Box::new(dataset), only), others: Vec::new() })
    }

    /// Whether a file has any row that is not for another puzzle of the same export.
    pub(crate) fn are_answered_in(&self, answers: &InputFile) -> Result<bool> {
        let index = self.index(&mut |_| Ok(()))?;
        let others = self.of_other_puzzles(&Lookup::by_id(&index.keys))?;
        Ok(answers.answers(self.puzzle, &index.sizes, None)?.any(|row| !others.claim(&row, answers.options())))
    }

    pub(super) fn of_other_puzzles(&self, own: &Lookup) -> Result<OtherPuzzles> {
        let mut others = OtherPuzzles { names: Vec::new(), ids: HashSet::new(), shared_ids: HashSet::new() };
        for (puzzle, input) in &self.others {
            others.names.push(puzzle.facts().name);
            let ids = input.boards(*puzzle)?.filter_map(|record| record.id).map(|id| hash_id(&id));
            let (shared, theirs): (Vec<_>, Vec<_>) = ids.partition(|&id| own.has(Some(id)));
            others.ids.extend(theirs);
            others.shared_ids.extend(shared);
        }
        Ok(others)
    }

    /// Reads them all. `watcher` hears why a record is invalid, which `check` may also find it.
    pub fn read(&self, check: Check, watcher: &dyn Watcher) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for read in self.entries(check)? {
            let (entry, warnings) = read?;
            warnings.iter().for_each(|warning| watcher.warn(warning));
            entries.push(entry);
        }
        if entries.iter().all(|entry| entry.example.is_none()) {
            return Err(self.none_usable(None));
        }
        Ok(entries)
    }

    pub(super) fn none_usable(&self, first_fault: Option<String>) -> Error {
        let name = if let Origin::File(input) = &self.origin { input.name() } else { "the input".into() };
        let cause = first_fault.map_or(String::new(), |cause| format!(": {cause}"));
        format!("{name}: it holds no usable {} board{cause}", self.puzzle.facts().title).into()
    }

    pub(super) fn index(&self, tell: Listener) -> Result<Index> {
        let (mut keys, mut sizes, mut first_fault) = (Vec::new(), BTreeSet::new(), None);
        let mut add = |id: Option<&str>, board: Option<&Grid>| {
            sizes.extend(board.map(|board| board.size));
            keys.push(Key::of_board(id, board));
            if keys.len() % BATCH == 0 { tell(Event::Read(keys.len() as u64)) } else { Ok(()) }
        };
        if let Origin::File(input) = &self.origin {
            for record in input.boards(self.puzzle)? {
                add(record.id.as_deref(), record.board.as_ref().ok())?;
                first_fault = first_fault.or(record.board.err().map(|cause| format!("line {}: {cause}", record.line)));
            }
        } else {
            for read in self.entries(&|_| Ok(()))? {
                let (entry, _) = read?;
                add(entry.id.as_deref(), entry.example.as_ref().map(|example| &example.board))?;
            }
        }
        let sizes: Vec<Size> = sizes.into_iter().collect();
        let covering = sizes.iter().copied().reduce(Size::covering).ok_or_else(|| self.none_usable(first_fault))?;
        let padded = if let Origin::Dataset(dataset, _) = &self.origin { dataset.covering_size() } else { covering };
        Ok(Index { keys, sizes, padded })
    }

    pub(super) fn entries<'a>(&'a self, check: Check<'a>) -> Result<ReadEntries<'a>> {
        Ok(match &self.origin {
            Origin::Dataset(dataset, only) => {
                let shards = dataset.entries(*only).map(|(number, _)| dataset.named_examples(number));
                let rows = shards.flat_map(|shard| -> Box<dyn Iterator<Item = _>> {
                    match shard {
                        Ok(rows) => Box::new(rows.map(Ok)),
                        Err(error) => Box::new([Err(error)].into_iter()),
                    }
                });
                Box::new(rows.zip(1..).map(move |(row, line): (_, usize)| {
                    let (source, example) = row?;
                    let place = format!("{}: line {line}", dataset.folder.display());
                    let fault = check(&example.board).err().map(|cause| format!("{place}: {cause}"));
                    let example = fault.is_none().then_some(example);
                    Ok((Entry { place, id: Some(source.id), example }, fault.into_iter().collect()))
                }))
            }
            Origin::File(input) => {
                let (mut records, name, puzzle) = (input.boards(self.puzzle)?, input.name(), self.puzzle);
                let batches = std::iter::from_fn(move || {
                    let batch: Vec<Record> = records.by_ref().take(BATCH).collect();
                    let entries = batch.into_par_iter().map(|record| Ok(examine(puzzle, record, &name, check)));
                    Some(entries.collect::<Vec<_>>()).filter(|entries| !entries.is_empty())
                });
                Box::new(batches.flatten())
            }
        })
    }
}

fn examine(puzzle: &dyn Puzzle, record: Record, name: &str, check: Check) -> (Entry, Vec<String>) {
    let example = record.board.and_then(|board| {
        check(&board)?;
        let mut example = Example::examine(puzzle, board).ok_or("the exact solver ran out of its budget")?;
        // Of several solutions, the file's own is the one to compare with.
        if let Some(Ok(label)) = record.label
            && puzzle.is_solution(&example.board, &label)
        {
            example.label = label;
        }
        Ok(example)
    });
    let place = format!("{name}: line {}", record.line);
    let causes = record.warning.iter().chain(example.as_ref().err());
    let warnings = causes.map(|cause| format!("{place}: {cause}")).collect();
    (Entry { place, id: record.id, example: example.ok() }, warnings)
}
