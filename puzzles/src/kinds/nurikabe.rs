//! Nurikabe: one sea with no pool of 2x2, around islands that each hold their size.

use crate::stated::prelude::*;
use crate::stated::wall;

const BLANK: u8 = 0;
/// The sea stops at an island of at most one of these sizes. The islands then come out much as on published boards.
const ISLAND_SIZES: [usize; 8] = [4, 5, 6, 7, 8, 9, 10, 12];
/// The chances that a step is taken which leaves an island of one cell, and of two. Repairs would favour those.
const SMALL_ISLANDS: [f64; 2] = [0.07, 0.4];
/// The chance that the sea closes a ring.
const RINGS: f64 = 0.5;
/// The share of changes that move the coast, and not a number.
const FLIPS: f64 = 0.6;

const RULES: [&str; 8] = [
    "unknown_code",
    "cut_off_sea",
    "pool",
    "wrong_island",
    "sea_on_number",
    "one_owner",
    "islands_apart",
    "island_in_one_piece",
];
const WALL: [Rule; 2] = [Rule::new(1), Rule::new(2)];
const WRONG_ISLAND: Rule = Rule::new(3);
const SEA_ON_NUMBER: Rule = Rule::new(4);
/// A cell is sea, or belongs to one number.
const ONE_OWNER: Rule = Rule::new(5);
const ISLANDS_APART: Rule = Rule::new(6);
const ISLAND_IN_ONE_PIECE: Rule = Rule::new(7);

static FACTS: Facts = Facts {
    name: "nurikabe",
    title: "Nurikabe",
    default_side: 10,
    max_side: 50,
    violations: RULES.split_at(5).0,
    mark: Some((MARK, "sea cells")),
    methods: &[rules_baseline(|board, _, _, _| NURIKABE.by_direct_rules(board))],
    notation: &NURIKABE,
};

static WORDING: Wording = Wording {
    states: &[(0, "is", "land"), (MARK, "is", "sea")],
    rules: &[
        Why::NONE,
        Why::new("connected", "the sea is connected"),
        wall::NO_BLOCK,
        Why::two_sided(["island is full", "island needs all"], "the {value} at {place} counts the cells of its island"),
        Why::NONE,
        Why::new("one island", "a cell is sea, or part of just one island whose number is near enough"),
        Why::new(
            "island's coast",
            "a cell beside the island of the {value} at {place} is sea, unless that island can take it",
        ),
        Why::new("island in one piece", "the island of {place} is one piece of {value} cells with no other number"),
    ],
};

pub(crate) static NURIKABE: Genre = Genre {
    facts: &FACTS,
    shape: Shape::Any,
    packing: Packing { edges: Edges::None, margin: Margin::None },
    values: Values {
        name: "numbers",
        blank: BLANK,
        largest: Some(u8::MAX),
        writing: Writing::Number,
        stay_open: false,
    },
    choice: Choice::Mark("#"),
    disguise: Disguise::None,
    validate: |_| Ok(()),
    rules: &RULES,
    patterns: 0,
    check,
    state,
    hints: |_, _| {},
    lengths: Lengths { medium: 3, hard: 10 },
    flags: &[],
    complete: |_, _| Ok(()),
    draft,
    change,
    temperature: 1.0,
    thinning: Thinning::NONE,
    words: Words {
        rules: "Shade some cells as sea. All of the sea must be connected through shared sides, and may fill no block of \
                2x2. The other cells form islands, connected in the same way. Each island holds just one number, which is \
                how many cells it has.",
        board: "A cell is a number, or . for a blank.",
        picture: "A cell without a number is a blank.",
        answer: "Write # for the sea, and copy every other cell unchanged.",
        legend: "# the sea, . a blank or land",
        codes: ["0 a blank, or the number", "1 the sea, 0 land"],
    },
    wording: &WORDING,
    helper: Some(helper),
    link: Some(link::Link {
        names: &["nurikabe"],
        read: |body, board| body.cells(board, BLANK),
        write: |board| link::cells(board, BLANK),
    }),
    game: None,
    draw,
};

fn islands(answer: &Grid) -> Vec<Vec<usize>> {
    answer.size.parts(|cell| !answer.is_marked(cell))
}

fn check(board: &Board, answer: &Grid, broken: &mut Broken) {
    wall::check(WALL, answer, broken);
    for island in islands(answer) {
        let numbers =
            island.iter().map(|&cell| usize::from(board.values[cell])).filter(|&value| value != usize::from(BLANK));
        broken.unless(numbers.eq([island.len()]), WRONG_ISLAND, island[0]);
    }
    for (cell, _) in board.clues(BLANK) {
        broken.unless(!answer.is_marked(cell), SEA_ON_NUMBER, cell);
    }
}

fn state(board: &Board, statement: &mut Statement) {
    let size = board.size;
    // So many numbers would take endless helpers, all for nothing.
    if board.clues(BLANK).map(|(_, number)| number).sum::<usize>() > size.cells() {
        return statement.some(WRONG_ISLAND, []);
    }
    wall::state(WALL, size, statement);
    let mut owners = vec![Vec::new(); size.cells()];
    for (root, cells) in board.clues(BLANK) {
        statement.holds(SEA_ON_NUMBER.of(Clue::cell(root)), !mark(root));
        state_island(board, Island { root, cells }, &mut owners, statement);
    }
    for (cell, owners) in owners.into_iter().enumerate().filter(|&(cell, _)| board.values[cell] == BLANK) {
        statement.exactly(ONE_OWNER, 1, owners.into_iter().chain([mark(cell)]));
    }
}

/// A helper says that a blank within reach belongs to this number.
fn state_island(board: &Board, island: Island, owners: &mut [Vec<Literal>], statement: &mut Statement) {
    let (size, clue) = (board.size, Clue::cell(island.root));
    let span =
        |middle: usize, length: usize| middle.saturating_sub(island.cells)..length.min(middle + island.cells + 1);
    let (rows, cols) = (span(island.root / size.cols, size.rows), span(island.root % size.cols, size.cols));
    let window = Size { rows: rows.len(), cols: cols.len() };
    let cells: Vec<usize> =
        window.places().map(|(row, col)| (rows.start + row) * size.cols + cols.start + col).collect();
    let owned = cells.iter().map(|&cell| match size.distance(cell, island.root) {
        0 => Literal::TRUE,
        distance if distance < island.cells && board.values[cell] == BLANK => statement.helper([island.root, cell, 0]),
        _ => Literal::FALSE,
    });
    let owned: Vec<Literal> = owned.collect();

    statement.exactly(WRONG_ISLAND.of(clue), island.cells, owned.iter().copied());
    for (at, &literal) in owned.iter().enumerate().filter(|&(_, &literal)| literal != Literal::FALSE) {
        owners[cells[at]].push(literal);
        for side in window.sides(at) {
            statement.some(ISLANDS_APART.of(clue), [!literal, mark(cells[side]), owned[side]]);
        }
        if island.cells > 1 {
            statement.some(ISLAND_IN_ONE_PIECE.of(clue), window.sides(at).map(|side| owned[side]).chain([!literal]));
        }
    }
    if island.cells > 2 {
        let root = cells.binary_search(&island.root).expect("the window is around it");
        statement.connected(ISLAND_IN_ONE_PIECE.of(clue), window, owned, Some(Island { root, ..island }));
    }
}

fn helper(board: &Board, [root, cell, _]: Meaning, holds: bool) -> Fact<'static> {
    let subject = format!("the island of {}", cell_name(board.size, root));
    Fact::new(subject, if holds { "takes" } else { "does not take" }, cell_name(board.size, cell))
}

fn draft(size: Size, _: &Style, rng: &mut Rng) -> Option<Draft> {
    let sizes: Vec<usize> = (0..size.cells()).map(|_| *ISLAND_SIZES.choose(rng).expect("there are some")).collect();
    let sea = wall::grow(size, rng, |sea, cell, rng| {
        let closes_ring = sea.marks(size.sides(cell)) > 1;
        let is_land = |other: usize| !sea.is_marked(other);
        land(size, cell, sizes[cell], is_land) > sizes[cell]
            && (!closes_ring || rng.random_bool(RINGS))
            && may_flip(sea, cell, rng)
    });
    numbered(sea, &[], rng)
}

/// The cells of the island that has this one, counted to just beyond `most`.
fn land(size: Size, cell: usize, most: usize, is_land: impl Fn(usize) -> bool) -> usize {
    let (mut land, mut next) = (vec![cell], 0);
    while let Some(&cell) = land.get(next).filter(|_| land.len() <= most) {
        for side in size.sides(cell) {
            if is_land(side) && !land.contains(&side) {
                land.push(side);
            }
        }
        next += 1;
    }
    land.len()
}

/// Whether a cell may turn from sea to land or back, by the smallest island that this leaves there.
fn may_flip(sea: &Grid, cell: usize, rng: &mut Rng) -> bool {
    let is_land = |other: usize| sea.is_marked(other) == (other == cell);
    let near = sea.size.sides(cell).chain([cell]).filter(|&other| is_land(other));
    let smallest = near.map(|other| land(sea.size, other, SMALL_ISLANDS.len(), is_land)).min();
    smallest.and_then(|cells| SMALL_ISLANDS.get(cells - 1)).is_none_or(|&chance| rng.random_bool(chance))
}

/// Puts each island's number in one of these cells, or else in any.
fn numbered(solution: Grid, preferred: &[usize], rng: &mut Rng) -> Option<Draft> {
    let mut board = Board::new(solution.size, BLANK, Margin::None);
    for island in islands(&solution) {
        let cell = island.iter().filter(|cell| preferred.contains(cell)).choose(rng).or(island.choose(rng))?;
        board.values[*cell] = island.len().try_into().ok()?;
    }
    Some(Draft { board, solution })
}

/// Moves an island's number to the cell, which ends any other solution that has sea there. Or else it turns a cell
/// from sea to land or back.
fn change(Draft { board, solution }: &Draft, cell: usize, rng: &mut Rng) -> Option<Draft> {
    let mut numbers: Vec<usize> = board.clues(BLANK).map(|(cell, _)| cell).collect();
    if !rng.random_bool(FLIPS) {
        let island = islands(solution).into_iter().find(|island| island.contains(&cell))?;
        numbers.retain(|number| !island.contains(number));
        numbers.push(cell);
        return numbered(solution.clone(), &numbers, rng);
    }
    let cell = board.size.near(cell, rng);
    let flipped = solution.flipped(cell);
    (flipped.cells.contains(&MARK) && may_flip(solution, cell, rng)).then(|| numbered(flipped, &numbers, rng))?
}

fn draw(canvas: &mut picture::Canvas) {
    canvas.shade(picture::INK);
    canvas.grid();
    canvas.clues(picture::WHITE);
}
