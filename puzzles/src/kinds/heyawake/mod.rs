//! Heyawake: shade cells that share no side and leave the rest connected, with no straight view through three rooms.

mod draft;
mod rooms;
mod sketch;

use crate::stated::prelude::*;
use crate::stated::wall;
use draft::{change, draft, plain_doubts};
use std::iter::StepBy;
use std::ops::Range;

const NO_NUMBER: u8 = 0;
/// The code of a cell with both borders must fit a byte.
const LARGEST_VALUE: u8 = u8::MAX / 4;

const RULES: [&str; 5] = ["unknown_code", "shaded_cells_touch", "cut_off_region", "wrong_room_count", "long_view"];
const SHADED_CELLS_TOUCH: Rule = Rule::new(1);
const CUT_OFF_REGION: Rule = Rule::new(2);
const WRONG_ROOM_COUNT: Rule = Rule::new(3);
const LONG_VIEW: Rule = Rule::new(4);

static FACTS: Facts = Facts {
    name: "heyawake",
    title: "Heyawake",
    default_side: 10,
    max_side: 50,
    violations: &RULES,
    mark: Some((MARK, "shaded cells")),
    methods: &[rules_baseline(|board, _, _, _| HEYAWAKE.by_direct_rules(board))],
    notation: &HEYAWAKE,
};

static WORDING: Wording = Wording {
    states: &[(0, "is", "unshaded"), (MARK, "is", "shaded")],
    rules: &[
        Why::NONE,
        wall::SHADED_APART,
        wall::UNSHADED_CONNECTED,
        Why::two_sided(
            Saying::new(
                "room is full",
                Voice::Count,
                "the room of the {value} at {place} [is full with {yes}|has no shaded cell], so {told}",
                "the room of the {value} at {place} has too many shaded cells[, with {yes}]",
            ),
            Saying::new(
                "room needs all",
                Voice::Count,
                "the room of the {value} at {place} has no other cells left to shade, so {told}",
                "the room of the {value} at {place} has too few cells left to shade",
            ),
        ),
        Why::new(
            "no long view",
            Voice::Count,
            "the run from {first} to {last} crosses two borders and has no other cell left to shade, so {told}",
            "the run from {first} to {last} crosses two borders with no shaded cell",
        ),
    ],
    ..Wording::PLAIN
};

pub(crate) static HEYAWAKE: Genre = Genre {
    facts: &FACTS,
    shape: Shape::Any,
    packing: Packing { edges: Edges::Borders, margin: Margin::None },
    values: Values {
        name: "numbers",
        blank: NO_NUMBER,
        largest: Some(LARGEST_VALUE),
        writing: Writing::NumberLessOne,
        stay_open: true,
    },
    choice: Choice::Mark("#"),
    disguise: Disguise::MovedInRegion,
    validate,
    rules: &RULES,
    patterns: 0,
    check,
    state,
    hints: |_, _| {},
    lengths: Lengths { medium: 3, hard: 12 },
    flags: &[],
    complete: |_, _| Ok(()),
    draft: |size, _, rng| with_words!(size, draft(size, rng)),
    change: |draft, cell, rng| with_words!(draft.board.size, change(draft, cell, rng)),
    shortcuts: Shortcuts {
        plain_doubts: Some(|draft, cells| with_words!(draft.board.size, plain_doubts(draft, cells))),
        changes_keep_rules: true,
        sketch: sketch::of,
        hasty_repairs: 0.6,
        ..Shortcuts::NONE
    },
    temperature: 0.6,
    thinning: Thinning { kinds: &[(Place::Cell, &[0.0, 0.1, 0.5, 1.0])], ..Thinning::NONE },
    words: Words {
        rules: "Shade some cells. No two shaded cells may share a side, and all unshaded cells must be connected through \
                shared sides. A number says how many cells of its room are shaded, and may be shaded itself. No straight run \
                of unshaded cells may cross two borders between rooms.",
        board: "A cell is the letters of its room, and then the room's number if that stands there.",
        picture: "Thick lines part the rooms.",
        answer: "Leave out the letters. Write # for a shaded cell, and . for an unshaded one.",
        legend: "letters name a room, # a shaded cell",
        codes: [
            "4 times (the room's number plus 1), or 0 for none; plus 1 for a border on the right and 2 for one below",
            "1 a shaded cell, 0 an unshaded one",
        ],
    },
    wording: &WORDING,
    link: Some(link::Link { names: &["heyawake", "heyawacky"], read: read_link, write: write_link }),
    game: None,
    draw,
};

fn validate(board: &Board) -> Result<(), String> {
    let second_number = |room: Vec<usize>| room.into_iter().filter(|&cell| board.values[cell] != NO_NUMBER).nth(1);
    match board.regions().into_iter().find_map(second_number) {
        Some(cell) => Err(format!("the room at {} has two numbers", place_of(board.size, cell))),
        None => Ok(()),
    }
}

/// A room's number, and the cell that it stands in.
fn number_of(board: &Board, room: &[usize]) -> Option<(usize, u8)> {
    room.iter().find_map(|&cell| Some((cell, board.values[cell].checked_sub(1)?)))
}

/// The shortest straight runs that cross two borders.
fn views(board: &Board) -> Vec<StepBy<Range<usize>>> {
    let Size { rows, cols } = board.size;
    let mut views = Vec::with_capacity(rows * cols);
    let across = (0..rows).map(|row| (row * cols, 1, cols, 0));
    let down = (0..cols).map(|col| (col, cols, rows, 1));
    for (first, stride, length, side) in across.chain(down) {
        let mut before_border = None;
        for cell in (0..length - 1).map(|at| first + at * stride).filter(|&cell| board.edges[cell][side] > 0) {
            views.extend(before_border.replace(cell).map(|start| (start..cell + stride + 1).step_by(stride)));
        }
    }
    views
}

fn check(board: &Board, answer: &Grid, broken: &mut Broken) {
    for cell in answer.cells_where(|code| code == MARK) {
        broken.unless(answer.marks(board.size.sides(cell)) == 0, SHADED_CELLS_TOUCH, cell);
    }
    broken.where_cut_off(CUT_OFF_REGION, board.size.parts(|cell| !answer.is_marked(cell)));
    for room in board.regions() {
        if let Some((cell, number)) = number_of(board, &room) {
            broken.unless(answer.marks(room) == usize::from(number), WRONG_ROOM_COUNT, cell);
        }
    }
    for view in views(board) {
        if answer.marks(view.clone()) == 0 {
            broken.at(LONG_VIEW, view.clone().nth(1).expect("it has three cells or more"));
        }
    }
}

fn state(board: &Board, statement: &mut Statement) {
    let size = board.size;
    for pair in size.pairs() {
        statement.at_most(SHADED_CELLS_TOUCH, 1, pair.map(mark));
    }
    statement.connected(CUT_OFF_REGION, size, (0..size.cells()).map(|cell| !mark(cell)).collect(), None);
    for room in board.regions() {
        if let Some((cell, number)) = number_of(board, &room) {
            statement.exactly(WRONG_ROOM_COUNT.of(Clue::cell(cell)), number.into(), room.into_iter().map(mark));
        }
    }
    for view in views(board) {
        statement.some(LONG_VIEW, view.map(mark));
    }
}

fn read_link(body: &mut link::Body, board: &mut Board) -> Result<(), String> {
    body.borders(board)?;
    let rooms = board.regions();
    for (room, number) in rooms.iter().zip(body.numbers(rooms.len())?) {
        board.values[room[0]] = number.map_or(NO_NUMBER, |number| number.saturating_add(1));
    }
    Ok(())
}

fn write_link(board: &Board) -> String {
    let numbers = board.regions().into_iter().map(|room| number_of(board, &room).map(|(_, number)| number));
    link::borders(board) + &link::numbers(numbers)
}

fn draw(canvas: &mut picture::Canvas) {
    canvas.shade(picture::SHADE);
    canvas.grid();
    canvas.borders();
    canvas.clues(picture::WHITE);
}
