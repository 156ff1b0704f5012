//! puzz.link and pzv.jp URLs, and pzprv3 files. The URL gives the width first; the file gives the rows first.

use super::Source;
use super::drawn::read_values;
use crate::text::{Cells, ReadOptions, excerpt};
use crate::{Grid, PUZZLES, Puzzle, Size};
use percent_encoding::percent_decode_str;

/// How a file of pzprjs begins.
pub const PZPR_FILE: &str = "pzprv3";

pub fn write_url(puzzle: &dyn Puzzle, board: &Grid) -> Result<String, String> {
    let notation = puzzle.facts().notation;
    let body = notation.write_url(board)?;
    let end = if body.ends_with(|c: char| c.is_ascii_alphanumeric()) { "" } else { "/" };
    let Size { rows, cols } = puzzle.area(board.size);
    Ok(format!("https://puzz.link/p?{}/{cols}/{rows}/{body}{end}", notation.genres()[0]))
}

pub fn is_url(text: &str) -> bool {
    // A scheme begins with a letter, where a game ID such as 4://2/ begins with its size.
    let scheme = text.split_once("://").and_then(|(before, _)| before.rsplit(|c: char| !c.is_alphanumeric()).next());
    scheme.is_some_and(|scheme| scheme.starts_with(char::is_alphabetic))
        || text
            .split_once('?')
            .is_some_and(|(page, data)| !page.is_empty() && data.contains('/') && data.starts_with(char::is_alphabetic))
}

pub fn read(puzzle: &dyn Puzzle, url: &str) -> Result<Grid, String> {
    let (_, query) = url.split_once('?').ok_or("the URL has no puzzle in it")?;
    let query = query.split('#').next().unwrap_or(query);
    // Other parameters may stand before the puzzle, and link trackers put theirs after it.
    let data = query
        .split('&')
        .find(|part| part.contains('/') || part.contains("%2F"))
        .ok_or("the URL has no puzzle in it")?;
    let data = percent_decode_str(data).decode_utf8_lossy();
    if data.starts_with("problem=") {
        return Err("kanpen.net URLs are not read: open it in puzz.link and copy that URL".into());
    }
    let mut parts = data.split('/').peekable();
    if data.starts_with(PZPR_FILE) {
        return read_file(puzzle, &parts.collect::<Vec<_>>());
    }
    check_genre(puzzle, parts.next().unwrap_or_default())?;
    if let Some(part) = parts.next_if(|part| !part.starts_with(|c: char| c.is_ascii_digit())) {
        return Err(format!("{} marks a variant with rules of its own, which are not supported", excerpt(part)));
    }
    let mut number =
        || parts.next().and_then(|part| part.parse().ok()).ok_or("the URL has no readable width and height");
    let size = Size { cols: number()?, rows: number()? };
    puzzle.facts().check_limit(size)?;
    puzzle.facts().notation.read_url(size, parts.collect::<Vec<_>>().join("/").trim_end_matches('/'))
}

fn check_genre(puzzle: &dyn Puzzle, genre: &str) -> Result<(), String> {
    let genre = genre.to_lowercase();
    let genre = genre.trim_end_matches("_edit").trim_end_matches("_play");
    match PUZZLES.iter().map(|other| other.facts()).find(|facts| facts.notation.genres().contains(&genre)) {
        Some(facts) if facts.name == puzzle.facts().name => Ok(()),
        Some(facts) => Err(format!("this is a {} board, not {}", facts.title, puzzle.facts().title)),
        None => Err(format!("this is a puzzle of the genre {}, not {}", excerpt(genre), puzzle.facts().title)),
    }
}

/// Reads the lines of a pzprv3 file. Any answer after the board is left unread.
pub fn read_file(puzzle: &dyn Puzzle, lines: &[&str]) -> Result<Grid, String> {
    check_genre(puzzle, lines.get(1).unwrap_or(&""))?;
    let numbers: Vec<usize> = lines.iter().skip(2).take(2).map_while(|line| line.parse().ok()).collect();
    let (&rows, &cols) = numbers.first().zip(numbers.last()).ok_or("the pzprv3 file has no size")?;
    let size = Size { rows, cols };
    puzzle.check_size(size)?;
    let grid: Vec<Vec<&str>> =
        lines.iter().skip(2 + numbers.len()).take(rows).map(|row| row.split_whitespace().collect()).collect();
    if grid.len() < rows || grid.iter().any(|row| row.len() != cols) {
        return Err(format!("the pzprv3 file does not hold the {size} cells that it states"));
    }
    let tokens =
        grid.concat().into_iter().map(|token| puzzle.facts().notation.pzpr_token(token)).collect::<Option<_>>();
    let tokens = tokens.ok_or(format!("pzprv3 files of {} are not read: use the board's URL", puzzle.facts().title))?;
    let source = Source { puzzle, options: &ReadOptions::default(), is_block: false };
    Ok(Grid { size, cells: read_values(source, &Cells { size, tokens }).map_err(|(_, cause)| cause)? })
}
