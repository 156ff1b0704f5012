//! The lines above a board that give its size, a count or its number.

use super::Format;
use super::tokens::{self, DELIMITERS, Symbols, heading_numbers};
use crate::Size;

/// The numbers of each line above the rows that gives a size, a count or the board's number.
pub(super) fn headings(lines: &[&str], symbols: Symbols, format: Format) -> Result<Vec<Vec<usize>>, String> {
    let mut headings = Vec::new();
    let Some(&last) = lines.last().filter(|_| format != Format::Grid) else { return Ok(headings) };
    let (width, is_run) = (symbols.split(last).len(), tokens::words(last).len() == 1);
    for (at, &line) in lines.iter().enumerate() {
        let Some(numbers) = heading_numbers(line) else { break };
        let height = lines.len() - at - 1;
        let same_form = (tokens::words(line).len() == 1) == is_run;
        let fits_as_row = same_form && symbols.split(line).len() == width;
        let fits_as_size = numbers == [height, width] || (numbers == [width] && height == width);
        let is_padded = line.ends_with(DELIMITERS);
        let is_heading = match numbers[..] {
            _ if format == Format::SizedGrid && at == 0 => true,
            [_, _] if height == 0 && at == 0 && !is_run => true,
            _ if height == 0 => false,
            [_, _] if fits_as_row && fits_as_size && !is_padded => {
                return Err(
                    "the first line may be a row or the board's size: use --format grid or --format sized-grid".into(),
                );
            }
            _ if fits_as_row => is_padded && fits_as_size,
            // Among runs of digits, a longer number is a row that is too short or too long.
            [_] if same_form && is_run && !line.starts_with('#') => line.len() <= 2 || fits_as_size,
            _ => true,
        };
        if !is_heading {
            break;
        }
        headings.push(numbers);
    }
    Ok(headings)
}

/// Refuses a stated size that is not the board's. A single number may be anything, so it gives only a warning.
pub(super) fn check_headings(headings: &[Vec<usize>], size: Size) -> Result<Option<String>, String> {
    let Size { rows, cols } = size;
    let is_size = |numbers: &[usize]| numbers == [rows, cols] || numbers == [cols, rows];
    if is_size(&headings.concat()) {
        return Ok(None);
    }
    let mut warning = None;
    for numbers in headings {
        match numbers[..] {
            [high, wide] if !is_size(numbers) => {
                return Err(format!("the board is said to be {high}x{wide}, but it is {size}"));
            }
            [number] if !is_size(&[number, number]) => {
                warning = Some(format!("the {number} above this {size} board was taken for a count or a title"));
            }
            _ => {}
        }
    }
    Ok(warning)
}
