//! The second pass: judging each answer, and counting a board once all its answers are in.
//!
//! A board is held only from its first answer to its last, so answers in board order take next to no memory.

use super::boards::{Entries, Index};
use super::field::AnswerField;
use super::join::Join;
use super::judge::{Judge, Judged};
use super::misplaced::Misplaced;
use super::{BATCH, Boards, Coding, Entry, Event, JoinedBy, Listener, Row, Scored};
use crate::mistakes::Diagnosis;
use crate::statistics::pass_at;
use crate::tally::Tally;
use crate::{Analysis, Mistakes, Modes, Result};
use gridsmith_data::{Example, Failure};
use gridsmith_puzzles::{Grid, text};
use rayon::prelude::*;
use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

/// Unreadable answers beyond these are only counted.
const LISTED_FAULTS: usize = 10;
const LARGEST_K: usize = 1024;
/// Another coding is named if it would solve this many times as many answers.
const OTHER_CODING_LEAD: usize = 10;

/// A board that waits for its answers.
struct Waiting {
    entry: Entry,
    /// The rows that have come, each of which may hold several samples.
    rows: u32,
    judged: Vec<Judged>,
}

#[derive(Default)]
struct Counts {
    answers: usize,
    read: usize,
    solved: usize,
    /// Those that were read, and are a solution or the label of their board.
    like_reference: usize,
    unreadable: usize,
    invalid: usize,
    would_solve: BTreeMap<Coding, usize>,
    /// The boards, by their number of answers and of right ones.
    by_samples: BTreeMap<(usize, usize), usize>,
}

pub(super) struct Marker<'a> {
    judge: Judge<'a>,
    join: &'a Join,
    /// The file of the answers.
    name: &'a str,
    unread_boards: Entries<'a>,
    waiting: VecDeque<Waiting>,
    /// The place of the first board that waits.
    first: usize,
    misplaced: Misplaced,
    tally: Tally,
    mistakes: Mistakes,
    counts: Counts,
}

impl<'a> Marker<'a> {
    pub fn new(
        boards: &'a Boards,
        index: &Index,
        join: &'a Join,
        field: &'a AnswerField,
        coding: Coding,
        name: &'a str,
    ) -> Result<Self, Failure> {
        Ok(Marker {
            judge: Judge { boards, field, coding, padded: index.padded },
            join,
            name,
            unread_boards: boards.entries(&|_| Ok(()))?,
            waiting: VecDeque::new(),
            first: 0,
            misplaced: Misplaced::default(),
            tally: Tally::new(boards.puzzle),
            mistakes: Mistakes::default(),
            counts: Counts::default(),
        })
    }

    /// Judges some answers, each given with the place of its board.
    pub fn mark(&mut self, batch: &[(text::Row, &Option<u32>)], tell: Listener) -> Result<(), Failure> {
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

    fn count(&mut self, judged: &Judged, tell: Listener) -> Result<(), Failure> {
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
    fn read_boards(&mut self, end: usize, tell: Listener) -> Result<(), Failure> {
        while self.first + self.waiting.len() < end {
            let changed = || Failure::new(Path::new(self.name), "its boards changed while they were being read");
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
    fn retire(&mut self, tell: Listener) -> Result<(), Failure> {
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
                self.mistakes.add(&diagnosis);
                self.tell_row(entry, judged, diagnosis, tell)?;
            }
            let Some(example) = &entry.example else {
                self.counts.invalid += 1;
                continue;
            };
            let right = judged.iter().filter(|judged| judged.solved).count();
            let is_like_reference = |judged: &&Judged| judged.solved || judged.grid.as_ref() == Some(&example.label);
            self.counts.like_reference += judged.iter().filter(is_like_reference).count();
            if self.join.by == JoinedBy::Order {
                let failed = judged.iter().filter(|judged| !judged.solved);
                self.misplaced.note(&example.label, failed.filter_map(|judged| judged.grid.as_ref()));
            }
            let share = right as f64 / judged.len() as f64;
            self.tally.add_board(example, Modes { network: share, checked: share });
            *self.counts.by_samples.entry((samples, right)).or_default() += 1;
            answered.extend(judged.iter().map(|judged| (example, judged.grid.as_ref())));
        }
        self.counts.answers += answered.len();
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

    fn tell_row(&self, entry: &Entry, judged: &Judged, diagnosis: Diagnosis, tell: Listener) -> Result<(), Failure> {
        let (puzzle, example, grid) = (self.judge.boards.puzzle, entry.example.as_ref(), judged.grid.as_ref());
        let analysis =
            example.map(|example| Analysis::new(puzzle, example, grid, diagnosis.mistake)).unwrap_or_default();
        let error = match (example, grid) {
            (None, _) => Some("the board is invalid".into()),
            (_, None) => Some(judged.fault.clone().unwrap_or("there is no answer".into())),
            _ => None,
        };
        let matches_label = example.is_some_and(|example| example.has_label() && grid == Some(&example.label));
        let violations = analysis.violations.clone();
        tell(Event::Analysis(Box::new(analysis)))?;
        tell(Event::Row(Row { id: entry.id.clone(), solved: judged.solved, matches_label, violations, error }))
    }

    /// Also says whether every answer that was read repeats the reference.
    pub fn finish(mut self, tell: Listener) -> Result<(Scored, bool), Failure> {
        self.read_boards(self.join.samples.len(), tell)?;
        self.retire(tell)?;
        let Marker { judge, join, misplaced, tally, mistakes, counts, .. } = self;
        if counts.answers == 0 {
            return Err(judge.boards.none_usable(None));
        }
        let none_is_readable = counts.read == 0 && counts.unreadable > 0;
        let mut warnings = counts.warnings(judge.coding);
        warnings.extend(misplaced.warning(counts.solved));
        let scored = Scored {
            score: tally.into_score(),
            mistakes,
            answer_field: judge.field.name(),
            joined_by: join.by,
            id_field: None,
            coding: judge.coding,
            answers: counts.answers,
            unreadable_answers: counts.unreadable,
            pass_at: counts.pass_at(),
            warnings,
            invalid_records: counts.invalid.max(usize::from(none_is_readable)),
        };
        Ok((scored, counts.read > 0 && counts.like_reference == counts.read))
    }
}

impl Counts {
    /// The fewest and the most answers of a board that has any.
    fn samples(&self) -> (usize, usize) {
        let mut samples = self.by_samples.keys().map(|&(samples, _)| samples).filter(|&samples| samples > 0);
        let fewest = samples.next().unwrap_or(0);
        (fewest, samples.next_back().unwrap_or(fewest))
    }

    /// Only a k that every answered board has the samples for is unbiased. A board with no answer fails at every k.
    fn pass_at(&self) -> BTreeMap<usize, f64> {
        let (fewest, most) = self.samples();
        let boards: usize = self.by_samples.values().sum();
        let mean = |k: usize| {
            let answered = self.by_samples.iter().filter(|((samples, _), _)| *samples > 0);
            let sum: f64 = answered.map(|(&(samples, right), &count)| count as f64 * pass_at(k, samples, right)).sum();
            (k, sum / boards as f64)
        };
        if most > 1 { (1..=fewest.min(LARGEST_K)).map(mean).collect() } else { BTreeMap::new() }
    }

    fn warnings(&self, chosen: Coding) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.unreadable > 0 {
            let (unreadable, answers) = (self.unreadable, self.answers);
            warnings
                .push(format!("{unreadable} answers in all could not be read, of {answers}, and count as failures"));
        }
        let (fewest, most) = self.samples();
        if fewest != most {
            warnings.push(format!("boards have from {fewest} to {most} answers. Each board weighs the same"));
        }
        // Of codings that solve as many, the first is the strictest.
        let best_other = self.would_solve.iter().rev().max_by_key(|&(_, count)| count);
        if let Some((other, count)) = best_other.filter(|&(_, &count)| count > OTHER_CODING_LEAD * self.solved) {
            let solved = self.solved;
            warnings.push(format!(
                "read as {chosen}, {solved} answers are right, and with --coding {other} {count} more would be"
            ));
        }
        warnings
    }
}
