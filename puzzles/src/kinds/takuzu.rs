//! Takuzu: Binairo in which no two rows are alike, nor two columns.

use super::binairo::sketch::{self, Repeats};
use super::binairo::{self, BINAIRO};
use crate::stated::prelude::*;

const RULES: [&str; 6] = ["no_digit", "unbalanced_line", "three_alike", "changed_given", "repeated_line", "difference"];
const REPEATED_LINE: Rule = Rule::new(4);
/// It only says what a helper means, so no answer breaks it.
const DIFFERENCE: Rule = Rule::new(5);

static FACTS: Facts = Facts {
    name: "takuzu",
    title: "Takuzu",
    violations: RULES.split_at(DIFFERENCE.number as usize).0,
    methods: &[rules_baseline(|board, _, _, _| TAKUZU.by_direct_rules(board))],
    notation: &TAKUZU,
    ..binairo::FACTS
};

static WORDING: Wording = Wording {
    states: binairo::WORDING.states,
    rules: &[
        Why::NONE,
        binairo::BALANCE_IN_WORDS,
        binairo::THREE_IN_WORDS,
        Why::NONE,
        Why::new(
            "no repeated line",
            Voice::Count,
            "{own} must differ, which takes two places, and agree in all others, so {told}",
            "{own} must differ, and cannot",
        )
        // That one place is too few takes a deduction.
        .with_leeway(1),
        Why::new(
            "comparing lines",
            Voice::Link,
            "[{known}, so |by the cells that were compared, ]{told}",
            "[{known}|two cells are both the same and different]",
        )
        .breaking(REPEATED_LINE),
    ],
    helper,
    own_phrase: compared_lines,
    ..Wording::PLAIN
};

pub(crate) static TAKUZU: Genre = Genre {
    facts: &FACTS,
    rules: &RULES,
    check,
    state,
    complete: |_, size| check_shape(size),
    draft: |size, _, rng| binairo::filled(&TAKUZU, Repeats::Forbidden, size, rng),
    words: Words {
        rules: "Fill every cell with 1 or 2. Each row and each column holds as many 1s as 2s. No three cells in a row, \
                across or down, are alike. No two rows are the same, and no two columns.",
        ..BINAIRO.words
    },
    wording: &WORDING,
    game: Some(game_id::Game { name: "unruly", options: &["u"], read: binairo::read_game_id }),
    link: None,
    // Refutations are slow among so many helpers.
    thinning: Thinning { most_cells_of_medium: 400, ..Thinning::CELLS },
    shortcuts: Shortcuts {
        sketch: |draft, purpose| sketch::of(draft, Repeats::Forbidden).filter(|_| purpose == Purpose::Search),
        ..Shortcuts::NONE
    },
    values: Values { ..BINAIRO.values },
    ..BINAIRO
};

/// A narrow board has too few different lines across it.
fn check_shape(size: Size) -> Result<(), String> {
    /// A length, and how many lines of it are balanced and have no three alike. Longer ones are enough for any board.
    const LINES: [(usize, usize); 3] = [(2, 2), (4, 6), (6, 14)];
    let (narrow, long) = (size.rows.min(size.cols), size.rows.max(size.cols));
    match LINES.into_iter().find(|&(length, lines)| length == narrow && lines < long) {
        Some((_, lines)) => {
            Err(format!("a {size} Takuzu has no solution: only {lines} lines of {narrow} cells differ"))
        }
        None => Ok(()),
    }
}

/// The cells of each two rows, and of each two columns.
fn pairs_of_lines(size: Size) -> impl Iterator<Item = [impl Iterator<Item = usize> + Clone; 2]> {
    let lines: Vec<_> = size.lines().collect();
    let first_alike = move |line: usize| if line < size.rows { 0 } else { size.rows };
    let pairs =
        (0..lines.len()).flat_map(move |later| (first_alike(later)..later).map(move |earlier| [earlier, later]));
    pairs.map(move |pair| pair.map(|line| lines[line].clone()))
}

fn check(board: &Board, answer: &Grid, broken: &mut Broken) {
    (BINAIRO.check)(board, answer, broken);
    for [earlier, later] in pairs_of_lines(board.size) {
        let are_alike = |(one, other): (usize, usize)| {
            answer.cells[one] == answer.cells[other] && answer.cells[one] != binairo::BLANK
        };
        let first = later.clone().next().expect("a line has cells");
        broken.unless(!earlier.zip(later).all(are_alike), REPEATED_LINE, first);
    }
}

/// A helper says that two cells differ. Balanced lines cannot differ in one place alone.
fn state(board: &Board, statement: &mut Statement) {
    (BINAIRO.state)(board, statement);
    let mut differences = Vec::new();
    for [earlier, later] in pairs_of_lines(board.size) {
        for (one, other) in earlier.zip(later) {
            let differ = statement.helper([one, other, 0]);
            statement.either(DIFFERENCE, [0, 2], [Literal::answer(one), Literal::answer(other), differ]);
            differences.push(differ);
        }
        statement.between(REPEATED_LINE, 2..=differences.len(), differences.drain(..));
    }
}

fn helper(board: &Board, [one, other, _]: Meaning, differ: bool, _: Option<Clue>) -> Fact<'static> {
    let verb = if differ { "differs from" } else { "is the same as" };
    Fact::new(cell_name(board.size, one), verb, cell_name(board.size, other))
}

fn compared_lines(board: &Board, counted: &Counted) -> String {
    let ([one, other, _], cols) = (counted.first_helper.expect("it counts helpers"), board.size.cols);
    match one / cols == other / cols {
        true => format!("columns {} and {}", one % cols + 1, other % cols + 1),
        false => format!("rows {} and {}", one / cols + 1, other / cols + 1),
    }
}
