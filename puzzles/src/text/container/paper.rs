//! The Light Up paper's board files: the width, the height, then `column row code` for each wall.

use super::expected::Expected;
use super::lines::{Line, Lines};
use crate::Size;
use crate::text::value::tokens::Kind;
use crate::text::{Row, excerpt};

/// The largest clue. Two single numbers up to this could also be a board of one column.
const LARGEST_CLUE: usize = 4;

fn numbers(line: &str) -> Vec<usize> {
    let fields = line.split(|c: char| c.is_whitespace() || c == ',' || c == ';').filter(|field| !field.is_empty());
    fields.map(str::parse).collect::<Result<_, _>>().unwrap_or_default()
}

/// The number of a line that gives a side. NumPy pads such a line with zeros, to the length of the others.
fn side(numbers: &[usize]) -> Option<usize> {
    match numbers {
        [side] | [side, 0, 0] => Some(*side),
        _ => None,
    }
}

fn is_filler(expected: &Expected, line: &str) -> bool {
    line.trim_start().starts_with('#') || !matches!(expected.symbols.kind(line), Kind::Cells | Kind::Prose)
}

/// The numbers of the first `count` lines with content, after `skip` others.
fn upcoming(expected: &Expected, lines: &mut Lines, mut skip: usize, count: usize) -> Vec<Vec<usize>> {
    let mut found = Vec::new();
    while found.len() < count
        && let Some((next, _)) = lines.next_content(skip, expected.symbols)
    {
        found.extend(lines.peek(next).map(|line| numbers(line.trimmed())));
        skip = next + 1;
    }
    found
}

/// Whether the lines after `skip` others are a width, a height and a wall, or a size that no grid's rows could be.
pub(super) fn starts(expected: &Expected, lines: &mut Lines, skip: usize) -> bool {
    /// A longer number is a row of digits.
    const LONGEST_SIZE_LINE: usize = 10;
    let first = lines.peek(skip).map(Line::trimmed).filter(|text| text.len() <= LONGEST_SIZE_LINE);
    if first.and_then(|text| side(&numbers(text))).is_none() {
        return false;
    }
    let has_walls = expected.puzzle.facts().notation.read_walls(Size::square(1), &[]).is_ok();
    match &upcoming(expected, lines, skip, 3)[..] {
        [width, height, wall] => {
            // A count and a size above a Hitori of three columns look the same.
            let may_be_grid = !has_walls && (width.len() > 1 || height == &[wall.len()]);
            side(height).is_some() && width.len() == height.len() && wall.len() == 3 && !may_be_grid
        }
        [width, height] => {
            let is_large = |numbers: &[usize]| side(numbers).is_some_and(|side| side > LARGEST_CLUE);
            let are_sides = width.len() == 1 && height.len() == 1 && width[0] < 10;
            are_sides && (is_large(width) || is_large(height))
        }
        _ => false,
    }
}

pub(super) fn next(expected: &Expected, lines: &mut Lines) -> Option<Row> {
    let mut warnings = Vec::new();
    let first = loop {
        let line = lines.next()?;
        match expected.symbols.kind(line.padded()) {
            Kind::Prose => warnings = vec![format!("line {} was taken for a title", line.number)],
            _ if is_filler(expected, line.padded()) => {}
            _ => break line,
        }
    };
    Some(Row { warnings, ..read(expected, &first, lines) })
}

fn read(expected: &Expected, first: &Line, lines: &mut Lines) -> Row {
    let puzzle = expected.puzzle;
    while lines.next_if(|line| is_filler(expected, line)).is_some() {}
    let height = lines.next().map_or_else(Vec::new, |line| numbers(line.trimmed()));
    let size = match (side(&numbers(first.trimmed())), side(&height)) {
        (Some(cols), Some(rows)) => Ok(Size { rows, cols }),
        _ => Err("the paper's format starts with a line for the width and a line for the height".to_string()),
    };
    // Another puzzle's reader should say whose format this is, before it objects to the size.
    let is_ours = puzzle.facts().notation.read_walls(Size::square(1), &[]);
    let size = is_ours.and(size).and_then(|size| puzzle.check_size(size).map(|()| size));
    let mut fault = size.as_ref().err().map(|cause| (first.number, cause.clone()));
    let size = size.unwrap_or(Size::square(1));
    let (mut walls, mut in_solution) = (Vec::new(), false);
    let mut taken = vec![false; size.cells()];
    while let Some(line) = next_of_this_board(expected, lines) {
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
            [_] if !in_solution && upcoming(expected, lines, 0, 1).first().is_some_and(|bulb| bulb.len() == 2) => {
                in_solution = true;
                continue;
            }
            [_, _] if in_solution => continue,
            _ => format!("{} is not a wall: 'column row code'", excerpt(line.trimmed())),
        };
        fault.get_or_insert((line.number, cause));
    }
    match (fault, puzzle.facts().notation.read_walls(size, &walls)) {
        (Some((line, cause)), _) => Row::faulty(line, cause),
        (None, Err(cause)) => Row::faulty(first.number, cause),
        (None, Ok(board)) => Row::new(first.number, serde_json::json!(board)),
    }
}

/// The next line with content, unless two sides begin another board there.
fn next_of_this_board(expected: &Expected, lines: &mut Lines) -> Option<Line> {
    while lines.next_if(|line| is_filler(expected, line)).is_some() {}
    match &upcoming(expected, lines, 0, 2)[..] {
        [width, height] if side(width).is_some() && side(height).is_some() => None,
        _ => lines.next(),
    }
}
