//! Heyawake: shade cells that share no side and leave the rest connected, with no straight view through three rooms.

use crate::stated::prelude::*;
use crate::stated::wall;
use smallvec::SmallVec;
use std::iter::StepBy;
use std::ops::Range;

const NO_NUMBER: u8 = 0;
/// The code of a cell with both borders must fit a byte.
const LARGEST_VALUE: u8 = u8::MAX / 4;
/// The most cells that a new room aims for. Small ones fill the gaps, and repairs favour those.
const ROOM_SIZES: [usize; 8] = [8, 8, 10, 12, 14, 16, 20, 25];
/// A small board gets smaller rooms, so that it has at least so many.
const FEWEST_ROOMS: usize = 3;
/// The chance that a draft tries to shade a cell. Full rooms and empty ones are where a player can begin.
const SHADING_FIRST: f64 = 0.97;

/// A change, or a look for plain doubts, tries no longer way around a shaded cell.
const STEPS_AROUND: usize = 24;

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
    draft,
    change: |draft, cell, rng| with_words!(draft.board.size, change(draft, cell, rng)),
    shortcuts: Shortcuts {
        plain_doubts: Some(|draft, cells| with_words!(draft.board.size, plain_doubts(draft, cells))),
        hasty_repairs: 0.2,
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

fn draft(size: Size, _: &Style, rng: &mut Rng) -> Option<Draft> {
    let board = with_rooms(size, vec![None; size.cells()], rng);
    let solution = HEYAWAKE.fill(size, &HEYAWAKE.stated(&board), rng, |_, rng| rng.random_bool(SHADING_FIRST))?;
    Some(numbered(board, solution))
}

/// Builds the rooms of the cell and of one near it anew, and shades them and the cells around them anew.
fn change<const W: usize>(draft: &Draft, cell: usize, rng: &mut Rng) -> Option<Draft> {
    const SHADINGS: usize = 4;
    let (size, rooms) = (draft.board.size, draft.board.region_numbers());
    let cleared = [rooms[cell], rooms[size.near(cell, rng)]];
    let kept = rooms.iter().map(|room| Some(*room).filter(|room| !cleared.contains(room))).collect();
    let (board, plane) = (with_rooms(size, kept, rng), Plane::<W>::new(size));

    let near = plane.with_neighbours(plane.all.filtered(|cell| cleared.contains(&rooms[cell]))) & plane.all;
    let far_shaded = (plane.all - near).filtered(|cell| draft.solution.is_marked(cell));
    let open_views = views(&board).into_iter().filter(|view| !view.clone().any(|cell| far_shaded.has(cell)));
    let mut open_views: Vec<Bits<W>> = open_views.map(Bits::from_iter).collect();
    open_views.sort_by_key(|&view| (view & near).len());
    let shaded = (0..SHADINGS).find_map(|_| shade(&plane, far_shaded, near, &open_views, rng))?;
    Some(numbered(board, Grid::from_fn(size, |cell| shaded.has(cell).into())))
}

/// Shades one of the `free` cells in each view, and then nearly all others that it can.
fn shade<const W: usize>(
    plane: &Plane<W>,
    mut shaded: Bits<W>,
    mut free: Bits<W>,
    views: &[Bits<W>],
    rng: &mut Rng,
) -> Option<Bits<W>> {
    free -= plane.with_neighbours(shaded);
    let try_shading = |cell: usize, shaded: &mut Bits<W>, free: &mut Bits<W>| {
        let (around, unshaded) = (plane.with_neighbours(Bits::one(cell)), plane.all - *shaded - Bits::one(cell));
        free.remove(cell);
        if plane.are_joined(around & unshaded, unshaded, STEPS_AROUND) {
            shaded.insert(cell);
            *free -= around;
        }
    };
    for &view in views {
        while (view & shaded).is_empty() {
            try_shading((view & free).random(rng)?, &mut shaded, &mut free);
        }
    }
    while let Some(cell) = free.random(rng) {
        match rng.random_bool(SHADING_FIRST) {
            true => try_shading(cell, &mut shaded, &mut free),
            false => free.remove(cell),
        }
    }
    Some(shaded)
}

/// Gives a room to each cell that has none.
fn with_rooms(size: Size, mut rooms: Vec<Option<usize>>, rng: &mut Rng) -> Board {
    let mut cells: Vec<usize> = (0..size.cells()).filter(|&cell| rooms[cell].is_none()).collect();
    cells.shuffle(rng);
    for cell in cells {
        if rooms[cell].is_none() {
            build_room(size, &mut rooms, cell, rng);
        }
    }
    let mut board = Board::new(size, NO_NUMBER, Margin::None);
    board.set_regions(&rooms);
    board
}

fn numbered(mut board: Board, solution: Grid) -> Draft {
    for room in board.regions() {
        board.values[room[0]] = 1 + solution.marks(room.iter().copied()) as u8;
    }
    Draft { board, solution }
}

/// Widens a rectangle from one cell, a side at a time.
fn build_room(size: Size, rooms: &mut [Option<usize>], cell: usize, rng: &mut Rng) {
    let (name, mut room) = (Some(size.cells() + cell), vec![cell]);
    let most = (size.cells() / FEWEST_ROOMS).min(*ROOM_SIZES.choose(rng).expect("there are some"));
    let mut steps = crate::grid::SIDES.to_vec();
    rooms[cell] = name;
    while !steps.is_empty() {
        let at = rng.random_range(0..steps.len());
        let moved = room.iter().map(|&cell| size.step(cell, steps[at]));
        let new: Option<Vec<usize>> = moved.filter(|other| other.is_none_or(|other| rooms[other] != name)).collect();
        match new.filter(|new| room.len() + new.len() <= most && new.iter().all(|&other| rooms[other].is_none())) {
            Some(new) => {
                new.iter().for_each(|&other| rooms[other] = name);
                room.extend(new);
            }
            None => _ = steps.swap_remove(at),
        }
    }
}

/// Where a shaded cell could move within its room.
fn plain_doubts<const W: usize>(Draft { board, solution }: &Draft, cells: &[usize]) -> Vec<usize> {
    let (plane, numbers) = (Plane::<W>::new(board.size), board.region_numbers());
    let shaded = plane.all.filtered(|cell| solution.is_marked(cell));
    let mut rooms = vec![Bits::<W>::EMPTY; numbers.iter().max().map_or(0, |last| last + 1)];
    numbers.iter().enumerate().for_each(|(cell, &room)| rooms[room].insert(cell));
    // A shaded cell must stay in each view that has no other.
    let mut lone_views = vec![SmallVec::<[_; 4]>::new(); numbers.len()];
    for view in views(board) {
        let mut in_view = view.clone().filter(|&cell| shaded.has(cell));
        if let (Some(only), None) = (in_view.next(), in_view.next()) {
            lone_views[only].push(view);
        }
    }

    let mut doubts = Bits::EMPTY;
    for cell in cells.iter().copied().filter(|&cell| shaded.has(cell)) {
        let from = Bits::one(cell);
        let moves = lone_views[cell].drain(..).fold(rooms[numbers[cell]], |moves, view| moves & Bits::from_iter(view));
        for to in (moves - from - plane.with_neighbours(shaded - from)).iter().map(Bits::one) {
            let unshaded = plane.all - (shaded - from) - to;
            let is_solution = plane.are_joined((plane.with_neighbours(to) | from) & unshaded, unshaded, STEPS_AROUND);
            doubts |= (from | to).only_if(is_solution);
        }
    }
    doubts.iter().collect()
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
