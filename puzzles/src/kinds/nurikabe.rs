//! Nurikabe: one sea with no pool of 2x2, around islands that each hold their size.

use crate::grid::SIDES;
use crate::stated::prelude::*;
use crate::stated::wall;
use smallvec::SmallVec;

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
        Why::connection(
            "connected",
            [
                "no sea at {cells} could reach the sea at {yes}, so {told}",
                "the sea at {yes} can be joined only through {cells}, so {told}",
            ],
            "the sea at {yes} cannot be joined",
        ),
        wall::NO_BLOCK,
        Why::two_sided(
            Saying::at_a_glance("island is full", "the island of the {value} at {place} is too large"),
            Saying::new(
                "island needs all",
                Voice::Count,
                "the {value} at {place} needs every cell that it can still reach, so {told}[{?then} as land]",
                "the {value} at {place} has too little room for its island",
            ),
        ),
        Why::NONE,
        Why::two_sided(
            Saying::new(
                "one island",
                Voice::Link,
                "[{known}|an island takes {cells}], so {told}",
                "an island needs {first}, which is sea or another island's",
            ),
            Saying::new(
                "one island",
                Voice::Wave,
                "{told}, as [{?cells}{?premises}no island can take {them} without growing too large or touching \
                 another|{?cells}no island can reach {them}|no other island can reach that land]",
                "no island can take the land at {first}",
            ),
        )
        .breaking(WRONG_ISLAND),
        Why::new(
            "island's coast",
            Voice::Clue,
            "[{?cells}the island of the {value} at {place} {own}|{?after island's coast}the island of the \
                 {value} at {place} would touch other land if it took {cells}|{?known}the island of the {value} \
                 at {place} borders {cells} but cannot grow there|{?cells}the {value} at {place} is a whole \
                 island|the island of the {value} at {place} borders the land at {no}|that land borders the \
                 island of the {value} at {place}], so {told}",
            "the island of the {value} at {place} touches land that it cannot take[, at {no}]",
        )
        .breaking(WRONG_ISLAND),
        Why::new(
            "island in one piece",
            Voice::Clue,
            "the island of the {value} at {place} has no other way to be one piece of its size, so \
                 {told}[{?then} as land]",
            "the island of the {value} at {place} cannot be one piece of its size",
        )
        .breaking(WRONG_ISLAND),
    ],
    helpers: Helpers::Claims,
    helper,
    own_phrase: completeness,
    ..Wording::PLAIN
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
    shortcuts: Shortcuts {
        plain_doubts: Some(|draft, cells| with_words!(draft.board.size, plain_doubts(draft, cells))),
        lean_state: Some(|board, statement| with_words!(board.size, state_leanly(board, statement))),
        hasty_repairs: 0.5,
        ..Shortcuts::NONE
    },
    temperature: 0.3,
    thinning: Thinning::NONE,
    words: Words {
        rules: "Shade some cells as sea. All of the sea must be connected through shared sides, and may fill no block of \
                2x2. The other cells are land, and fall into separate islands: two cells of land that share a side are \
                of one island. Each island holds just one number, which is how many cells it has.",
        board: "A cell is a number, or . for a blank.",
        picture: "A cell without a number is a blank.",
        answer: "Write # for the sea, and copy every other cell unchanged.",
        legend: "# the sea, . a blank or land",
        codes: ["0 a blank, or the number", "1 the sea, 0 land"],
    },
    wording: &WORDING,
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

/// A cell's helpers.
type Owners = SmallVec<[Literal; 8]>;

fn state(board: &Board, statement: &mut Statement) {
    state_within(board, statement, |_| |_| true);
}

/// An island cannot pass another number, or a cell beside one.
fn state_leanly<const W: usize>(board: &Board, statement: &mut Statement) {
    let plane = Plane::<W>::new(board.size);
    let numbers = plane.all.filtered(|cell| board.values[cell] != BLANK);
    state_within(board, statement, |Island { root, cells }| {
        let free = plane.all - plane.with_neighbours(numbers - Bits::one(root));
        let reached = plane.flood(Bits::one(root), free, free, cells - 1);
        move |cell| reached.has(cell)
    });
}

/// `reach` tells of an island which cells it may have.
fn state_within<F: Fn(usize) -> bool>(board: &Board, statement: &mut Statement, reach: impl Fn(Island) -> F) {
    let size = board.size;
    // So many numbers would take endless helpers, all for nothing.
    if board.clues(BLANK).map(|(_, number)| number).sum::<usize>() > size.cells() {
        let (largest, _) = board.clues(BLANK).max_by_key(|&(_, number)| number).expect("there are some");
        return statement.some(WRONG_ISLAND.of(Clue::cell(largest)), []);
    }
    wall::state(WALL, size, statement);
    let mut owners = vec![Owners::new(); size.cells()];
    for (root, cells) in board.clues(BLANK) {
        statement.holds(SEA_ON_NUMBER.of(Clue::cell(root)), !mark(root));
        let island = Island { root, cells };
        state_island(board, island, reach(island), &mut owners, statement);
    }
    for (cell, owners) in owners.into_iter().enumerate().filter(|&(cell, _)| board.values[cell] == BLANK) {
        statement.exactly(ONE_OWNER, 1, owners.iter().copied().chain([mark(cell)]));
    }
}

/// A helper says that a blank within reach belongs to this number.
fn state_island(
    board: &Board,
    island: Island,
    may_have: impl Fn(usize) -> bool,
    owners: &mut [Owners],
    statement: &mut Statement,
) {
    let (size, clue) = (board.size, Clue::cell(island.root));
    let (root_row, root_col) = (island.root / size.cols, island.root % size.cols);
    let span =
        |middle: usize, length: usize| middle.saturating_sub(island.cells)..length.min(middle + island.cells + 1);
    let (rows, cols) = (span(root_row, size.rows), span(root_col, size.cols));
    let window = Size { rows: rows.len(), cols: cols.len() };
    let at = |row: usize, col: usize| (row - rows.start) * window.cols + col - cols.start;

    let (mut owned, mut places) = (vec![Literal::FALSE; window.cells()], Vec::with_capacity(window.cells()));
    for row in rows.clone() {
        let reach = island.cells - row.abs_diff(root_row);
        for col in (root_col + 1).saturating_sub(reach)..cols.end.min(root_col + reach) {
            let cell = row * size.cols + col;
            owned[at(row, col)] = match board.values[cell] {
                _ if cell == island.root => Literal::TRUE,
                BLANK if may_have(cell) => statement.helper([island.root, cell, 0]),
                _ => continue,
            };
            places.push((row, col));
        }
    }

    statement.exactly(WRONG_ISLAND.of(clue), island.cells, places.iter().map(|&(row, col)| owned[at(row, col)]));
    for (row, col) in places {
        let literal = owned[at(row, col)];
        owners[row * size.cols + col].push(literal);
        let mut links = [Literal::FALSE, Literal::FALSE, Literal::FALSE, Literal::FALSE, !literal];
        for (link, (down, right)) in links.iter_mut().zip(SIDES) {
            let (row, col) = (row.wrapping_add_signed(down), col.wrapping_add_signed(right));
            if rows.contains(&row) && cols.contains(&col) {
                *link = owned[at(row, col)];
                statement.some(ISLANDS_APART.of(clue), [!literal, mark(row * size.cols + col), *link]);
            }
        }
        if island.cells > 1 {
            statement.some(ISLAND_IN_ONE_PIECE.of(clue), links);
        }
    }
    if island.cells > 2 {
        let root = at(root_row, root_col);
        statement.connected(ISLAND_IN_ONE_PIECE.of(clue), window, owned, Some(Island { root, ..island }));
    }
}

fn helper(board: &Board, [root, cell, _]: Meaning, holds: bool, clue: Option<Clue>) -> Fact<'static> {
    let island = format!("the {} at {}", board.values[root], cell_name(board.size, root));
    let subject = if clue == Some(Clue::cell(root)) { "it".into() } else { island };
    Fact::new(subject, if holds { "takes" } else { "does not take" }, cell_name(board.size, cell))
}

fn completeness(board: &Board, Counted { clue, position, .. }: &Counted) -> String {
    let root = clue.expect("an island has its number").at();
    let cells = usize::from(board.values[root]);
    let is_complete = |position: &Grid| land(board.size, root, cells, |cell| position.cells[cell] == 0).len() == cells;
    if position.as_ref().is_some_and(is_complete) { "is complete".into() } else { String::new() }
}

fn draft(size: Size, _: &Style, rng: &mut Rng) -> Option<Draft> {
    let sizes: Vec<usize> = (0..size.cells()).map(|_| *ISLAND_SIZES.choose(rng).expect("there are some")).collect();
    let sea = wall::grow(size, rng, |sea, cell, rng| {
        let closes_ring = sea.marks(size.sides(cell)) > 1;
        let is_land = |other: usize| !sea.is_marked(other);
        land(size, cell, sizes[cell], is_land).len() > sizes[cell]
            && (!closes_ring || rng.random_bool(RINGS))
            && may_flip(sea, cell, rng)
    });
    let mut board = Board::new(size, BLANK, Margin::None);
    for island in islands(&sea) {
        number(&mut board, &island, rng)?;
    }
    Some(Draft { board, solution: sea })
}

/// The cells of the island that has this one, up to just beyond `most`.
fn land(size: Size, cell: usize, most: usize, is_land: impl Fn(usize) -> bool) -> SmallVec<[usize; 16]> {
    let (mut land, mut next) = (SmallVec::from_elem(cell, 1), 0);
    while let Some(&cell) = land.get(next).filter(|_| land.len() <= most) {
        for side in size.sides(cell) {
            if is_land(side) && !land.contains(&side) {
                land.push(side);
            }
        }
        next += 1;
    }
    land
}

/// Whether a cell may turn from sea to land or back, by the smallest island that this leaves there.
fn may_flip(sea: &Grid, cell: usize, rng: &mut Rng) -> bool {
    let is_land = |other: usize| sea.is_marked(other) == (other == cell);
    let near = sea.size.sides(cell).chain([cell]).filter(|&other| is_land(other));
    let smallest = near.map(|other| land(sea.size, other, SMALL_ISLANDS.len(), is_land).len()).min();
    smallest.and_then(|cells| SMALL_ISLANDS.get(cells - 1)).is_none_or(|&chance| rng.random_bool(chance))
}

/// Puts an island's number in a cell of it that had one, or else in any.
fn number(board: &mut Board, island: &[usize], rng: &mut Rng) -> Option<()> {
    let mut numbered = SmallVec::<[usize; 4]>::new();
    numbered.extend(island.iter().filter(|&&cell| std::mem::take(&mut board.values[cell]) != BLANK).copied());
    let cell = numbered.choose(rng).or_else(|| island.choose(rng))?;
    board.values[*cell] = island.len().try_into().ok()?;
    Some(())
}

/// Moves an island's number to the cell, which ends any other solution that has sea there. Or else it turns a cell
/// from sea to land or back.
fn change(draft: &Draft, cell: usize, rng: &mut Rng) -> Option<Draft> {
    let size = draft.board.size;
    let island_at = |sea: &Grid, cell: usize| land(size, cell, usize::MAX, |other| !sea.is_marked(other));
    if !rng.random_bool(FLIPS) {
        let island = (!draft.solution.is_marked(cell)).then(|| island_at(&draft.solution, cell))?;
        let root = *island.iter().find(|&&other| draft.board.values[other] != BLANK)?;
        let mut changed = draft.clone();
        changed.board.values.swap(root, cell);
        return Some(changed);
    }
    let cell = size.near(cell, rng);
    let is_barred = match draft.solution.is_marked(cell) {
        true => draft.solution.marks(size.sides(cell)) == 0,
        false => wall::would_fill_square(&draft.solution, cell),
    };
    if is_barred || !may_flip(&draft.solution, cell, rng) {
        return None;
    }
    let mut changed = Draft { board: draft.board.clone(), solution: draft.solution.flipped(cell) };
    changed.board.values[cell] = BLANK;
    for other in size.sides(cell).chain([cell]).filter(|&other| !changed.solution.is_marked(other)) {
        number(&mut changed.board, &island_at(&changed.solution, other), rng)?;
    }
    Some(changed)
}

/// Where an island could give up one cell and take another.
fn plain_doubts<const W: usize>(Draft { board, solution }: &Draft, cells: &[usize]) -> Vec<usize> {
    /// A longer way around the taken cell is left to the search.
    const STEPS: usize = 20;
    let plane = Plane::<W>::new(board.size);
    let sea = plane.all.filtered(|cell| solution.is_marked(cell));
    let (land, mut doubts) = (plane.all - sea, Bits::<W>::EMPTY);
    let mut unvisited = Bits::from_iter(cells.iter().copied()) & land;
    while let Some(start) = unvisited.iter().next() {
        let island = plane.part(start, land);
        unvisited -= island;
        let coast = (plane.with_neighbours(island) & sea) - plane.with_neighbours(land - island);
        for given_up in island.iter().filter(|&cell| board.values[cell] == BLANK).map(Bits::one) {
            for taken in (coast & plane.with_neighbours(island - given_up)).iter().map(Bits::one) {
                let (new_island, new_sea) = ((island - given_up) | taken, (sea - taken) | given_up);
                let must_join = (plane.with_neighbours(taken) | given_up) & new_sea;
                let is_solution = !plane.has_square(new_sea)
                    && plane.are_joined(new_island, new_island, usize::MAX)
                    && plane.are_joined(must_join, new_sea, STEPS);
                doubts |= (given_up | taken).only_if(is_solution);
            }
        }
    }
    doubts.iter().collect()
}

fn draw(canvas: &mut picture::Canvas) {
    canvas.shade(picture::INK);
    canvas.grid();
    canvas.clues(picture::WHITE);
}
