//! Futoshiki: each digit once in each row and column, under signs that say which of two neighbours is the smaller.

mod sketch;

use crate::stated::latin;
use crate::stated::prelude::*;

const RULES: [&str; 4] = ["no_digit", "repeated_digit", "changed_given", "wrong_sign"];
const WRONG_SIGN: Rule = Rule::new(3);

static FACTS: Facts = Facts {
    name: "futoshiki",
    title: "Futoshiki",
    default_side: 5,
    max_side: 12,
    violations: &RULES,
    mark: None,
    methods: &[rules_baseline(|board, _, _, _| FUTOSHIKI.by_direct_rules(board))],
    notation: &FUTOSHIKI,
};

static WORDING: Wording = Wording {
    rules: &[
        latin::ONE_DIGIT,
        latin::ONCE_IN_LINE,
        Why::NONE,
        Why::new(
            "sign",
            Voice::Clue,
            "the signs say {places}[, and {known}], so {told}",
            "a sign says {place}[, while {known}]",
        ),
    ],
    leading_clue: chain_of,
    ..Wording::PLAIN
};

pub(crate) static FUTOSHIKI: Genre = Genre {
    facts: &FACTS,
    shape: Shape::Square,
    packing: Packing { edges: Edges::Signs, margin: Margin::None },
    values: latin::DIGITS,
    choice: Choice::Digit,
    disguise: Disguise::Reversed,
    validate: |_| Ok(()),
    rules: &RULES,
    patterns: 0,
    check,
    state,
    hints: |_, _| {},
    lengths: Lengths { medium: 3, hard: 6 },
    flags: &[],
    complete: |_, _| Ok(()),
    draft,
    change: |_, _, _| None,
    shortcuts: Shortcuts { sketch: sketch::of, ..Shortcuts::NONE },
    temperature: 2.0,
    thinning: Thinning {
        kinds: &[(Place::Cell, &[0.7]), (Place::Right, &[1.0]), (Place::Below, &[1.0])],
        ..Thinning::NONE
    },
    words: Words {
        rules: "Fill every cell with a digit from 1 to the number of rows, so that each digit stands once in each row and \
                each column. A sign between two cells points at the smaller one.",
        board: "A cell is a digit, or . for a blank, and < or > may stand between two. The line between two rows has ^ \
                where the upper cell is the smaller, v where the lower one is, and - where there is no sign.",
        answer: latin::ANSWER,
        picture: "Each box is a cell, and a sign between two points at the smaller.",
        legend: ". a blank; <, >, ^ and v point at the smaller cell",
        codes: [
            "9 times the digit, plus 3 times the sign on the right, plus the sign below. A sign is 0 for none, 1 where this \
             cell is the smaller, 2 where it is the larger",
            "the digit",
        ],
    },
    wording: &WORDING,
    link: None,
    game: Some(game_id::Game { name: "unequal", options: &[""], read: read_game_id }),
    draw,
};

fn check(board: &Board, answer: &Grid, broken: &mut Broken) {
    latin::check(board, answer, broken);
    for [smaller, larger] in board.signs() {
        broken.unless(answer.cells[smaller] < answer.cells[larger], WRONG_SIGN, smaller);
    }
}

fn state(board: &Board, statement: &mut Statement) {
    latin::state(board, statement);
    for [smaller, larger] in board.signs() {
        let rule = WRONG_SIGN.of(board.edge_between(smaller, larger));
        latin::state_smaller(rule, board.size, [smaller, larger], Literal::FALSE, statement);
    }
}

/// Signs that share cells make one chain, which is known by its first cell.
fn chain_of(board: &Board, sign: Clue) -> Clue {
    let (mut chain, mut next) = (vec![sign.at()], 0);
    while let Some(&cell) = chain.get(next) {
        for side in board.size.sides(cell) {
            if board.edge(cell, side) > 0 && !chain.contains(&side) {
                chain.push(side);
            }
        }
        next += 1;
    }
    Clue::cell(chain.into_iter().fold(sign.at(), usize::min))
}

fn draft(size: Size, _: &Style, rng: &mut Rng) -> Option<Draft> {
    let mut draft = latin::filled_by_rows(Board::new(size, 0, Margin::None), rng);
    for mut pair in size.pairs() {
        pair.sort_by_key(|&cell| draft.solution.cells[cell]);
        draft.board.set_smaller(pair[0], pair[1]);
    }
    Some(draft)
}

/// Each cell is its digit, and a letter for each neighbour that is smaller.
fn read_game_id(description: &str, board: &mut Board) -> Result<(), String> {
    const STEPS: [(char, (isize, isize)); 4] = [('U', (-1, 0)), ('R', (0, 1)), ('D', (1, 0)), ('L', (0, -1))];
    let cells = game_id::exactly(board.size.cells(), description.split_terminator(',').collect())?;
    for (cell, text) in cells.into_iter().enumerate() {
        let digit = text.trim_end_matches(STEPS.map(|(letter, _)| letter));
        board.values[cell] = game_id::number(digit)?;
        for (_, step) in STEPS.into_iter().filter(|&(letter, _)| text.contains(letter)) {
            let smaller = board.size.step(cell, step).filter(|&other| board.edge(cell, other) == 0);
            board.set_smaller(smaller.ok_or("a sign points off the board, or both ways")?, cell);
        }
    }
    Ok(())
}

fn draw(canvas: &mut picture::Canvas) {
    canvas.boxes_and_signs();
    canvas.digits();
}
