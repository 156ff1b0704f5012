//! What names the board of each answer in a file: an id under any name, the board itself, or its prompt.

use super::join::{Key, Lookup, hash, hash_id};
use gridsmith_puzzles::Puzzle;
use gridsmith_puzzles::text::{ReadOptions, Row, printable};
use std::collections::{BTreeMap, HashSet};
use std::num::NonZeroU64;

/// The hashes that some of the answers have, each with the answer's place.
type Column = Vec<(usize, NonZeroU64)>;

/// A field whose values are ids of boards, at least in some rows.
#[derive(Default)]
struct Candidate {
    ids: Column,
    has_text: bool,
}

impl Candidate {
    /// A step, a score or a sample's number may be a board's number by chance, but seldom runs through them all.
    fn is_credible(&self, path: &str, boards: usize) -> bool {
        let distinct = self.ids.iter().map(|(_, id)| id).collect::<HashSet<_>>().len();
        let never_repeats = distinct == self.ids.len() && distinct > 1;
        self.has_text || distinct == boards || (Row::is_named_like_id(path) && never_repeats)
    }
}

/// The first pass over the answers.
pub(super) struct Naming<'a> {
    puzzle: &'a dyn Puzzle,
    options: &'a ReadOptions,
    by_id: &'a Lookup<'a>,
    keys: Vec<Key>,
    /// The field of the ids in `keys`.
    id_field: Option<String>,
    others: BTreeMap<String, Candidate>,
    prompted: Column,
    first_keys: Option<String>,
}

impl<'a> Naming<'a> {
    pub fn new(puzzle: &'a dyn Puzzle, options: &'a ReadOptions, by_id: &'a Lookup) -> Self {
        let (keys, others, prompted) = Default::default();
        Naming { puzzle, options, by_id, keys, id_field: None, others, prompted, first_keys: None }
    }

    pub fn rows(&self) -> usize {
        self.keys.len()
    }

    pub fn note(&mut self, row: &Row) {
        let place = self.keys.len();
        let is_asked_for = |path: &str| self.options.id_field.as_deref().is_none_or(|asked| asked == path);
        let id = row.id(self.options).filter(|(path, _)| is_asked_for(path));
        let key = Key::of_answer(self.puzzle, row, id.map(|(_, id)| id), self.options);
        self.keys.push(key);
        self.first_keys.get_or_insert_with(|| row.keys());
        if self.id_field.is_none() {
            self.id_field = id.map(|(path, _)| path.into());
        }
        if key.board.is_none() && !self.by_id.has(key.id) {
            self.prompted.extend(row.prompted_board(self.puzzle).map(|board| (place, hash(board))));
        }
        if self.options.id_field.is_some() {
            return;
        }
        for (path, word) in row.words().into_iter().filter(|(path, _)| Some(path) != self.id_field.as_ref()) {
            let id = hash_id(&word);
            if self.by_id.has(Some(id)) {
                let candidate = self.others.entry(path).or_default();
                candidate.ids.push((place, id));
                candidate.has_text |= word.parse::<f64>().is_err();
            }
        }
    }

    /// The key of each answer, and the field that its id is from.
    pub fn settle(mut self) -> Result<(Vec<Key>, Option<String>), String> {
        if let (Some(path), None) = (&self.options.id_field, &self.id_field) {
            let keys = self.first_keys.unwrap_or("none".into());
            return Err(format!("no row has '{}' for --id-field. The first one's keys: {keys}", printable(path)));
        }
        let answers = self.keys.iter().filter(|key| !key.is_void).count();
        let named = self.keys.iter().filter(|key| self.by_id.has(key.id)).count();
        if named == answers {
            return Ok((self.keys, self.id_field));
        }
        if let Some((path, ids)) = self.best_other(named, answers)? {
            self.keys.iter_mut().for_each(|key| key.id = None);
            ids.into_iter().for_each(|(place, id)| self.keys[place].id = Some(id));
            self.id_field = Some(path);
        } else if self.prompted.len() == answers {
            self.prompted.into_iter().for_each(|(place, board)| self.keys[place].board = Some(board));
        }
        Ok((self.keys, self.id_field))
    }

    /// The field that names the most boards, if it names more than the `named` of the usual one.
    fn best_other(&self, named: usize, answers: usize) -> Result<Option<(String, Column)>, String> {
        let mut others: Vec<(&String, &Candidate)> = self.others.iter().collect();
        others.retain(|(_, other)| other.ids.len() > named && (other.has_text || other.ids.len() == answers));
        others.retain(|(path, other)| other.is_credible(path, self.by_id.boards()));
        let merit = |(path, other): &(&String, &Candidate)| (other.ids.len(), Row::is_named_like_id(path));
        let most = others.iter().map(merit).max();
        others.retain(|other| Some(merit(other)) == most);
        let Some(&(path, best)) = others.first() else { return Ok(None) };
        if let Some((rival, _)) = others.iter().find(|(_, other)| other.ids != best.ids) {
            let (path, rival) = (printable(path), printable(rival));
            return Err(format!("'{path}' and '{rival}' may each name the board: choose one with --id-field"));
        }
        Ok(Some((path.clone(), best.ids.clone())))
    }
}
