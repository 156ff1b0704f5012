//! Skyscrapers: each height once in each row and column, where the margin counts the buildings in sight.

mod sketch;

use crate::stated::latin::{self, digit};
use crate::stated::prelude::*;
use std::ops::RangeInclusive;

const RULES: [&str; 6] = ["no_digit", "repeated_digit", "changed_given", "wrong_sight_count", "in_sight", "too_near"];
const WRONG_SIGHT_COUNT: Rule = Rule::new(3);
/// A building is in sight just if all before it are lower.
const IN_SIGHT: Rule = Rule::new(4);
/// A high building near a large number would hide too many.
const TOO_NEAR: Rule = Rule::new(5);

static FACTS: Facts = Facts {
    name: "skyscrapers",
    title: "Skyscrapers",
    default_side: 5,
    max_side: 9,
    violations: RULES.split_at(4).0,
    mark: None,
    methods: &[rules_baseline(|board, _, _, _| SKYSCRAPERS.by_direct_rules(board))],
    notation: &SKYSCRAPERS,
};

const SEEN: &str = "{place} shows {value} building{s}[, and {known}], so {told}";

static WORDING: Wording = Wording {
    states: &[],
    rules: &[
        latin::ONE_DIGIT,
        latin::ONCE_IN_LINE,
        Why::NONE,
        Why::two_sided(
            Saying::new("count is met", Voice::Clue, SEEN, "[as {known}, ]{place} shows more than {value} building{s}"),
            Saying::new(
                "count needs all",
                Voice::Clue,
                SEEN,
                "[as {known}, ]{place} shows fewer than {value} building{s}",
            ),
        ),
        Why::new("in sight", Voice::Clue, SEEN, "[as {known}, ]{place} cannot show just {value} building{s}")
            .breaking(WRONG_SIGHT_COUNT),
        Why::new(
            "too near",
            Voice::Wave,
            "a high building near a large number would hide too many, so {told}",
            "a high building hides too many for the {value} of {place}",
        )
        .unreported(),
    ],
    helpers: Helpers::Folded,
    helper,
    ..Wording::PLAIN
};

pub(crate) static SKYSCRAPERS: Genre = Genre {
    facts: &FACTS,
    shape: Shape::Square,
    packing: Packing { edges: Edges::None, margin: Margin::Around },
    values: latin::DIGITS,
    choice: Choice::Digit,
    disguise: Disguise::None,
    validate: |_| Ok(()),
    rules: &RULES,
    patterns: 1,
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
    thinning: Thinning { kinds: &[(Place::Cell, &[0.1]), (Place::Margin, &[1.0])], is_gentle: true, ..Thinning::NONE },
    words: Words {
        rules: "Fill every cell with a height from 1 to the number of rows, so that each height stands once in each row and \
                each column. A number outside the grid says how many buildings can be seen from there along its line: those \
                that are higher than all before them.",
        board: "The first and the last line, and the two ends of each other line, are outside the grid, where - is no \
                number. A cell is a height, or . for a blank.",
        picture: "The numbers outside the grid are those of the margin.",
        answer: "Leave out the numbers outside the grid. Write the height of every cell.",
        legend: ". a blank, - no number",
        codes: [
            "0 a blank, or the digit; in the margin 100 plus the buildings in sight, or 99",
            "the digit, or 0 in the margin",
        ],
    },
    wording: &WORDING,
    link: Some(link::Link { names: &["skyscrapers", "skyscraper", "building"], read: read_link, write: write_link }),
    game: Some(game_id::Game { name: "towers", options: &[""], read: read_game_id }),
    draw,
};

fn heights(answer: &Grid, cells: &[usize]) -> impl Iterator<Item = u8> {
    cells.iter().map(|&cell| answer.cells[cell])
}

/// How many are higher than all before them.
fn in_sight(heights: impl Iterator<Item = u8>) -> usize {
    let (mut highest, mut count) = (None, 0);
    for height in heights.map(Some) {
        count += usize::from(height > highest);
        highest = highest.max(height);
    }
    count
}

fn check(board: &Board, answer: &Grid, broken: &mut Broken) {
    latin::check(board, answer, broken);
    for (clue, cells, number) in board.numbered_sights() {
        broken.unless_clue(in_sight(heights(answer, &cells)) == number, WRONG_SIGHT_COUNT, clue);
    }
}

/// A helper says that a building is in sight. The first always is.
fn state(board: &Board, statement: &mut Statement) {
    let (size, highest) = (board.size, board.size.rows);
    latin::state(board, statement);
    for (clue, cells, number) in board.numbered_sights() {
        let seen: Vec<Literal> = cells[1..]
            .iter()
            .map(|&cell| if number == 1 { Literal::FALSE } else { statement.helper([clue.at(), cell, 0]) })
            .collect();
        statement.exactly(WRONG_SIGHT_COUNT.of(clue), number - 1, seen.iter().copied());
        for (at, &seen) in (1..).zip(&seen) {
            for &before in &cells[..at] {
                latin::state_smaller(IN_SIGHT.of(clue), size, [before, cells[at]], !seen, statement);
            }
            for height in 1..=highest {
                let higher = |&before: &usize| (height + 1..=highest).map(move |other| digit(size, before, other));
                let excuses = [seen, !digit(size, cells[at], height)];
                statement.some(IN_SIGHT.of(clue), excuses.into_iter().chain(cells[..at].iter().flat_map(higher)));
            }
        }
        let too_near =
            |(at, &cell): (usize, &usize)| too_high(highest, number, at).map(move |height| digit(size, cell, height));
        statement.at_most(TOO_NEAR.of(clue), 0, cells.iter().enumerate().flat_map(too_near));
    }
}

/// The heights that would hide too many for a number, with so many buildings before them.
fn too_high(highest: usize, number: usize, distance: usize) -> RangeInclusive<usize> {
    highest + 2 + distance - number..=highest
}

fn helper(board: &Board, [line, cell, _]: Meaning, holds: bool, _: Option<Clue>) -> Fact<'static> {
    let state = if holds { "in sight" } else { "hidden" };
    Fact::new(cell_name(board.size, cell), "is", format!("{state} from {}", side_name(board.size, line)))
}

fn draft(size: Size, _: &Style, rng: &mut Rng) -> Option<Draft> {
    let mut draft = latin::filled_by_rows(Board::new(size, 0, Margin::Around), rng);
    draft.board.margins = draft
        .board
        .sights()
        .map(|cells| Numbers::from_elem(in_sight(heights(&draft.solution, &cells)) as u8, 1))
        .collect();
    Some(draft)
}

fn read_link(body: &mut link::Body, board: &mut Board) -> Result<(), String> {
    body.margins(board, Margin::Around)?;
    if body.is_empty() { Ok(()) } else { body.cells(board, 0) }
}

fn write_link(board: &Board) -> String {
    let cells = board.clues(0).next().map(|_| link::cells(board, 0));
    link::margins(board, Margin::Around) + &cells.unwrap_or_default()
}

/// The numbers above, below, on the left and on the right, and then any digits.
fn read_game_id(description: &str, board: &mut Board) -> Result<(), String> {
    let (numbers, digits) =
        description.split_once(',').map_or((description, None), |(numbers, digits)| (numbers, Some(digits)));
    let numbers = game_id::exactly(board.margins.len(), numbers.split('/').collect())?;
    for (line, number) in link::margin_places(board.size, Margin::Around).into_iter().zip(numbers) {
        board.margins[line].extend((!number.is_empty()).then(|| game_id::number(number)).transpose()?);
    }
    digits.map_or(Ok(()), |digits| game_id::digits(digits, board))
}

fn draw(canvas: &mut picture::Canvas) {
    canvas.grid();
    canvas.digits();
}
