//! Binairo: fill the grid with two symbols, as many of each in every line, and never three alike in a row.

pub(super) mod sketch;

use crate::stated::prelude::*;
use sketch::Repeats;

pub(super) const BLANK: u8 = 0;

const RULES: [&str; 4] = ["no_digit", "unbalanced_line", "three_alike", "changed_given"];
const UNBALANCED_LINE: Rule = Rule::new(1);
const THREE_ALIKE: Rule = Rule::new(2);
const CHANGED_GIVEN: Rule = Rule::new(3);

pub(super) static FACTS: Facts = Facts {
    name: "binairo",
    title: "Binairo",
    default_side: 10,
    max_side: 30,
    violations: &RULES,
    mark: None,
    methods: &[rules_baseline(|board, _, _, _| BINAIRO.by_direct_rules(board))],
    notation: &BINAIRO,
};

pub(super) const BALANCE_IN_WORDS: Why = Why::two_sided(
    Saying::new("balanced line", Voice::Count, "{line} has all its 2s, so {told}", "{line} has too many 2s"),
    Saying::new("balanced line", Voice::Count, "{line} has all its 1s, so {told}", "{line} has too many 1s"),
);
pub(super) const THREE_IN_WORDS: Why = Why::new(
    "no three alike",
    Voice::Cause,
    "{known}, and three in a row may not be alike, so {told}",
    "{known}, which is three alike in a row",
);

pub(super) static WORDING: Wording = Wording {
    states: &[(1, "is", "1"), (2, "is", "2")],
    rules: &[Why::NONE, BALANCE_IN_WORDS, THREE_IN_WORDS, Why::NONE],
    ..Wording::PLAIN
};

pub(crate) static BINAIRO: Genre = Genre {
    facts: &FACTS,
    shape: Shape::EvenSides,
    packing: Packing { edges: Edges::None, margin: Margin::None },
    values: Values { name: "digits", blank: BLANK, largest: Some(2), writing: Writing::Number, stay_open: false },
    choice: Choice::OneOrTwo,
    disguise: Disguise::Renumbered,
    validate: |_| Ok(()),
    rules: &RULES,
    patterns: 0,
    check,
    state,
    hints: |_, _| {},
    lengths: Lengths { medium: 3, hard: 6 },
    flags: &[],
    complete: |_, _| Ok(()),
    draft: |size, _, rng| filled(&BINAIRO, Repeats::Allowed, size, rng),
    change: |_, _, _| None,
    shortcuts: Shortcuts { sketch: |draft, _| sketch::of(draft, Repeats::Allowed), ..Shortcuts::NONE },
    temperature: 2.0,
    thinning: Thinning::CELLS,
    words: Words {
        rules: "Fill every cell with 1 or 2. Each row and each column holds as many 1s as 2s. No three cells in a row, \
                across or down, are alike. Two rows or two columns may be the same.",
        board: "A cell is 1, 2, or . for a blank.",
        picture: "A white disc is a 1, and a black one a 2.",
        answer: "Write the digit of every cell.",
        legend: ". a blank",
        codes: ["0 a blank, or the digit 1 or 2", "the digit 1 or 2"],
    },
    wording: &WORDING,
    link: None,
    game: Some(game_id::Game { name: "unruly", options: &[""], read: read_game_id }),
    draw,
};

fn check(board: &Board, answer: &Grid, broken: &mut Broken) {
    for line in board.size.lines() {
        let cells: Vec<usize> = line.collect();
        let count = |digit: u8| cells.iter().filter(|&&cell| answer.cells[cell] == digit).count();
        broken.unless(2 * count(1).max(count(2)) <= cells.len(), UNBALANCED_LINE, cells[0]);
        for three in cells.windows(3) {
            let middle = answer.cells[three[1]];
            let are_alike = middle != BLANK && three.iter().all(|&cell| answer.cells[cell] == middle);
            broken.unless(!are_alike, THREE_ALIKE, three[1]);
        }
    }
    for (cell, given) in board.clues(BLANK) {
        broken.unless(usize::from(answer.cells[cell]) == given, CHANGED_GIVEN, cell);
    }
}

fn state(board: &Board, statement: &mut Statement) {
    for line in board.size.lines() {
        let twos: Vec<Literal> = line.map(Literal::answer).collect();
        statement.exactly(UNBALANCED_LINE, twos.len() / 2, twos.iter().copied());
        for three in twos.windows(3) {
            statement.either(THREE_ALIKE, [1, 2], [three[0], three[1], three[2]]);
        }
    }
    for (cell, given) in board.clues(BLANK) {
        statement.holds(CHANGED_GIVEN.of(Clue::cell(cell)), Literal::answer(cell).is(given == 2));
    }
}

/// A random solution, with every cell given.
pub(super) fn filled(genre: &Genre, repeats: Repeats, size: Size, rng: &mut Rng) -> Option<Draft> {
    let solution = sketch::fill(size, repeats, rng).or_else(|| {
        let statement = genre.stated(&Board::new(size, BLANK, Margin::None));
        genre.fill(size, &statement, rng, |_, rng| rng.random())
    })?;
    Some(Draft { board: Board::of_values(solution.clone()), solution })
}

/// A letter is a gap, from `a` for none, and then a 1, or in capitals a 2.
pub(super) fn read_game_id(description: &str, board: &mut Board) -> Result<(), String> {
    let gap =
        |letter: char| letter.is_ascii_alphabetic().then(|| usize::from(letter.to_ascii_lowercase() as u8 - b'a'));
    let letters = game_id::things(description, board.size.cells(), gap)?;
    let digit = |letter: char| 1 + u8::from(letter.is_ascii_uppercase());
    board.values = letters.into_iter().map(|letter| letter.map_or(BLANK, digit)).collect();
    Ok(())
}

/// A 1 is a ring, and a 2 a disc.
fn draw(canvas: &mut picture::Canvas) {
    const DISC: &str = "m3.5 10a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0 -13 0";
    const HOLE: &str = "m5 10a5 5 0 1 0 10 0a5 5 0 1 0 -10 0";
    canvas.grid();
    canvas.shape(|given, _| given != BLANK, DISC, picture::INK);
    canvas.shape(|given, digit| digit != BLANK && digit != given, DISC, picture::BLUE);
    canvas.shape(|given, digit| digit == 1 || (digit == BLANK && given == 1), HOLE, picture::WHITE);
}
