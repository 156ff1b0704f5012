//! What the puzzles share in which each digit stands once in each row and column. Their lists of rules begin alike.

pub(crate) mod candidates;

use super::prelude::*;
use crate::View;
use crate::random::random_bit;

const REPEATED_DIGIT: Rule = Rule::new(1);
const CHANGED_GIVEN: Rule = Rule::new(2);
const BLANK: u8 = 0;

pub(crate) const DIGITS: Values =
    Values { name: "digits", blank: BLANK, largest: None, writing: Writing::Number, stay_open: false };
pub(crate) const ANSWER: &str = "Write the digit of every cell, and nothing else.";
pub(crate) const ONE_DIGIT: Why = Why::two_sided(
    Saying::at_a_glance("one digit", "{first} has two digits"),
    Saying::new("naked single", Voice::Link, "{told}, as no other digit is left there", "no digit is left for {first}"),
)
.unreported();
pub(crate) const ONCE_IN_LINE: Why = Why::two_sided(
    Saying::at_a_glance("digit in line", "{line} has more than one {digit}[, at {yes}]"),
    hidden_single(
        "{told by line}, as there is no other place for {them} there",
        "{line} has no place left for {digit}",
    )
    .by_wave(),
);

pub(crate) const fn hidden_single(inference: &'static str, breach: &'static str) -> Saying {
    Saying::new("hidden single", Voice::Count, inference, breach).unreported()
}

/// "This cell holds this digit", where digits count from 1.
pub(crate) fn digit(size: Size, cell: usize, digit: usize) -> Literal {
    Literal::answer(cell * size.rows + digit - 1)
}

pub(crate) fn check(board: &Board, answer: &Grid, broken: &mut Broken) {
    for line in board.size.lines() {
        check_house(REPEATED_DIGIT, line, answer, broken);
    }
    for (cell, given) in board.clues(BLANK) {
        broken.unless(usize::from(answer.cells[cell]) == given, CHANGED_GIVEN, cell);
    }
}

pub(crate) fn check_house(rule: Rule, cells: impl Iterator<Item = usize>, answer: &Grid, broken: &mut Broken) {
    let mut is_seen = [false; 256];
    for cell in cells.filter(|&cell| answer.cells[cell] != BLANK) {
        broken.unless(!std::mem::replace(&mut is_seen[usize::from(answer.cells[cell])], true), rule, cell);
    }
}

pub(crate) fn state(board: &Board, statement: &mut Statement) {
    let size = board.size;
    for cell in 0..size.cells() {
        statement.exactly(UNKNOWN_CODE, 1, (1..=size.rows).map(|number| digit(size, cell, number)));
    }
    for line in size.lines() {
        state_house(REPEATED_DIGIT, size, line, statement);
    }
    for (cell, given) in board.clues(BLANK) {
        statement.holds(CHANGED_GIVEN.of(Clue::cell(cell)), digit(size, cell, given));
    }
}

pub(crate) fn state_house(
    rule: Rule,
    size: Size,
    cells: impl Iterator<Item = usize> + Clone,
    statement: &mut Statement,
) {
    for number in 1..=size.rows {
        statement.exactly(rule, 1, cells.clone().map(|cell| digit(size, cell, number)));
    }
}

/// A board that has no digits yet, with all those of a random Latin square. Any rows of one can be completed, so each is
/// searched for alone.
pub(crate) fn filled_by_rows(board: Board, rng: &mut Rng) -> Draft {
    /// `unused` and each of `in_columns` have a bit for each digit.
    fn fill(row: &mut [u8], in_columns: &mut [u64], unused: u64, rng: &mut Rng) -> bool {
        let ([digit, rest @ ..], [in_column, later @ ..]) = (row, in_columns) else { return true };
        let mut untried = unused & !*in_column;
        while untried != 0 {
            *digit = random_bit(untried, rng) as u8;
            untried ^= 1 << *digit;
            if fill(rest, later, unused ^ 1 << *digit, rng) {
                *in_column |= 1 << *digit;
                return true;
            }
        }
        false
    }
    let side = board.size.rows;
    let (mut square, mut in_columns) = (Grid::filled(board.size, 0), vec![0; side]);
    for row in square.cells.chunks_mut(side) {
        fill(row, &mut in_columns, (2 << side) - 2, rng);
    }
    // The order of the search must not show.
    let [rows, cols] = [(); 2].map(|()| rand::seq::index::sample(rng, side, side).into_vec());
    let shuffled = Grid::from_fn(board.size, |cell| square.cells[rows[cell / side] * side + cols[cell % side]]);
    let solution = if rng.random() { shuffled.viewed(View::TRANSPOSE) } else { shuffled };
    Draft { board: Board { values: solution.cells.clone(), ..board }, solution }
}

/// "If this cell holds a digit, the other holds a larger one", and the converse, unless `excuse` holds.
pub(crate) fn state_smaller(
    rule: Rule,
    size: Size,
    [smaller, larger]: [usize; 2],
    excuse: Literal,
    statement: &mut Statement,
) {
    // The two share a line, which already says as much of a smaller 1, and of a larger cell with the highest digit.
    for number in 2..=size.rows {
        let above = (number + 1..size.rows + 1).map(|other| digit(size, larger, other));
        statement.some(rule, [excuse, !digit(size, smaller, number)].into_iter().chain(above));
    }
    for number in 1..size.rows {
        let below = (1..number).map(|other| digit(size, smaller, other));
        statement.some(rule, [excuse, !digit(size, larger, number)].into_iter().chain(below));
    }
}
