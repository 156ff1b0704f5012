//! Scoring answers that were made elsewhere.
//!
//! Each file is read twice, and neither is held in memory. The first pass decides which field holds the answers, and
//! which board each is for. The second judges them.

mod boards;
mod entry;
mod field;
mod join;
mod judge;
mod marker;
mod misplaced;
mod naming;
mod submission;

use crate::Score;
use crate::score::mistakes::Analysis;
pub use boards::{Boards, Entry};
pub use entry::{AnswerFormat, Entries, Questions, named};
use field::AnswerField;
use gridsmith_data::{Example, InFile, InputFile, Result};
use gridsmith_puzzles::text::{Coding, PROBED_RECORDS, printable, settle_coding};
pub use join::JoinedBy;
use join::{Join, Lookup};
use marker::Marker;
use naming::Naming;
use serde::Serialize;
use std::path::Path;
pub use submission::{Entrant, Submission};

/// The answers that are judged at once, on all threads.
const BATCH: usize = 1024;

/// How one answer fared.
#[derive(Serialize)]
pub struct Judgement {
    pub id: Option<String>,
    pub solved: bool,
    pub matches_label: bool,
    /// Why there is no answer to check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(flatten)]
    pub analysis: Analysis,
}

/// A score, and how it came about.
#[derive(Serialize)]
pub struct Scored {
    #[serde(flatten)]
    pub score: Score,
    /// `None` if the answers stand under no name.
    pub answer_field: Option<String>,
    pub joined_by: JoinedBy,
    /// The field whose values named the boards, if they were joined by id.
    pub id_field: Option<String>,
    pub coding: Coding,
    /// The answers that were judged, of which a board has at least one, if only a missing one.
    pub answers: usize,
    /// Those of the missing answers that were there, but held no grid of their board's size.
    pub unreadable_answers: usize,
    /// What a reader of the figures must know.
    pub warnings: Vec<String>,
    /// Records of either file that are malformed. A reply without a grid is a failure and no such fault, unless all are.
    #[serde(skip)]
    pub invalid_records: usize,
}

impl Scored {
    /// What was scored, and how, for the user.
    pub fn method(&self) -> String {
        let quoted = |name: &String| format!("the field '{}'", printable(name));
        let what = self.answer_field.as_ref().map_or("the answers".into(), quoted);
        let by = self.id_field.as_ref().map_or(self.joined_by.to_string(), |name| format!("id, in {}", quoted(name)));
        format!("{what}, joined to the boards by {by}, in the coding {}", self.coding)
    }
}

/// What happens while answers are scored.
pub enum Event {
    Warning(String),
    /// In the first pass: this many records have been read.
    Read(u64),
    /// In the second: this many answers have been judged, of so many.
    Judged(u64, u64),
    /// In board order.
    Judgement(Box<Judgement>),
    /// The board that the next rows answer, unless it is invalid.
    Board(Option<Box<Example>>),
}

/// Hears of each event. An error ends the work.
pub type Listener<'a> = &'a mut dyn FnMut(Event) -> Result<()>;

pub fn score(boards: &Boards, answers: InputFile, tell: Listener) -> Result<Scored> {
    let (puzzle, name) = (boards.puzzle, answers.name());
    let coding = answers.options().coding;
    coding.unwrap_or_default().check(puzzle)?;
    let answers = answers.rereadable()?;
    let index = boards.index(tell)?;
    let by_id = Lookup::by_id(&index.keys);
    let others = boards.of_other_puzzles(&by_id)?;
    let read_answers = || {
        let rows = answers.answers(puzzle, &index.sizes, Some(index.keys.len()));
        rows.map(|rows| rows.filter(|row| !others.claim(row, answers.options())))
    };

    let mut options = answers.options().clone();
    settle_coding(puzzle, &read_answers()?.take(PROBED_RECORDS).collect::<Vec<_>>(), &mut options);
    let mut field = AnswerField::new(puzzle, &options);
    let mut naming = Naming::new(puzzle, &options, &by_id);
    for row in read_answers()? {
        others.check(&row, answers.options()).in_file(Path::new(&name))?;
        field.note(&row).in_file(Path::new(&name))?;
        naming.note(&row);
        if naming.rows().is_multiple_of(BATCH) {
            tell(Event::Read((index.keys.len() + naming.rows()) as u64))?;
        }
    }
    let mut warnings = field.settle().in_file(Path::new(&name))?;
    let (keys, id_field) = naming.settle().in_file(Path::new(&name))?;
    field.refuse_reference(id_field.as_deref()).in_file(Path::new(&name))?;
    let join = Join::new(&by_id, &keys, &options, &mut warnings).in_file(Path::new(&name))?;
    drop(keys);

    let mut marker = Marker::new(boards, &index, &join, &field, coding, &name)?;
    let mut rows = read_answers()?.zip(&join.boards);
    let mut judged = 0;
    while let batch @ [_, ..] = &rows.by_ref().take(BATCH).collect::<Vec<_>>()[..] {
        marker.mark(batch, tell)?;
        judged += batch.len() as u64;
        tell(Event::Judged(judged, join.boards.len() as u64))?;
    }
    let mut scored = marker.finish(tell)?;
    scored.id_field = id_field.filter(|_| join.by == JoinedBy::Id);
    scored.warnings.splice(..0, warnings);
    for warning in &scored.warnings {
        tell(Event::Warning(format!("{name}: {warning}")))?;
    }
    Ok(scored)
}
