//! Which field of a file's rows holds the answer. It is decided for the whole file, so that a row without a model's
//! answer never falls back on the reference beside it.

use gridsmith_puzzles::Puzzle;
use gridsmith_puzzles::text::{REPLY_FIELDS, ReadOptions, Row, printable};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

/// Without any of [`REPLY_FIELDS`], these hold the answer. With one, they are the reference.
const SOLUTIONS: [&str; 2] = ["solution", "answer"];
/// Where `solve` puts a failed try, beside a null `solution`.
const ATTEMPT: &str = "attempt";

/// Two are enough, since one at most is the id.
const MOST_RIVALS: usize = 2;

pub(super) struct AnswerField<'a> {
    puzzle: &'a dyn Puzzle,
    options: &'a ReadOptions,
    /// Fields that may hold a reply under a name that is not known for that, each with the first line that has it.
    rivals: BTreeMap<String, usize>,
    /// The names that rows were seen to have, and the number of rows with fields that have any.
    found: BTreeSet<String>,
    rows_with_models: usize,
    rows_with_fields: usize,
    /// Refusals that stand unless the file turns out to have a model's field.
    unless_models: Option<String>,
    first_keys: Option<(usize, String)>,
    has_unnamed: bool,
}

fn present<'a>(row: &Row, names: &[&'a str]) -> Vec<&'a str> {
    names.iter().copied().filter(|name| row.field(name).is_some()).collect()
}

fn ask(line: usize, cause: &str, keys: &str) -> String {
    format!("line {line}: {cause}. Its keys: {keys}. Name the one to score with --answer-field")
}

impl<'a> AnswerField<'a> {
    pub fn new(puzzle: &'a dyn Puzzle, options: &'a ReadOptions) -> Self {
        AnswerField {
            puzzle,
            options,
            rivals: BTreeMap::new(),
            found: BTreeSet::new(),
            rows_with_models: 0,
            rows_with_fields: 0,
            unless_models: None,
            first_keys: None,
            has_unnamed: false,
        }
    }

    /// Takes note of a row, in the first pass.
    pub fn note(&mut self, row: &Row) -> Result<(), String> {
        self.has_unnamed |= row.unnamed().is_some_and(|value| !value.is_null());
        if row.fields().is_empty() || row.unnamed().is_some() {
            return Ok(());
        }
        self.rows_with_fields += 1;
        self.first_keys.get_or_insert_with(|| (row.line(), row.keys()));
        let models = match &self.options.answer_field {
            Some(path) => present(row, &[path]),
            None => present(row, &REPLY_FIELDS),
        };
        if let [first, second, ..] = models[..] {
            return Err(ask(row.line(), &format!("'{first}' and '{second}' may each be the answer"), &row.keys()));
        }
        self.rows_with_models += models.len();
        if self.rows_with_models == 0 && self.rivals.len() < MOST_RIVALS {
            for (path, _) in row.other_fields(self.puzzle, self.options) {
                self.rivals.entry(path).or_insert(row.line());
            }
        }
        let solutions = present(row, &SOLUTIONS);
        if solutions.len() > 1 && self.unless_models.is_none() {
            self.unless_models = Some(ask(row.line(), "'solution' and 'answer' may each be the answer", &row.keys()));
        }
        for name in models.into_iter().chain(solutions).chain(present(row, &[ATTEMPT])) {
            if !self.found.contains(name) {
                self.found.insert(name.into());
            }
        }
        Ok(())
    }

    /// Refuses a file whose answers cannot be told, once all its rows are noted. Returns any warnings.
    pub fn settle(&self) -> Result<Vec<String>, String> {
        if self.rows_with_models > 0 {
            let without = self.rows_with_fields - self.rows_with_models;
            let name = self.name().unwrap_or_default();
            let warning = format!("{without} rows have no '{}', and count as missing answers", printable(&name));
            return Ok((without > 0).then_some(warning).into_iter().collect());
        }
        match (&self.options.answer_field, &self.first_keys) {
            (Some(path), Some((line, keys))) => Err(ask(*line, &format!("no row has '{}'", printable(path)), keys)),
            (Some(path), None) => Err(format!("its answers have no fields, so none is '{}'", printable(path))),
            (None, Some((line, keys))) if self.found.is_empty() && !self.has_unnamed => {
                Err(ask(*line, "no field is known to hold the answer", keys))
            }
            (None, _) => self.unless_models.clone().map_or(Ok(Vec::new()), Err),
        }
    }

    fn names(&self) -> Vec<&str> {
        match &self.options.answer_field {
            Some(path) => vec![path],
            None if self.rows_with_models > 0 => REPLY_FIELDS.to_vec(),
            None => [&SOLUTIONS[..], &[ATTEMPT]].concat(),
        }
    }

    /// What is scored, for the user.
    pub fn name(&self) -> Option<String> {
        let mut names = self.names();
        names.retain(|&name| self.found.contains(name));
        if names.len() > 1 {
            names.retain(|&name| name != ATTEMPT);
        }
        (!names.is_empty()).then(|| names.join(" or "))
    }

    /// Refuses to score a field that has a reference's name, if any other but the `id_field` may hold the reply.
    pub fn refuse_reference(&self, id_field: Option<&str>) -> Result<(), String> {
        let rival = self.rivals.iter().find(|(path, _)| Some(path.as_str()) != id_field);
        match (self.name(), rival, &self.first_keys) {
            (Some(name), Some((path, &line)), Some((_, keys))) if self.rows_with_models == 0 => {
                let cause = format!("'{name}' may be the reference, and '{}' the reply", printable(path));
                Err(ask(line, &cause, keys))
            }
            _ => Ok(()),
        }
    }

    /// A row's answer. `None` if it is missing.
    pub fn answer<'r>(&self, row: &'r Row) -> Option<&'r Value> {
        let named = self.names().into_iter().filter_map(|name| row.field(name));
        row.unnamed().into_iter().chain(named).find(|value| !value.is_null())
    }
}
