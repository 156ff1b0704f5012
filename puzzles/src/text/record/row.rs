//! What passes between the reader's layers: a record's values under their names, before any is read as a grid.

use super::names::{ID, ID_WORDS, is_among};
use crate::text::{ReadOptions, excerpt};
use serde_json::{Map, Value};

const MOST_KEYS_LISTED: usize = 20;

/// One record of a file of boards or answers.
#[derive(Clone, Debug, Default)]
pub struct Row {
    pub(in crate::text) line: usize,
    /// A value that stands in it under no name.
    pub(in crate::text) unnamed: Option<Value>,
    /// Whether that value is a block of the file's lines.
    pub(in crate::text) is_block: bool,
    pub(in crate::text) fields: Map<String, Value>,
    pub(in crate::text) fault: Option<String>,
    pub(in crate::text) warnings: Vec<String>,
}

impl Row {
    /// A JSON object gives a row its fields. Any other value stands in it unnamed.
    pub fn new(line: usize, value: Value) -> Row {
        match value {
            Value::Object(fields) => Row { line, fields, ..Row::default() },
            other => Row { line, unnamed: Some(other), ..Row::default() },
        }
    }

    /// A part of a file that should be a record, but is not.
    pub fn faulty(line: usize, cause: impl Into<String>) -> Row {
        Row { line, fault: Some(cause.into()), ..Row::default() }
    }

    /// The line on which it starts, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    pub fn unnamed(&self) -> Option<&Value> {
        self.unnamed.as_ref()
    }

    pub fn fields(&self) -> &Map<String, Value> {
        &self.fields
    }

    /// The field of this name in any letter case, or else the one that these keys and indices, joined by dots, lead to.
    pub fn field(&self, path: &str) -> Option<&Value> {
        fn named<'a>(fields: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
            fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
        }
        if let Some(value) = named(&self.fields, path) {
            return Some(value);
        }
        let (first, rest) = path.split_once('.')?;
        rest.split('.').try_fold(named(&self.fields, first)?, |value, key| match value {
            Value::Object(fields) => named(fields, key),
            Value::Array(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        })
    }

    /// Its keys, for a message.
    pub fn keys(&self) -> String {
        let keys: Vec<String> = self.fields.keys().take(MOST_KEYS_LISTED).map(|key| excerpt(key)).collect();
        if keys.is_empty() { "none".into() } else { keys.join(", ") }
    }

    pub(super) fn first_of<'a>(&self, names: &[&'a str]) -> Option<(&'a str, &Value)> {
        names.iter().find_map(|&name| Some((name, self.field(name).filter(|value| !value.is_null())?)))
    }

    /// The id by which an answer names its board, and the name of its field.
    pub fn id<'a>(&self, options: &'a ReadOptions) -> Option<(&'a str, &Value)> {
        options.id_field.as_deref().and_then(|path| self.first_of(&[path])).or_else(|| self.first_of(&ID))
    }

    /// Whether a field's name ends in a word such as `id` or `index`.
    pub fn is_named_like_id(path: &str) -> bool {
        let last_word = path.rsplit(['_', '.', '-', ' ']).next().unwrap_or(path);
        path.ends_with("Id") || is_among(&ID_WORDS, last_word)
    }

    /// Its values with their paths. Objects are looked into, and lists are not.
    pub(super) fn leaves(&self) -> Vec<(String, &Value)> {
        fn gather<'a>(fields: &'a Map<String, Value>, start: &str, leaves: &mut Vec<(String, &'a Value)>) {
            for (key, value) in fields {
                match value {
                    Value::Object(inner) if !inner.is_empty() => gather(inner, &format!("{start}{key}."), leaves),
                    _ => leaves.push((format!("{start}{key}"), value)),
                }
            }
        }
        let mut leaves = Vec::new();
        gather(&self.fields, "", &mut leaves);
        leaves
    }

    /// Of those, its numbers and its texts of one line.
    pub fn words(&self) -> Vec<(String, String)> {
        let is_word = |value: &Value| value.is_number() || value.as_str().is_some_and(|text| !text.contains('\n'));
        self.leaves()
            .into_iter()
            .filter(|(_, value)| is_word(value))
            .map(|(path, value)| (path, text_of(value)))
            .collect()
    }
}

/// An id or a rating as text.
pub(super) fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
