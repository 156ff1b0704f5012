//! The sets of boards that an exam scores.

use super::lineage::Lineage;
use crate::Exam;
use crate::answers::Boards;
use gridsmith_data::{
    Dataset, Example, InFile, InputFile, Origin, Request, Result, Rows, Split, Watcher, fresh_boards, memory,
};
use gridsmith_puzzles::{Answerer, BoardKind, Grid, Puzzle, Size, Sizes};
use std::collections::hash_map::Entry;
use std::path::Path;

/// The most boards of a test split that are scored.
const TEST_BOARDS: u64 = 100_000;
/// The bounds of the default sample of train and of val.
const FEWEST_SAMPLED: u64 = 200;
const MOST_SAMPLED: u64 = 2000;
/// The copies of a board, its label and its answers that an exam holds.
const GRIDS_A_BOARD: u64 = 16;

pub(super) struct Set {
    pub name: &'static str,
    pub examples: Vec<Example>,
    /// For the boards of a user's file, where each stands in it.
    pub places: Vec<String>,
    pub ids: Vec<Option<String>>,
    /// Of a stored dataset that the user names.
    pub origin: Option<Origin>,
    pub warnings: Vec<String>,
}

impl Set {
    pub fn new(name: &'static str, examples: Vec<Example>) -> Set {
        Set { name, examples, places: Vec::new(), ids: Vec::new(), origin: None, warnings: Vec::new() }
    }
}

pub(super) struct Sets {
    /// None is empty.
    pub all: Vec<Set>,
    /// Records of the user's file that are not boards.
    pub invalid_records: usize,
    pub fresh_is_like_train: bool,
    pub fresh_kind: String,
}

impl Exam {
    /// The sizes of all the boards that it would show to a model that was trained on generated boards of these
    /// settings, but for those of `--data`. Refuses what it can before there is a model.
    pub fn sizes(&self, puzzle: &'static dyn Puzzle, trained: &Request) -> Result<Vec<Size>> {
        let fresh = Fresh::new(self, puzzle, trained.clone(), &[])?;
        let mut sizes = if fresh.count > 0 { fresh.sizes(puzzle)? } else { Vec::new() };
        if let Some(file) = &self.boards {
            let input = InputFile::from_argument(file, &self.read)?;
            let entries = Boards::open(puzzle, input, self.only)?.read(&|_| Ok(()), &drop::<String>)?;
            sizes.extend(entries.into_iter().filter_map(|entry| Some(entry.example?.board.size)));
        }
        Ok(sizes)
    }

    /// They are made once for all the runs that sit it.
    fn fresh_boards(
        &self,
        puzzle: &'static dyn Puzzle,
        request: Request,
        excluded: &[Dataset],
    ) -> Result<Vec<Example>> {
        let identities: Vec<String> = excluded.iter().map(Dataset::identity).collect();
        let key = format!("{} {request:?} {identities:?}", puzzle.facts().name);
        Ok(match self.fresh_cache.lock().expect("no thread panics").entry(key) {
            Entry::Occupied(made) => made.get().clone(),
            Entry::Vacant(place) => place.insert(fresh_boards(puzzle, request, excluded)?).clone(),
        })
    }
}

impl Sets {
    /// Whatever may be refused is read before the fresh boards are made. `affordable` cuts their number.
    pub fn gather(
        exam: &Exam,
        puzzle: &'static dyn Puzzle,
        lineage: &Lineage,
        answerer: &dyn Answerer,
        affordable: impl Fn(&[Example]) -> Option<usize>,
        watcher: &dyn Watcher,
    ) -> Result<Sets> {
        let trained = lineage.own();
        let fresh = Fresh::new(exam, puzzle, trained.stored_settings(puzzle), &trained.sizes)?;
        if fresh.count > 0 {
            let sizes = fresh.sizes(puzzle)?;
            sizes.iter().try_for_each(|&size| answerer.check(&Grid::filled(size, 0)))?;
            let cells = sizes.iter().map(|size| size.cells()).sum::<usize>() / sizes.len();
            let bytes = fresh.count * GRIDS_A_BOARD * cells as u64;
            memory::check(bytes, &format!("scoring {} such boards", fresh.count), "--fresh")?;
        }

        let mut all = Vec::new();
        if let Some(dataset) = lineage.own_dataset() {
            let sample = exam.sample.unwrap_or(fresh.count.clamp(FEWEST_SAMPLED, MOST_SAMPLED));
            all.push(Set::new("train", lineage.training_sample(dataset, sample)?));
            all.push(Set::new("val", Rows::new(dataset, Split::Val, None).sample(sample)?));
        }
        let (mut named, mut invalid_records) = (Vec::new(), 0);
        if let Some(folder) = &exam.data {
            named.push(test_set(puzzle, folder, answerer)?);
        }
        if let Some(file) = &exam.boards {
            let input = InputFile::from_argument(file, &exam.read)?;
            let mut set = Set { origin: input.origin()?, ..Set::new("boards", Vec::new()) };
            let entries = Boards::open(puzzle, input, exam.only)?.read(&|board| answerer.check(board), watcher)?;
            invalid_records = entries.iter().filter(|entry| entry.example.is_none()).count();
            for entry in entries.into_iter().filter(|entry| entry.example.is_some()) {
                set.examples.extend(entry.example);
                set.places.push(entry.place);
                set.ids.push(entry.id);
            }
            named.push(set);
        }
        if fresh.count > 0 {
            watcher.note(format!("Making {} fresh boards", fresh.count));
            let mut set = fresh.make(puzzle, lineage, exam)?;
            if let Some(count) = exam.fresh.is_none().then(|| affordable(&set.examples)).flatten() {
                watcher
                    .note(format!("This model needs many loops, so only {count} are scored. --fresh asks for more."));
                set.examples.truncate(count);
                if exam.sample.is_none() {
                    all.iter_mut().for_each(|set| set.examples.truncate(count));
                }
            }
            if set.examples.is_empty() {
                set.warnings.iter().for_each(|warning| watcher.warn(warning));
            }
            all.push(set);
        }
        all.extend(named);
        all.retain(|set| !set.examples.is_empty());
        let fresh_is_like_train =
            trained.settings.imported.is_none() && fresh.parts[0].style == trained.stored_settings(puzzle).style;
        Ok(Sets { all, invalid_records, fresh_is_like_train, fresh_kind: fresh.kind(puzzle) })
    }
}

fn test_set(puzzle: &dyn Puzzle, folder: &Path, answerer: &dyn Answerer) -> Result<Set> {
    let dataset = Dataset::open(folder)?;
    dataset.expect_puzzle(puzzle)?;
    let examples = Rows::new(&dataset, Split::Test, None).sample(TEST_BOARDS)?;
    examples.first().ok_or("it has no test boards").in_file(folder)?;
    examples.iter().try_for_each(|example| answerer.check(&example.board)).in_file(folder)?;
    Ok(Set { origin: Some(dataset.contents.origin()), ..Set::new("test", examples) })
}

/// The fresh boards to make: the dataset's kind, with the flags applied.
struct Fresh {
    count: u64,
    /// An import has no setting for its sizes, so each of them is made apart. Any other dataset has one part.
    parts: Vec<Request>,
}

impl Fresh {
    fn new(exam: &Exam, puzzle: &'static dyn Puzzle, mut settings: Request, trained_sizes: &[Size]) -> Result<Fresh> {
        (settings.seed, settings.imported) = (exam.seed, None);
        let style = &mut settings.style;
        if exam.size.is_some() && exam.size != style.size {
            puzzle.forget_size(style);
        }
        if exam.difficulty.is_some() && exam.difficulty != style.difficulty {
            (style.difficulty, style.effort, style.climb) = (exam.difficulty, None, 0);
        }
        if exam.effort.is_some() {
            (style.difficulty, style.effort, style.climb) = (exam.difficulty, exam.effort, 0);
        }
        let is_searched = style.is_searched();
        let sizes = match exam.size.or(style.size) {
            None if !trained_sizes.is_empty() => {
                trained_sizes.iter().map(|&size| Some(Sizes::One(puzzle.area(size)))).collect()
            }
            sizes => vec![sizes],
        };
        let mut fresh = Fresh { count: 0, parts: Vec::new() };
        for size in sizes {
            let mut part = settings.clone();
            part.style.size = size;
            part.style = part.style.resolved(puzzle)?;
            fresh.parts.push(part);
        }
        fresh.count = exam.fresh.unwrap_or(match fresh.sizes(puzzle)?.into_iter().map(Size::cells).max() {
            Some(..=64) if !is_searched => 10_000,
            Some(..=400) if !is_searched => 1000,
            _ => 200,
        });
        Ok(fresh)
    }

    fn sizes(&self, puzzle: &dyn Puzzle) -> Result<Vec<Size>> {
        let sizes = self.parts.iter().map(|part| part.style.sizes(puzzle)).collect::<Result<Vec<_>, _>>()?;
        Ok(sizes.concat())
    }

    /// Such as "7x7 Light Up of any grade (placement natural, walls 20%)".
    fn kind(&self, puzzle: &dyn Puzzle) -> String {
        let sizes: Vec<String> =
            self.parts.iter().flat_map(|part| part.style.size).map(|size| size.to_string()).collect();
        let style = &self.parts[0].style;
        let grade = match (style.boards, style.difficulty) {
            (BoardKind::Unique, Some(grades)) => format!("graded {grades}"),
            (BoardKind::Unique, None) => "of any grade".into(),
            _ => "that need not have one solution".into(),
        };
        let mut details: Vec<String> = style.effort.iter().map(|effort| format!("effort {effort}")).collect();
        details.extend(style.own.pairs().map(|(name, value)| format!("{name} {value}")));
        let details = if details.is_empty() { String::new() } else { format!(" ({})", details.join(", ")) };
        format!("{} {} {grade}{details}", sizes.join(", "), puzzle.facts().title)
    }

    /// Boards from the test share, which no training board is in. Where that does not hold, the datasets are excluded.
    fn make(&self, puzzle: &'static dyn Puzzle, lineage: &Lineage, exam: &Exam) -> Result<Set> {
        let mut warnings = Vec::new();
        let test_share = self.parts[0].split.share(Split::Test);
        let excluded = lineage.to_exclude(test_share, &mut warnings)?;
        let parts = self.parts.len() as u64;
        let mut numbered = Vec::new();
        for (part, turn) in self.parts.iter().zip(0..self.count) {
            let mut request = part.clone();
            request.count = (self.count - turn).div_ceil(parts);
            request.only = (test_share > 0.0).then_some(Split::Test);
            numbered.extend(exam.fresh_boards(puzzle, request, &excluded)?.into_iter().enumerate());
        }
        // The sizes take turns, so that the first few boards have them all.
        numbered.sort_by_key(|&(number, _)| number);
        if (numbered.len() as u64) < self.count {
            let found = numbered.len();
            warnings
                .push(format!("fresh boards ran out: only {found} of {} were found, and those are scored", self.count));
        }
        Ok(Set { warnings, ..Set::new("fresh", numbered.into_iter().map(|(_, example)| example).collect()) })
    }
}
