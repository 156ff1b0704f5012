//! The second pass: judging each answer, and counting a board once all its answers are in.
//!
//! A board is held only from its first answer to its last, so answers in board order take next to no memory.

use super::boards::{Index, ReadEntries};
use super::field::AnswerField;
use super::join::Join;
use super::judge::{Judge, Judged};
use super::misplaced::Misplaced;
use super::{BATCH, Boards, Entry, Event, Judgement, Listener, Scored};
use crate::Modes;
use crate::score::counts::{Counts, OpenCells};
use crate::score::mistakes::{Analysis, Diagnosis};
use crate::score::tally::Tally;
use gridsmith_data::{Error, Example, Result};
use gridsmith_puzzles::text::Coding;
use gridsmith_puzzles::{Grid, text};
use rayon::prelude::*;
use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

/// Unreadable answers beyond these are only counted.
const LISTED_FAULTS: usize = 10;
/// The default coding is refused if another would solve this many times as many answers.
const OTHER_CODING_LEAD: usize = 10;

/// A board that waits for its answers.
struct Waiting {
    entry: Entry,
    /// The rows that have come, each of which may hold several samples.
    rows: u32,
    judged: Vec<Judged>,
}

#[derive(Default)]
struct Reading {
    read: usize,
    solved: usize,
    unreadable: usize,
    invalid: usize,
    would_solve: BTreeMap<Coding, usize>,
}

pub(super) struct Marker<'a> {
    judge: Judge<'a>,
    join: &'a Join,
    /// The file of the answers.
    name: &'a str,
    unread_boards: ReadEntries<'a>,
    waiting: VecDeque<Waiting>,
    /// The place of the first board that waits.
    first: usize,
    misplaced: Misplaced,
    tally: Tally,
    counts: Reading,
}

impl<'a> Marker<'a> {
    pub fn new(
        boards: &'a Boards,
        index: &Index,
        join: &'a Join,
        field: &'a AnswerField<'a>,
        coding: Option<Coding>,
        name: &'a str,
    ) -> Result<Self> {
        Ok(Marker {
            judge: Judge { boards, field, coding, padded: index.padded },
            join,
            name,
            unread_boards: boards.entries(&|_| Ok(()))?,
            waiting: VecDeque::new(),
            first: 0,
            misplaced: Misplaced::default(),
            tally: Tally::new(boards.puzzle),
            counts: Reading::default(),
        })
    }

    /// Judges some answers, each given with the place of its board.
    pub fn mark(&mut self, batch: &[(text::Row, &Option<u32>)], tell: Listener) -> Result<()> {
        let places = batch.iter().filter_map(|(_, place)| place.map(|place| place as usize));
        self.read_boards(places.max().map_or(0, |last| last + 1), tell)?;
        let (judge, waiting, first) = (&self.judge, &self.waiting, self.first);
        let board_at = |place: &Option<u32>| Some(&waiting[(*place)? as usize - first].entry.example.as_ref()?.board);
        let judge_row = |(row, place): &(text::Row, &Option<u32>)| match board_at(place) {
            Some(board) => judge.judge_row(board, row),
            None => vec![Judged::default()],
        };
        let judged: Vec<Vec<Judged>> = batch.par_iter().map(judge_row).collect();

        for ((row, place), samples) in batch.iter().zip(judged) {
            if let Some(place) = place {
                samples.iter().try_for_each(|judged| self.count(judged, tell))?;
                let board = &mut self.waiting[*place as usize - first];
                board.rows += 1;
                board.judged.extend(samples);
            } else if let Some(cause) = row.fault() {
                self.counts.invalid += 1;
                tell(Event::Warning(format!("{}: line {}: {cause}", self.name, row.line())))?;
            }
        }
        self.retire(tell)
    }

    fn count(&mut self, judged: &Judged, tell: Listener) -> Result<()> {
        let counts = &mut self.counts;
        counts.read += usize::from(judged.grid.is_some());
        counts.solved += usize::from(judged.solved);
        counts.invalid += usize::from(judged.is_malformed);
        judged.would_solve.iter().for_each(|&coding| *counts.would_solve.entry(coding).or_default() += 1);
        let Some(cause) = &judged.fault else { return Ok(()) };
        counts.unreadable += 1;
        if counts.unreadable <= LISTED_FAULTS {
            tell(Event::Warning(format!("{}: {cause}", self.name)))?;
        }
        Ok(())
    }

    /// Reads on until the boards before `end` have been read.
    fn read_boards(&mut self, end: usize, tell: Listener) -> Result<()> {
        while self.first + self.waiting.len() < end {
            let changed = || Error::new(Path::new(self.name), "its boards changed while they were being read");
            let (entry, warnings) = self.unread_boards.next().ok_or_else(changed)??;
            warnings.into_iter().try_for_each(|warning| tell(Event::Warning(warning)))?;
            self.waiting.push_back(Waiting { entry, rows: 0, judged: Vec::new() });
            if self.waiting.len().is_multiple_of(BATCH) {
                self.retire(tell)?;
            }
        }
        Ok(())
    }

    /// Counts the boards at the front that have all their answers.
    fn retire(&mut self, tell: Listener) -> Result<()> {
        let samples = &self.join.samples[self.first..];
        let is_done = |&(board, &rows): &(&Waiting, &u32)| board.rows == rows;
        let count = self.waiting.iter().zip(samples).take_while(is_done).count();
        let mut done: Vec<Waiting> = self.waiting.drain(..count).collect();
        let diagnoses = self.diagnose(&done);
        self.first += count;

        let mut answered: Vec<(&Example, Option<&Grid>)> = Vec::new();
        for (Waiting { entry, judged, .. }, diagnoses) in done.iter_mut().zip(diagnoses) {
            let samples = judged.len();
            tell(Event::Board(entry.example.clone().map(Box::new)))?;
            if judged.is_empty() {
                judged.push(Judged::default());
            }
            for (judged, diagnosis) in judged.iter().zip(diagnoses) {
                self.tally.mistakes.add(&diagnosis);
                self.tell_row(entry, judged, diagnosis, tell)?;
            }
            let Some(example) = &entry.example else {
                self.counts.invalid += 1;
                continue;
            };
            let right = judged.iter().filter(|judged| judged.solved).count();
            if self.join.is_assumed {
                let failed = judged.iter().filter(|judged| !judged.solved);
                self.misplaced.note(&example.label, failed.filter_map(|judged| judged.grid.as_ref()));
            }
            let share = right as f64 / judged.len() as f64;
            let add_cells =
                |cells: OpenCells, judged: &Judged| cells.add(self.judge.boards.puzzle, example, judged.grid.as_ref());
            let cells = judged.iter().fold(OpenCells::default(), add_cells);
            let mut counts = Counts::of_board(Modes { network: share, checked: share }, cells);
            counts.by_samples.insert((samples, right), 1);
            self.tally.add_board(example, &[(None, counts)]);
            answered.extend(judged.iter().map(|judged| (example, judged.grid.as_ref())));
        }
        self.tally.add_answers(&answered);
        Ok(())
    }

    /// For each answer to each of the next boards. A board with none has a missing one.
    fn diagnose(&self, boards: &[Waiting]) -> Vec<Vec<Diagnosis>> {
        let (puzzle, first) = (self.judge.boards.puzzle, self.first);
        let diagnose = |(at, Waiting { entry, judged, .. }): (usize, &Waiting)| {
            let mut answers: Vec<Option<&Grid>> = judged.iter().map(|judged| judged.grid.as_ref()).collect();
            answers.resize(judged.len().max(1), None);
            match &entry.example {
                Some(example) => Diagnosis::each(puzzle, example, first + at, &answers),
                None => answers.iter().map(|_| Diagnosis::default()).collect(),
            }
        };
        boards.par_iter().enumerate().map(diagnose).collect()
    }

    fn tell_row(&self, entry: &Entry, judged: &Judged, diagnosis: Diagnosis, tell: Listener) -> Result<()> {
        let (puzzle, example, grid) = (self.judge.boards.puzzle, entry.example.as_ref(), judged.grid.as_ref());
        let analysis =
            example.map(|example| Analysis::new(puzzle, example, grid, diagnosis.mistake)).unwrap_or_default();
        let error = match (example, grid) {
            (None, _) => Some("the board is invalid".into()),
            (_, None) => Some(judged.fault.clone().unwrap_or("there is no answer".into())),
            _ => None,
        };
        let matches_label = example.is_some_and(|example| example.has_label() && grid == Some(&example.label));
        let (id, solved) = (entry.id.clone(), judged.solved);
        tell(Event::Judgement(Box::new(Judgement { id, solved, matches_label, error, analysis })))
    }

    pub fn finish(mut self, tell: Listener) -> Result<Scored> {
        self.read_boards(self.join.samples.len(), tell)?;
        self.retire(tell)?;
        let Marker { judge, join, name, misplaced, tally, counts, .. } = self;
        let (samples, score) = (tally.all().samples(), tally.into_score());
        if score.answers == 0 {
            return Err(judge.boards.none_usable(None));
        }
        let none_is_readable = counts.read == 0 && counts.unreadable > 0;
        if let Some(cause) = counts.better_coding().or_else(|| misplaced.refusal(counts.solved)) {
            return Err(Error::new(Path::new(name), cause));
        }
        let warnings = counts.warnings(score.answers, samples);
        Ok(Scored {
            answers: score.answers,
            score,
            answer_field: judge.field.name(),
            joined_by: join.by,
            id_field: None,
            coding: judge.coding.unwrap_or_default(),
            unreadable_answers: counts.unreadable,
            warnings,
            invalid_records: counts.invalid.max(usize::from(none_is_readable)),
        })
    }
}

impl Reading {
    fn warnings(&self, answers: usize, (fewest, most): (usize, usize)) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.unreadable > 0 {
            let unreadable = self.unreadable;
            warnings
                .push(format!("{unreadable} answers in all could not be read, of {answers}, and count as failures"));
        }
        if fewest != most {
            warnings.push(format!("boards have from {fewest} to {most} answers. Each board weighs the same"));
        }
        warnings
    }

    /// Why the default coding is refused, if it is.
    fn better_coding(&self) -> Option<String> {
        // Of codings that solve as many, the first is the strictest.
        let (other, &more) = self.would_solve.iter().rev().max_by_key(|&(_, count)| count)?;
        let (usual, solved) = (Coding::default(), self.solved);
        let cause = format!("with --coding {usual}, {solved} answers are right, and with --coding {other} {more} more");
        (solved + more > OTHER_CODING_LEAD * solved).then_some(cause + ": name the one that they are in")
    }
}
