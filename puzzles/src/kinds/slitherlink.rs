//! Slitherlink: one closed loop along the cells' sides, where a clue counts its own. The answer is the cells inside it.

use crate::grid::SIDES;
use crate::stated::prelude::*;

const BLANK: u8 = 5;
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
        Why::two_sided(["clue is met", "clue needs all"], "the {value} at {place} counts its sides on the loop"),
        Why::new("some loop", "there is a loop"),
        Why::new("one inside", "the inside of one loop is connected"),
        Why::new("one outside", "all that is outside one loop is connected to the board's edge"),
        Why::new("loop parts the cells", "the loop runs just where inside meets outside"),
        Why::new("corner", "the loop neither ends nor branches at a corner"),
        Why::new(
            "corner of a 3",
            "the 3 at {place} spares one side, so at a corner of it the loop may come in from outside, or miss one \
             of the two far sides, but not both and not twice",
        ),
    ],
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
    shortcuts: Shortcuts::NONE,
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
    helper: Some(helper),
    link: Some(link::Link {
        names: &["slither", "slitherlink"],
        read: read_link,
        write: |board| link::cells(board, BLANK),
    }),
    game: Some(game_id::Game { name: "loopy", options: &["t0", ""], read: read_game_id }),
    draw,
};

fn sides_on_loop(answer: &Grid, cell: usize) -> usize {
    let is_inside = |step| answer.size.step(cell, step).is_some_and(|side| answer.is_marked(side));
    SIDES.into_iter().filter(|&step| is_inside(step) != answer.is_marked(cell)).count()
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

/// A side is named after the cell before it, unless that is off the board.
fn helper(board: &Board, [row, col, is_below]: Meaning, holds: bool) -> Fact<'static> {
    let name = [["right", "left"], ["bottom", "top"]][is_below][usize::from(row == 0 || col == 0)];
    let cell = cell_name(board.size, (row.max(1) - 1) * board.size.cols + col.max(1) - 1);
    Fact::new(format!("the {name} of {cell}"), "is", if holds { "on the loop" } else { "off the loop" })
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
