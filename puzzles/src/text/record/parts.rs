//! The parts of a board that stand in fields of their own, beside a plain grid or without one.

use super::Row;
use super::names::{LABEL, REPLY_FIELDS, is_among};
use crate::stated::{Board, Edges, Margin, Numbers};
use crate::text::value::tokens::{Symbols, characters, is_blank, whole_number};
use crate::text::value::{self, Sheet, Source, as_list, drawn, margin_number, sign_of};
use crate::text::{Fault, Format, Layout, ReadOptions, Reading, excerpt, printable};
use crate::{Part, Size};
use serde_json::{Map, Value};

/// In the order of a board's margins.
const SIDES: [&str; 4] = ["left", "top", "right", "bottom"];
const SIGNS: [&str; 2] = ["signs_right", "signs_below"];
const BORDERS: [&str; 2] = ["borders_right", "borders_below"];

/// Those that a puzzle has, as `Grids::parts` names them. The first is what its cells hold.
pub fn part_names(layout: Layout) -> Vec<&'static str> {
    let of_edges: &[&str] = match layout.edges {
        Edges::None => &[],
        Edges::Signs => &SIGNS,
        Edges::Borders => &[Part::REGIONS, BORDERS[0], BORDERS[1]],
    };
    [&[layout.values], of_edges, &SIDES[..layout.margin.sights(Size::square(1))]].concat()
}

/// Whether a field of this name holds that part.
pub fn names_part(name: &str, part: &str) -> bool {
    let lines: &[&str] = match part {
        "left" => &["row", "rows"],
        "top" => &["column", "columns", "col", "cols"],
        _ => &[],
    };
    let suffix = ["_clues", "_clue"]
        .into_iter()
        .find(|end| name.get(name.len().saturating_sub(end.len())..).is_some_and(|own| own.eq_ignore_ascii_case(end)));
    name.eq_ignore_ascii_case(part) || is_among(lines, &name[..name.len() - suffix.map_or(0, str::len)])
}

/// Each with its name.
pub(super) struct Parts<'a>(pub Vec<(&'static str, &'a Value)>);

impl<'a> Parts<'a> {
    /// Those that `--clue-field` names, and if they are `sought`, those that fields are named for.
    pub fn of(row: &'a Row, layout: Layout, options: &ReadOptions, are_sought: bool) -> Result<Parts<'a>, String> {
        let mut parts = Vec::new();
        for part in part_names(layout) {
            let value = match options.clue_fields.iter().find(|(name, _)| names_part(name, part)) {
                Some((_, path)) => Some(row.field(path).ok_or_else(|| {
                    format!("it has no field '{}' for --clue-field. Its keys: {}", printable(path), row.keys())
                })?),
                None if are_sought => find(&row.fields, part, layout.has_heading && part == layout.values),
                None => None,
            };
            parts.extend(value.map(|value| (part, value)));
        }
        Ok(Parts(parts))
    }

    fn get(&self, part: &str) -> Option<&'a Value> {
        self.0.iter().find(|&&(name, _)| name == part).map(|&(_, value)| value)
    }

    fn has_any(&self, parts: &[&str]) -> bool {
        self.0.iter().any(|(name, _)| parts.contains(name))
    }

    /// Whether they leave nothing for a grid to say, so that one beside them may well be the solution.
    pub fn are_whole(&self, layout: Layout) -> bool {
        let has_regions = self.has_any(&[Part::REGIONS, BORDERS[0]]);
        (layout.has_heading && has_regions)
            || (layout.margin == Margin::Lists && SIDES[..2].iter().all(|side| self.has_any(&[side])))
    }

    /// The board of these parts, and of a grid that has the rest.
    pub fn read(&self, source: Source, grid: Option<&Value>) -> Result<Reading, Fault> {
        let (puzzle, layout) = (source.puzzle, source.puzzle.facts().notation.layout());
        let has_edges = self.has_any(&[Part::REGIONS, BORDERS[0], BORDERS[1], SIGNS[0], SIGNS[1]]);
        let rest = Layout {
            edges: if has_edges { Edges::None } else { layout.edges },
            margin: if self.has_any(&SIDES) { Margin::None } else { layout.margin },
            ..layout
        };
        let grid = grid.or(self.get(layout.values).filter(|_| !layout.has_heading)).filter(|_| !self.are_whole(layout));
        let plain = || match grid {
            Some(grid) => drawn::read(source, value::sheet_of(source, &as_list(grid))?, rest),
            None => Ok(Board::new(self.size(source, layout)?, layout.blank, Margin::None)),
        };
        let fault = match plain().and_then(|board| value::pack(puzzle, self.add_to(board, source)?)) {
            Ok(reading) => return Ok(reading),
            Err(fault) => fault,
        };
        // The grid may be the whole board already, which the parts repeat.
        let whole = grid.and_then(|grid| value::read_board(source, grid).ok());
        let agrees = |whole: &Reading| {
            let board = puzzle.facts().notation.unpack(&whole.board);
            self.add_to(board.clone(), source).is_ok_and(|added| added == board)
        };
        whole.filter(agrees).ok_or(fault)
    }

    fn size(&self, source: Source, layout: Layout) -> Result<Size, Fault> {
        if let Some(grid) = self.get(Part::REGIONS).or(self.get(BORDERS[0])).or(self.get(SIGNS[0])) {
            return Ok(value::sheet_of(source, &as_list(grid))?.cells()?.size);
        }
        let lines = |sides: [&str; 2]| {
            let side = sides
                .into_iter()
                .find_map(|side| self.get(side))
                .ok_or("it has neither a grid nor the clues of both its rows and its columns")?;
            lines_of_margin(side, layout.margin).map(|lines| lines.len())
        };
        let size = Size { rows: lines(["left", "right"])?, cols: lines(["top", "bottom"])? };
        source.puzzle.facts().check_limit(size)?;
        Ok(size)
    }

    fn add_to(&self, mut board: Board, source: Source) -> Result<Board, String> {
        let layout = source.puzzle.facts().notation.layout();
        board.margins.resize(layout.margin.sights(board.size), Numbers::new());
        for &(part, value) in &self.0 {
            add_part(&mut board, part, &as_list(value), source)
                .map_err(|Fault { cause, .. }| format!("its part '{part}': {cause}"))?;
        }
        Ok(board)
    }
}

/// The field that is named for a part, at the top or else in an object. A lone number is a size or a count, unless that
/// `is_wanted`.
fn find<'a>(fields: &'a Map<String, Value>, part: &str, is_number_wanted: bool) -> Option<&'a Value> {
    let is_number = |value: &Value| value.is_number() || value.as_str().is_some_and(|text| text.len() <= 2);
    let holds_part = |value: &Value| !value.is_null() && !value.is_object() && (is_number_wanted || !is_number(value));
    let own = fields.iter().find(|(name, value)| names_part(name, part) && holds_part(value));
    let mut others = fields
        .iter()
        .filter(|(name, value)| value.is_object() && !is_among(&LABEL, name) && !is_among(&REPLY_FIELDS, name));
    own.map(|(_, value)| value)
        .or_else(|| others.find_map(|(_, inner)| find(inner.as_object()?, part, is_number_wanted)))
}

fn add_part(board: &mut Board, part: &str, value: &Value, source: Source) -> Result<(), Fault> {
    let (layout, Size { rows, cols }) = (source.puzzle.facts().notation.layout(), board.size);
    if let Some(side) = SIDES.iter().position(|&side| side == part) {
        let (first, count) = (side / 2 * (rows + cols) + side % 2 * rows, if side % 2 == 0 { rows } else { cols });
        let lines = lines_of_margin(value, layout.margin)?;
        if lines.len() != count {
            return Err(format!("it has {} lines, and the {} board {count}", lines.len(), board.size).into());
        }
        board.margins.splice(first..first + count, lines);
    } else if part == Part::REGIONS {
        let cells = value::sheet_of(source, value)?.cells()?;
        if cells.size != board.size {
            return Err(format!("it is {}, and the board {}", cells.size, board.size).into());
        }
        let inner = board.edges.clone();
        drawn::set_regions(source.puzzle, board, &cells.tokens)?;
        board.edges.iter_mut().flatten().zip(inner.as_flattened()).for_each(|(edge, inner)| *edge |= inner);
    } else if let Some(side) = SIGNS.iter().chain(&BORDERS).position(|&name| name == part).map(|at| at % 2) {
        add_edges(board, side, &Sheet::of(value, Symbols::of_boards(source.puzzle), Format::Grid)?, layout)?;
    } else if layout.has_heading {
        let first = value.pointer("/0/0").unwrap_or(value);
        board.values.fill(
            whole_number(&super::row::text_of(first)).filter(|&count| count > 0).ok_or("a number from 1 is wanted")?,
        );
    }
    Ok(())
}

/// The last column or row, which has none, may be left out.
fn add_edges(board: &mut Board, side: usize, sheet: &Sheet, layout: Layout) -> Result<(), Fault> {
    let (cells, Size { rows, cols }) = (sheet.cells()?, board.size);
    if ![board.size, Size { rows: rows - side, cols: cols + side - 1 }].contains(&cells.size) {
        return Err(format!("it is {}, and the board {}", cells.size, board.size).into());
    }
    let most = if layout.edges == Edges::Signs { 2 } else { 1 };
    for ((row, col), token) in cells.size.places().zip(cells.tokens) {
        let code =
            sign_of(side, token).or(whole_number(token)).or(is_blank(token).then_some(0)).filter(|&code| code <= most);
        board.edges[row * cols + col][side] = code.ok_or_else(|| format!("{} is no sign or border", excerpt(token)))?;
    }
    Ok(())
}

/// The numbers of each line on one side: from a list, or from a text that parts the lines more strongly than the numbers.
fn lines_of_margin(value: &Value, margin: Margin) -> Result<Vec<Numbers>, String> {
    let value = as_list(value);
    let lines: Vec<String> = match (value.as_array(), value.as_str().map(str::trim)) {
        (Some(items), _) => items.iter().map(super::row::text_of).collect(),
        (_, Some(text)) => match ['\n', '/', ';', '|', ',', ' '].into_iter().find(|&mark| text.contains(mark)) {
            Some(' ') => text.split_whitespace().map(String::from).collect(),
            Some(mark) => text.split(mark).map(String::from).collect(),
            None => characters(text).into_iter().map(String::from).collect(),
        },
        _ => return Err("a list of numbers is wanted".into()),
    };
    let numbers = |line: &String| {
        let tokens = line.split(|c: char| c.is_whitespace() || "[],\"".contains(c));
        tokens.filter_map(|token| margin_number(token, margin).transpose()).collect()
    };
    lines.iter().map(numbers).collect()
}
