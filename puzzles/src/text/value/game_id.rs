//! Simon Tatham's game IDs, bare, in web links and in save files.

use crate::Puzzle;
use crate::text::{Reading, excerpt};
use percent_encoding::percent_decode_str;

/// How a save file begins.
pub const SAVE_FILE: &str = "SAVEFILE:";

/// Whether the text begins as a game ID does, or is a link to one.
pub fn is_game_id(text: &str) -> bool {
    let (params, description) = text.split_once([':', '#', '%']).unwrap_or_default();
    let digits = params.bytes().take_while(u8::is_ascii_digit).count();
    let short = (1..=12).contains(&digits) && params.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (short && !description.contains("://")) || (text.contains(".html#") && !text.contains('?'))
}

pub fn read(puzzle: &dyn Puzzle, text: &str) -> Result<Reading, String> {
    let mut id = text;
    if let Some((page, fragment)) = text.split_once(".html#") {
        check_game(puzzle, page.rsplit('/').next().unwrap_or(page))?;
        id = fragment;
    }
    let id = percent_decode_str(id).decode_utf8_lossy();
    let Some((params, description)) = id.split_once(':') else {
        return Err(match id.contains('#') {
            true => "this is a random seed, which only its own generator can expand: use the game ID, which has a ':'"
                .into(),
            false => format!("{} is not a game ID", excerpt(&id)),
        });
    };
    let params = params.to_lowercase();
    let (first, rest) = leading_number(&params).ok_or("a game ID starts with its size")?;
    let (second, options) = rest.strip_prefix('x').and_then(leading_number).unwrap_or((first, rest));
    let facts = puzzle.facts();
    let reading = facts.notation.read_game_id([first, second], options, description);
    reading.map_err(|cause| format!("this is not the game ID of a plain {}: {cause}", facts.title))
}

fn leading_number(text: &str) -> Option<(usize, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse::<u32>().ok()? as usize, rest))
}

fn check_game(puzzle: &dyn Puzzle, game: &str) -> Result<(), String> {
    let facts = puzzle.facts();
    match game.replace(' ', "").eq_ignore_ascii_case(facts.notation.game()) {
        true => Ok(()),
        false => Err(format!("this is a game of {}, not {}", excerpt(game), facts.title)),
    }
}

/// Whether a line has a save file's form, `KEY     :length:value`.
pub fn is_save_line(line: &str) -> bool {
    line.as_bytes().get(8) == Some(&b':') && line.starts_with(|c: char| c.is_ascii_uppercase())
}

pub fn read_save_file(puzzle: &dyn Puzzle, lines: &[&str]) -> Result<Reading, String> {
    let value = |key: &str| {
        let line = lines.iter().find(|line| line.split(':').next().map(str::trim) == Some(key));
        line.and_then(|line| line.splitn(3, ':').nth(2)).ok_or(format!("the save file has no {key} line"))
    };
    check_game(puzzle, value("GAME")?)?;
    // PARAMS is the menu's setting, which differs from the game's own once an ID has been typed in.
    read(puzzle, &format!("{}:{}", value("CPARAMS").or(value("PARAMS"))?, value("DESC")?))
}
