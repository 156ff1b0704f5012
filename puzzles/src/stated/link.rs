//! The bodies of puzz.link's URLs. A puzzle's is a few of these pieces in a row.

use super::board::Board;
use super::margin::Margin;
use crate::Size;
use crate::text::{push_gap, two_digits, unexpected};
use std::str::Chars;

/// The letter for one cell with no number. Each later letter is one more.
const FIRST_GAP: u32 = 16;
const BORDERS_A_CHARACTER: usize = 5;

pub(crate) struct Link {
    /// The first is the one that gets written.
    pub names: &'static [&'static str],
    /// Fills in an empty board.
    pub read: fn(&mut Body, &mut Board) -> Result<(), String>,
    pub write: fn(&Board) -> String,
}

/// What is left to read of a body.
pub(crate) struct Body<'a>(pub Chars<'a>);

impl Body<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.as_str().trim_matches('/').is_empty()
    }

    /// The next character's value in base 36.
    pub fn digit(&mut self) -> Result<u32, String> {
        match self.0.next() {
            None | Some('/') => Err("the URL is truncated".into()),
            Some('.') => Err("it has a clue '?', which belongs to a variant".into()),
            Some(character) => character.to_digit(36).ok_or_else(|| unexpected(character)),
        }
    }

    /// So many places, each with a number or none. `number` reads one that does not begin with a letter for a gap,
    /// and says how many empty places follow it.
    pub fn places(
        &mut self,
        count: usize,
        number: impl Fn(&mut Body) -> Result<(u8, usize), String>,
    ) -> Result<Vec<Option<u8>>, String> {
        let mut places = Vec::new();
        while places.len() < count {
            if self.0.as_str().starts_with(|character| ('g'..='z').contains(&character)) {
                let gap = self.digit()? + 1 - FIRST_GAP;
                places.extend((0..gap).map(|_| None));
                if places.len() > count {
                    return Err("the URL describes more cells than its board has".into());
                }
            } else {
                let (number, gap) = number(self)?;
                places.push(Some(number));
                places.resize(count.min(places.len() + gap), None);
            }
        }
        Ok(places)
    }

    /// The same, where the numbers are hexadecimal.
    pub fn numbers(&mut self, count: usize) -> Result<Vec<Option<u8>>, String> {
        self.places(count, |body| match body.0.as_str().strip_prefix('-') {
            Some(rest) => {
                body.0 = rest.chars();
                Ok((two_digits(&mut body.0, 16)?, 0))
            }
            None => Ok((body.digit()? as u8, 0)),
        })
    }

    /// A number or none for each cell.
    pub fn cells(&mut self, board: &mut Board, blank: u8) -> Result<(), String> {
        let numbers = self.numbers(board.size.cells())?;
        if numbers.contains(&Some(blank)) {
            return Err(format!("no clue of this puzzle is {blank}"));
        }
        board.values = numbers.into_iter().map(|number| number.unwrap_or(blank)).collect();
        Ok(())
    }

    pub fn margins(&mut self, board: &mut Board, margin: Margin) -> Result<(), String> {
        let lines = margin_places(board.size, margin);
        for (&line, number) in lines.iter().zip(self.numbers(lines.len())?) {
            if let Some(number) = number.filter(|&number| number > 0 || margin != Margin::Lists) {
                board.margins[line].insert(0, number);
            }
        }
        Ok(())
    }

    pub fn borders(&mut self, board: &mut Board) -> Result<(), String> {
        for (side, cells) in inner_edges(board.size).into_iter().enumerate() {
            for group in cells.chunks(BORDERS_A_CHARACTER) {
                let bits = self.digit()?;
                if bits >> BORDERS_A_CHARACTER > 0 {
                    return Err("its borders must be written in 0 to 9 and a to v".into());
                }
                for (&cell, place) in group.iter().zip((0..BORDERS_A_CHARACTER).rev()) {
                    board.edges[cell][side] = (bits >> place & 1) as u8;
                }
            }
        }
        Ok(())
    }
}

/// The cells that have a neighbour on their right, and those that have one below.
fn inner_edges(size: Size) -> [Vec<usize>; 2] {
    [(0, 1), (1, 0)].map(|step| (0..size.cells()).filter(|&cell| size.step(cell, step).is_some()).collect())
}

/// The line of each place in a margin, in a URL's order. That has the nearest place of a line first.
pub(crate) fn margin_places(size: Size, margin: Margin) -> Vec<usize> {
    let (frame, lines) = (margin.around(size), size.rows + size.cols);
    let sides = [size.rows..lines, lines + size.rows..2 * lines, 0..size.rows, lines..lines + size.rows];
    let present = sides.into_iter().flatten().filter(|&line| line < margin.sights(size));
    present.flat_map(|line| frame.margin_cells(line).map(move |_| line)).collect()
}

pub(crate) fn digit(value: usize) -> char {
    char::from_digit(value as u32, 36).expect("it is below 36")
}

/// Writes each number with `write`, and the gaps between them.
pub(crate) fn places(numbers: impl IntoIterator<Item = Option<u8>>, write: impl Fn(u8) -> String) -> String {
    let (mut body, mut gap) = (String::new(), 0);
    for number in numbers {
        match number {
            Some(number) => {
                push_gap(&mut body, std::mem::take(&mut gap));
                body += &write(number);
            }
            None => gap += 1,
        }
    }
    push_gap(&mut body, gap);
    body
}

pub(crate) fn numbers(numbers: impl IntoIterator<Item = Option<u8>>) -> String {
    places(numbers, |number| if number < 16 { format!("{number:x}") } else { format!("-{number:x}") })
}

pub(crate) fn cells(board: &Board, blank: u8) -> String {
    numbers(board.values.iter().map(|&value| (value != blank).then_some(value)))
}

pub(crate) fn margins(board: &Board, margin: Margin) -> String {
    let mut lists = board.margins.clone();
    numbers(margin_places(board.size, margin).into_iter().map(|line| lists[line].pop()))
}

pub(crate) fn borders(board: &Board) -> String {
    let mut body = String::new();
    for (side, cells) in inner_edges(board.size).into_iter().enumerate() {
        for group in cells.chunks(BORDERS_A_CHARACTER) {
            let bits = group.iter().zip((0..BORDERS_A_CHARACTER).rev());
            body.push(digit(bits.map(|(&cell, place)| usize::from(board.edges[cell][side]) << place).sum()));
        }
    }
    body
}
