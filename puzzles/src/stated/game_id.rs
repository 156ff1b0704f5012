//! The descriptions in Simon Tatham's game IDs.

use super::board::Board;
use crate::text::{excerpt, unexpected};

/// The letter z stands for so many empty places, and for nothing after them.
const LONGEST_GAP: usize = 25;

pub(crate) struct Game {
    pub name: &'static str,
    /// What may follow the size, apart from a difficulty, in a game with the same rules.
    pub options: &'static [&'static str],
    /// Fills in an empty board.
    pub read: fn(&str, &mut Board) -> Result<(), String>,
}

impl Game {
    pub(super) fn allows(&self, options: &str) -> bool {
        let is_difficulty = |rest: &str| matches!(rest.as_bytes(), [] | [b'd', b'a'..=b'z']);
        self.options.iter().any(|plain| options.strip_prefix(plain).is_some_and(is_difficulty))
    }
}

pub(crate) fn number(text: &str) -> Result<u8, String> {
    text.parse().map_err(|_| format!("{} is not a number", excerpt(text)))
}

/// The items, if there are just so many.
pub(crate) fn exactly<T>(count: usize, items: Vec<T>) -> Result<Vec<T>, String> {
    if items.len() == count { Ok(items) } else { Err(format!("it describes {} places, not {count}", items.len())) }
}

/// So many places, where each character is a gap and then a thing. `gap` gives its length. The last thing lies past
/// the end.
pub(crate) fn things(
    text: &str,
    count: usize,
    gap: impl Fn(char) -> Option<usize>,
) -> Result<Vec<Option<char>>, String> {
    let mut places = Vec::new();
    for character in text.chars() {
        let is_longest = character.eq_ignore_ascii_case(&'z');
        let length = gap(character).ok_or_else(|| unexpected(character))?;
        places.resize(places.len() + if is_longest { LONGEST_GAP } else { length }, None);
        places.extend((!is_longest).then_some(Some(character)));
    }
    places.pop();
    exactly(count, places)
}

/// The gap of most games: `_` is none, and `a` is 1.
pub(crate) fn usual_gap(character: char) -> Option<usize> {
    if character == '_' {
        Some(0)
    } else {
        character.is_ascii_lowercase().then(|| usize::from(character as u8 - b'a') + 1)
    }
}

/// Numbers that are parted by `_`, among letters for gaps.
pub(crate) fn digits(text: &str, board: &mut Board) -> Result<(), String> {
    let mut values = Vec::new();
    for piece in text.split_inclusive(|character: char| !character.is_ascii_digit()) {
        let (digits, end) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
        values.extend((!digits.is_empty()).then(|| number(digits)).transpose()?);
        if let Some(end) = end.chars().next() {
            values.resize(values.len() + usual_gap(end).ok_or_else(|| unexpected(end))?, 0);
        }
    }
    board.values = exactly(board.size.cells(), values)?;
    Ok(())
}
