//! Slitherlink: one closed loop along the cells' sides, where a clue counts its own. The answer is the cells inside it.

mod sketch;

use crate::grid::SIDES;
use crate::stated::prelude::*;

const BLANK: u8 = 5;
const MOST_SIDES: usize = SIDES.len();
/// A draft tries so many times for each cell to move one across the loop, with each of two sets of chances.
const MOVES_A_CELL: usize = 8;
/// The chance of such a move, by how many of the cell's sides were on the loop. The loop first spreads over the board,
/// and then slackens until it is as long as published ones.
const CHANCES: [[f64; 5]; 2] = [[0.0, 1.0, 0.3, 0.05, 0.0], [0.0, 0.8, 0.5, 0.6, 0.0]];

const RULES: [&str; 8] = [
    "unknown_code",
    "wrong_clue",
    "no_loop",
    "second_loop",
    "loop_inside",
    "side_on_loop",
    "corner",
    "corner_of_three",
];
const WRONG_CLUE: Rule = Rule::new(1);
const NO_LOOP: Rule = Rule::new(2);
const SECOND_LOOP: Rule = Rule::new(3);
const LOOP_INSIDE: Rule = Rule::new(4);
/// A side is on the loop just if one of its two cells is inside.
const SIDE_ON_LOOP: Rule = Rule::new(5);
/// The loop passes a corner once, or not at all.
const CORNER: Rule = Rule::new(6);
/// Where the loop comes to a corner of a 3 from outside, it goes on along the two far sides.
const CORNER_OF_THREE: Rule = Rule::new(7);

static FACTS: Facts = Facts {
    name: "slitherlink",
    title: "Slitherlink",
    default_side: 7,
    max_side: 50,
    violations: RULES.split_at(5).0,
    mark: Some((MARK, "cells inside")),
    methods: &[rules_baseline(|board, _, _, _| SLITHERLINK.by_direct_rules(board))],
    notation: &SLITHERLINK,
};

static WORDING: Wording = Wording {
    states: &[(0, "is", "outside"), (MARK, "is", "inside")],
    rules: &[
        Why::NONE,
        Why::two_sided(
            Saying::new(
                "clue is met",
                Voice::Count,
                "the {value} at {place} [is met by {yes}|allows no side], so {told}",
                "the {value} at {place} has too many sides on the loop",
            ),
            Saying::new(
                "clue needs all",
                Voice::Count,
                "the {value} at {place} [misses {no} and ]needs every side that is left, so {told}",
                "the {value} at {place} has too few sides left for the loop",
            ),
        ),
        Why::new("some loop", Voice::Count, "there must be a loop, so {told}", "no cell is left for a loop"),
        Why::connection(
            "one inside",
            [
                "{cells} cannot be joined to {yes}, which is inside the one loop, so {told}",
                "{yes} are inside the one loop and can be joined only through {cells}, so {told}",
            ],
            "{yes} are inside and cannot be joined, which makes two loops",
        ),
        Why::connection(
            "one outside",
            [
                "no way leads from {cells} to the board's edge without crossing the inside, so {told}",
                "the outside at {no} can reach the board's edge only through {cells}, so {told}",
            ],
            "the outside at {no} is shut in, which makes two loops",
        ),
        Why::new(
            "loop parts the cells",
            Voice::Link,
            "the loop runs just where inside meets outside[, and {known}], so {told}",
            "the loop must run just where inside meets outside[, while {known}]",
        )
        .breaking(WRONG_CLUE),
        Why::new(
            "corner",
            Voice::Wave,
            "the loop neither ends nor branches[, and {known}], so {told}",
            "the loop ends or branches at a corner[, as {known}]",
        )
        .unreported(),
        Why::new(
            "corner of a 3",
            Voice::Cause,
            "[the loop comes to a corner of the 3 at {place} along {yes}, and can use only one of its sides \
                 there|the 3 at {place} misses {no}, which leaves it the other three sides, and the loop no other \
                 way at the corners between them], so {told}",
            "the 3 at {place} would miss two sides[, as {known}]",
        )
        .unreported(),
    ],
    helper,
    shown_helper: shown_side,
    ..Wording::PLAIN
};

pub(crate) static SLITHERLINK: Genre = Genre {
    facts: &FACTS,
    shape: Shape::Any,
    packing: Packing { edges: Edges::None, margin: Margin::None },
    values: Values { name: "clues", blank: BLANK, largest: Some(BLANK), writing: Writing::Number, stay_open: true },
    choice: Choice::Mark("#"),
    disguise: Disguise::None,
    validate: |_| Ok(()),
    rules: &RULES,
    patterns: 1,
    check,
    state,
    hints: |_, _| {},
    lengths: Lengths { medium: 4, hard: 8 },
    flags: &[],
    complete: |_, _| Ok(()),
    draft,
    change,
    shortcuts: Shortcuts { sketch: sketch::of, ..Shortcuts::NONE },
    temperature: 2.0,
    thinning: Thinning { kinds: &[(Place::Cell, &[1.2, 1.0, 1.0, 2.5])], is_gentle: true, ..Thinning::NONE },
    words: Words {
        rules: "Draw one closed loop along the sides of the cells, which never crosses or touches itself. A number says how \
                many of its cell's four sides are on the loop.",
        board: "A cell is a number from 0 to 4, or . for a blank.",
        picture: "Dots mark the corners of the cells.",
        answer: "Write # for a cell inside the loop, and . for one outside it.",
        legend: "# a cell inside the loop",
        codes: ["0 to 4 a clue, 5 a blank", "1 a cell inside the loop, 0 one outside"],
    },
    wording: &WORDING,
    link: Some(link::Link {
        names: &["slither", "slitherlink"],
        read: read_link,
        write: |board| link::cells(board, BLANK),
    }),
    game: Some(game_id::Game { name: "loopy", options: &["t0", ""], read: read_game_id }),
    draw,
};

fn sides_on_loop(answer: &Grid, cell: usize) -> usize {
    let inside = answer.marks(answer.size.sides(cell));
    if answer.is_marked(cell) { MOST_SIDES - inside } else { inside }
}

/// The sides between inside and outside make one loop just if each of the two is in one piece.
fn check(board: &Board, answer: &Grid, broken: &mut Broken) {
    let size = board.size;
    for (cell, number) in board.clues(BLANK) {
        broken.unless(sides_on_loop(answer, cell) == number, WRONG_CLUE, cell);
    }
    broken.unless(answer.cells.contains(&MARK), NO_LOOP, 0);
    broken.where_cut_off(SECOND_LOOP, size.parts(|cell| answer.is_marked(cell)));
    for outside in size.parts(|cell| !answer.is_marked(cell)) {
        broken.unless(outside.iter().any(|&cell| size.sides(cell).count() < SIDES.len()), LOOP_INSIDE, outside[0]);
    }
}

/// A helper says that a side is on the loop. A ring of cells around the board is outside.
fn state(board: &Board, statement: &mut Statement) {
    let size = board.size;
    let ringed = Size { rows: size.rows + 2, cols: size.cols + 2 };
    let ringed_cell = |cell: usize| (cell / size.cols + 1) * ringed.cols + cell % size.cols + 1;
    let mut inside = vec![Literal::FALSE; ringed.cells()];
    (0..size.cells()).for_each(|cell| inside[ringed_cell(cell)] = mark(cell));

    // Each cell's side on its right, and the one below it.
    let mut sides = vec![[Literal::FALSE; 2]; ringed.cells()];
    for [one, other] in ringed.pairs().filter(|pair| pair.iter().any(|&cell| inside[cell] != Literal::FALSE)) {
        let is_below = usize::from(other > one + 1);
        let side = statement.helper([one / ringed.cols, one % ringed.cols, is_below]);
        sides[one][is_below] = side;
        statement.either(SIDE_ON_LOOP, [0, 2], [side, inside[one], inside[other]]);
    }
    // The sides above, on the right, below and on the left of the corner that follows a cell.
    let meeting = |first: usize| [sides[first][0], sides[first + 1][1], sides[first + ringed.cols][0], sides[first][1]];
    for [first, ..] in ringed.squares() {
        statement.either(CORNER, [0, 2], meeting(first));
    }
    for (cell, number) in board.clues(BLANK) {
        let (at, clue) = (ringed_cell(cell), Clue::cell(cell));
        let own = [sides[at - ringed.cols][1], sides[at][0], sides[at][1], sides[at - 1][0]];
        statement.exactly(WRONG_CLUE.of(clue), number, own);
        if number == 3 {
            // Both lists run clockwise. So do the corners, from the top right.
            for (turns, first) in [at - ringed.cols, at, at - 1, at - ringed.cols - 1].into_iter().enumerate() {
                let outer = [turns, turns + 1].map(|side| meeting(first)[side % 4]);
                let far = [turns + 2, turns + 3].map(|side| !own[side % 4]);
                statement.at_most(CORNER_OF_THREE.of(clue), 1, outer.into_iter().chain(far));
            }
        }
    }
    statement.some(NO_LOOP, (0..size.cells()).map(mark));
    statement.connected(SECOND_LOOP, size, (0..size.cells()).map(mark).collect(), None);
    statement.connected(LOOP_INSIDE, ringed, inside.into_iter().map(|literal| !literal).collect(), None);
}

/// A side is named after the clue in hand, or else after the cell before it, unless that is off the board.
fn helper(board: &Board, [row, col, is_below]: Meaning, holds: bool, clue: Option<Clue>) -> Fact<'static> {
    let [of_earlier, of_later] = [["right", "left"], ["bottom", "top"]][is_below];
    // These count from 1, since the ring around the board has 0.
    let (earlier, later) = ([row, col], [row + is_below, col + 1 - is_below]);
    let name = match clue.map(|clue| [clue.at() / board.size.cols + 1, clue.at() % board.size.cols + 1]) {
        Some(place) if place == earlier => format!("its {of_earlier}"),
        Some(place) if place == later => format!("its {of_later}"),
        _ if earlier.contains(&0) => format!("the {of_later} of r{}c{}", later[0], later[1]),
        _ => format!("the {of_earlier} of r{row}c{col}"),
    };
    Fact::new(name, "is", if holds { "on the loop" } else { "off the loop" })
}

fn shown_side([row, col, is_below]: Meaning, position: &Grid) -> Option<bool> {
    let Size { rows, cols } = position.size;
    let is_on_board = |row: usize, col: usize| (1..=rows).contains(&row) && (1..=cols).contains(&col);
    let code = |row, col| if is_on_board(row, col) { position.cells[(row - 1) * cols + col - 1] } else { 0 };
    let codes = [code(row, col), code(row + is_below, col + 1 - is_below)];
    (!codes.contains(&crate::UNDECIDED)).then_some(codes[0] != codes[1])
}

fn draft(size: Size, _: &Style, rng: &mut Rng) -> Option<Draft> {
    let mut solution = Grid::filled(size, 0).flipped(rng.random_range(0..size.cells()));
    for chances in CHANCES.iter().flat_map(|chances| std::iter::repeat_n(chances, MOVES_A_CELL * size.cells())) {
        let cell = rng.random_range(0..size.cells());
        if rng.random_bool(chances[sides_on_loop(&solution, cell)]) && can_cross(&solution, cell) {
            solution.cells[cell] ^= MARK;
        }
    }
    Some(with_all_clues(solution))
}

/// Whether the cells inside the loop make one arc of a cell's ring, so that it is still one loop if the cell crosses it.
fn can_cross(solution: &Grid, cell: usize) -> bool {
    let ring = solution.size.ring(cell).map(|place| place.is_some_and(|other| solution.is_marked(other)));
    (0..ring.len()).filter(|&at| ring[at] != ring[(at + 1) % ring.len()]).count() == 2
}

fn with_all_clues(solution: Grid) -> Draft {
    let clues = Grid::from_fn(solution.size, |cell| sides_on_loop(&solution, cell) as u8);
    Draft { board: Board::of_values(clues), solution }
}

fn change(draft: &Draft, cell: usize, rng: &mut Rng) -> Option<Draft> {
    let cell = draft.board.size.near(cell, rng);
    can_cross(&draft.solution, cell).then(|| with_all_clues(draft.solution.flipped(cell)))
}

/// A digit is a clue, plus 5 for each of up to two blanks after it.
fn read_link(body: &mut link::Body, board: &mut Board) -> Result<(), String> {
    let clues = body.places(board.size.cells(), |body| match body.digit()? as u8 {
        digit if digit < 3 * BLANK => Ok((digit % BLANK, usize::from(digit / BLANK))),
        _ => Err("a clue must be written in 0 to 9 and a to e".into()),
    })?;
    board.values = clues.into_iter().map(|clue| clue.unwrap_or(BLANK)).collect();
    Ok(())
}

fn read_game_id(description: &str, board: &mut Board) -> Result<(), String> {
    let mut values = Vec::new();
    for character in description.chars() {
        match character {
            '0'..='4' => values.push(character as u8 - b'0'),
            'a'..='z' => values.extend((b'a'..=character as u8).map(|_| BLANK)),
            _ => return Err(crate::text::unexpected(character)),
        }
    }
    board.values = game_id::exactly(board.size.cells(), values)?;
    Ok(())
}

fn draw(canvas: &mut picture::Canvas) {
    let answer = canvas.answer;
    canvas.shade("#e7f1fb");
    canvas.sides(picture::BLUE, 2.0, |cell, other| {
        answer.is_marked(cell) != other.is_some_and(|other| answer.is_marked(other))
    });
    canvas.dots();
    canvas.clues(picture::INK);
}
