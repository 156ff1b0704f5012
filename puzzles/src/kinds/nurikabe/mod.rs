//! Nurikabe: one sea with no pool of 2x2, around islands that each hold their size.

mod direct_rules;
mod draft;

use crate::grid::SIDES;
use crate::stated::prelude::*;
use crate::stated::wall;
use draft::{change, draft, plain_doubts};
use smallvec::SmallVec;

const BLANK: u8 = 0;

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
    change: |draft, cell, rng| with_words!(draft.board.size, change(draft, cell, rng)),
    shortcuts: Shortcuts {
        plain_doubts: Some(|draft, cells| with_words!(draft.board.size, plain_doubts(draft, cells))),
        changes_keep_rules: true,
        verdict: direct_rules::verdict,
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

fn draw(canvas: &mut picture::Canvas) {
    canvas.shade(picture::INK);
    canvas.grid();
    canvas.clues(picture::WHITE);
}
