//! The Light Up paper's board files: the width, the height, then `column row code` for each wall.

use super::{Line, Lines, Record, excerpt};
use crate::{Puzzle, Size};

fn numbers(line: &str) -> Vec<usize> {
    let fields = line.split(|c: char| c.is_whitespace() || c == ',' || c == ';').filter(|field| !field.is_empty());
    fields.map(str::parse).collect::<Result<_, _>>().unwrap_or_default()
}

fn is_filler(line: &str) -> bool {
    line.is_empty() || line.starts_with('#') || line.starts_with(super::block::FENCE)
}

/// How many numbers each of the next two lines has, and the first of them.
fn upcoming(lines: &mut Lines) -> Vec<Vec<usize>> {
    let texts = (0..8).map_while(|skip| lines.peek(skip).map(|line| line.trimmed().to_string()));
    texts.filter(|text| !is_filler(text)).take(2).map(|text| numbers(&text)).collect()
}

/// Whether `first` and the lines after it are a width, a height and a wall, or a size that no grid's rows could be.
pub(super) fn starts(first: &str, lines: &mut Lines) -> bool {
    let [width] = numbers(first)[..] else { return false };
    first.len() <= 10
        && match &upcoming(lines)[..] {
            [height, wall] => height.len() == 1 && wall.len() == 3,
            [height] => height.len() == 1 && first.len() == 1 && (width > 4 || height[0] > 4),
            _ => false,
        }
}

pub(super) fn read(puzzle: &dyn Puzzle, first: &Line, lines: &mut Lines) -> Record {
    while lines.next_if(is_filler).is_some() {}
    let height = lines.next().map_or_else(Vec::new, |line| numbers(line.trimmed()));
    let size = match (&numbers(first.trimmed())[..], &height[..]) {
        (&[cols], &[rows]) => puzzle.check_size(Size { rows, cols }).map(|()| Size { rows, cols }),
        _ => Err("the paper's format starts with a line for the width and a line for the height".into()),
    };
    let mut fault = size.as_ref().err().map(|cause| (first.number, cause.clone()));
    let size = size.unwrap_or(Size::square(1));
    let (mut walls, mut in_solution) = (Vec::new(), false);
    let mut taken = vec![false; size.cells()];
    while let Some(line) = next_of_this_board(lines) {
        let cause = match numbers(line.trimmed())[..] {
            [col, row, _] if !(1..=size.cols).contains(&col) || !(1..=size.rows).contains(&row) => {
                format!("column {col}, row {row} is outside the {size} board")
            }
            [col, row, code] if !in_solution => {
                let cell = (row - 1) * size.cols + col - 1;
                if !std::mem::replace(&mut taken[cell], true) {
                    walls.push((cell, code));
                }
                if walls.contains(&(cell, code)) { continue } else { format!("column {col}, row {row} is given twice") }
            }
            // A solution file goes on with a count, and a line for each bulb.
            [_] if !in_solution && upcoming(lines).first().is_some_and(|bulb| bulb.len() == 2) => {
                in_solution = true;
                continue;
            }
            [_, _] if in_solution => continue,
            _ => format!("{} is not a wall: 'column row code'", excerpt(line.trimmed())),
        };
        fault.get_or_insert((line.number, cause));
    }
    match fault {
        Some((line, cause)) => Record::new(line, Err(cause)),
        None => Record::new(first.number, puzzle.facts().notation.read_walls(size, &walls)),
    }
}

/// The next line with content, unless two single numbers begin another board there.
fn next_of_this_board(lines: &mut Lines) -> Option<Line> {
    while lines.next_if(is_filler).is_some() {}
    match &upcoming(lines)[..] {
        [width, height] if width.len() == 1 && height.len() == 1 => None,
        _ => lines.next(),
    }
}
