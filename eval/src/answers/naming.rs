//! What names the board of each answer in a file: an id under any name, the board itself, or its prompt.

use super::join::{Key, Lookup, hash, hash_id, insists_on_order};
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
    /// Those of fields that are named like an id, and that neither name a board nor number the rows from 0 or 1.
    strangers: BTreeMap<String, Column>,
    prompted: Column,
    first_keys: Option<String>,
}

impl<'a> Naming<'a> {
    pub fn new(puzzle: &'a dyn Puzzle, options: &'a ReadOptions, by_id: &'a Lookup) -> Self {
        let (keys, others, strangers, prompted) = Default::default();
        Naming { puzzle, options, by_id, keys, id_field: None, others, strangers, prompted, first_keys: None }
    }

    pub fn rows(&self) -> usize {
        self.keys.len()
    }

    pub fn note(&mut self, row: &Row) {
        let place = self.keys.len();
        if insists_on_order(self.options) {
            return self.keys.push(Key::of_answer(row, None, None));
        }
        let is_asked_for = |path: &str| self.options.id_field.as_deref().is_none_or(|asked| asked == path);
        let id = row.id(self.options).filter(|(path, _)| is_asked_for(path));
        let key = Key::of_answer(row, id.map(|(_, id)| id), row.named_board(self.puzzle, self.options));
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
            } else if Row::is_named_like_id(&path)
                && !word.parse().is_ok_and(|number| [place, place + 1].contains(&number))
            {
                self.strangers.entry(path).or_default().push((place, id));
            }
        }
    }

    /// The key of each answer, and the field that its id is from.
    pub fn settle(mut self) -> Result<(Vec<Key>, Option<String>), String> {
        if insists_on_order(self.options) {
            return Ok((self.keys, None));
        }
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
        } else if self.keys.iter().all(|key| key.id.is_none() && key.board.is_none()) {
            // One id for all, such as a model's, says nothing of their order.
            let own_ids = self.strangers.into_values().find(|ids| ids.iter().any(|&(_, id)| id != ids[0].1));
            own_ids.into_iter().flatten().for_each(|(place, id)| self.keys[place].id = Some(id));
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
