//! Tapa: one wall with no block of 2x2, where a clue lists the wall's runs in the ring around it.

use crate::stated::prelude::*;
use crate::stated::wall;
use std::sync::LazyLock;

const BLANK: u8 = 0;
/// By code: the lengths of a clue's runs, in rising order.
const CLUES: [&str; 24] = [
    ".", "0", "1", "2", "3", "4", "5", "6", "7", "8", "11", "12", "13", "14", "15", "22", "23", "24", "33", "111",
    "112", "113", "122", "1111",
];
/// The chance that the wall of a draft keeps out of a cell.
const LEFT_OPEN: f64 = 0.27;

const RULES: [&str; 6] = ["unknown_code", "cut_off_wall", "block_of_four", "wrong_clue", "shaded_clue", "ring_cell"];
const WALL: [Rule; 2] = [Rule::new(1), Rule::new(2)];
const WRONG_CLUE: Rule = Rule::new(3);
const SHADED_CLUE: Rule = Rule::new(4);
/// A cell of a ring is as the ring's pattern has it.
const RING_CELL: Rule = Rule::new(5);

static FACTS: Facts = Facts {
    name: "tapa",
    title: "Tapa",
    default_side: 10,
    max_side: 50,
    violations: RULES.split_at(5).0,
    mark: Some((MARK, "shaded cells")),
    methods: &[rules_baseline(|board, _, _, _| TAPA.by_direct_rules(board))],
    notation: &TAPA,
};

/// To a player, the rules of a ring are one.
const fn in_ring(name: &'static str) -> Why {
    let inference = "[as {known}, ]the {value} at {place} can be met only if {told}";
    Why::new(name, Voice::Clue, inference, "[as {known}, ]the {value} at {place} cannot be met").breaking(WRONG_CLUE)
}

static WORDING: Wording = Wording {
    states: &[(0, "is", "unshaded"), (MARK, "is", "shaded")],
    rules: &[
        Why::NONE,
        Why::connection(
            "connected",
            [
                "{cells} cannot be joined to the shaded {yes}, so {told}",
                "the shaded {yes} can be joined only through {cells}, so {told}",
            ],
            "the shaded {yes} cannot be joined",
        ),
        wall::NO_BLOCK,
        in_ring("one way"),
        Why::NONE,
        in_ring("ring"),
    ],
    helpers: Helpers::Folded,
    helper,
    ..Wording::PLAIN
};

pub(crate) static TAPA: Genre = Genre {
    facts: &FACTS,
    shape: Shape::Any,
    packing: Packing { edges: Edges::None, margin: Margin::None },
    values: Values {
        name: "clues",
        blank: BLANK,
        largest: Some(CLUES.len() as u8 - 1),
        writing: Writing::Symbols(&CLUES),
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
    lengths: Lengths { medium: 2, hard: 5 },
    flags: &[],
    complete: |_, _| Ok(()),
    draft,
    change: |draft, cell, rng| Some(with_all_clues(draft.solution.flipped(draft.board.size.near(cell, rng)))),
    shortcuts: Shortcuts::NONE,
    temperature: 2.0,
    thinning: Thinning::CELLS,
    words: Words {
        rules: "Shade some cells. They must all be connected through shared sides, and may fill no block of 2x2. A clue is \
                not shaded. Its digits are the lengths of the runs of shaded cells in the ring of 8 cells around it, in any \
                order, and at least one unshaded cell parts two runs.",
        board: "A cell is a clue such as 5 or 13, which is a run of 1 and a run of 3, or . for a blank.",
        picture: "Small digits in one cell are the runs of one clue.",
        answer: "Write # for a shaded cell, and copy every other cell unchanged.",
        legend: "# a shaded cell, 13 a run of 1 and a run of 3",
        codes: [
            "0 a blank, or the clue's place, from 1, in: 0 1 2 3 4 5 6 7 8 11 12 13 14 15 22 23 24 33 111 112 113 122 1111",
            "1 a shaded cell, 0 an unshaded one",
        ],
    },
    wording: &WORDING,
    link: Some(link::Link { names: &["tapa"], read: read_link, write: write_link }),
    game: None,
    draw,
};

/// The clue of each pattern, which has a bit for each shaded place of a ring.
static CLUE_OF: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let clue = |pattern: u8| {
        // A run may go round the end, so the ring is opened at an unshaded place.
        let bits = format!("{:08b}", pattern.rotate_right(pattern.trailing_ones()));
        let runs = bits.split('0').map(str::len).filter(|&length| length > 0);
        code_of(if pattern == 0 { vec![0] } else { runs.collect() }).expect("every pattern has a clue")
    };
    (0..=u8::MAX).map(clue).collect()
});

fn code_of(mut runs: Vec<usize>) -> Option<u8> {
    runs.sort_unstable();
    let symbol: String = runs.iter().map(usize::to_string).collect();
    CLUES.iter().position(|&clue| clue == symbol).map(|code| code as u8)
}

fn pattern_around(size: Size, cell: usize, is_shaded: impl Fn(usize) -> bool) -> usize {
    size.ring(cell).into_iter().enumerate().map(|(at, place)| usize::from(place.is_some_and(&is_shaded)) << at).sum()
}

fn clue_at(answer: &Grid, cell: usize) -> u8 {
    CLUE_OF[pattern_around(answer.size, cell, |other| answer.is_marked(other))]
}

fn check(board: &Board, answer: &Grid, broken: &mut Broken) {
    wall::check(WALL, answer, broken);
    for (cell, code) in board.clues(BLANK) {
        broken.unless(usize::from(clue_at(answer, cell)) == code, WRONG_CLUE, cell);
        broken.unless(!answer.is_marked(cell), SHADED_CLUE, cell);
    }
}

/// A helper says that a clue's ring has one pattern.
fn state(board: &Board, statement: &mut Statement) {
    wall::state(WALL, board.size, statement);
    for (cell, code) in board.clues(BLANK) {
        let (clue, on_board) = (Clue::cell(cell), pattern_around(board.size, cell, |_| true));
        let fits = |&pattern: &usize| usize::from(CLUE_OF[pattern]) == code && pattern & !on_board == 0;
        let patterns: Vec<(usize, Literal)> =
            (0..CLUE_OF.len()).filter(fits).map(|pattern| (pattern, statement.helper([cell, pattern, 0]))).collect();
        statement.holds(SHADED_CLUE.of(clue), !mark(cell));
        statement.exactly(WRONG_CLUE.of(clue), 1, patterns.iter().map(|&(_, helper)| helper));
        for (at, other) in board.size.ring(cell).into_iter().enumerate().filter_map(|(at, place)| Some((at, place?))) {
            for is_shaded in [true, false] {
                let agreeing = patterns.iter().filter(|&&(pattern, _)| (pattern >> at & 1 == 1) == is_shaded);
                let helpers = agreeing.map(|&(_, helper)| helper);
                statement.exactly(RING_CELL.of(clue), 1, helpers.chain([mark(other).is(!is_shaded)]));
            }
        }
    }
}

fn helper(board: &Board, [cell, pattern, _]: Meaning, holds: bool, _: Option<Clue>) -> Fact<'static> {
    let ring = board.size.ring(cell);
    let mut shaded: Vec<usize> = crate::random::bits_of(pattern as u64).filter_map(|at| ring[at]).collect();
    shaded.sort_unstable();
    let names: Vec<String> = shaded.into_iter().map(|other| cell_name(board.size, other)).collect();
    let way = if names.is_empty() { "no cell".into() } else { format!("({})", names.join(", ")) };
    let subject = format!("the clue at {}", cell_name(board.size, cell));
    Fact::new(subject, if holds { "is met by" } else { "is not met by" }, way)
}

fn draft(size: Size, _: &Style, rng: &mut Rng) -> Option<Draft> {
    let is_left_open: Vec<bool> = (0..size.cells()).map(|_| rng.random_bool(LEFT_OPEN)).collect();
    let solution = wall::grow(size, rng, |_, cell, _| !is_left_open[cell]);
    // A wall that was hemmed in early would leave most of the board bare.
    (3 * solution.marks(0..size.cells()) >= size.cells()).then(|| with_all_clues(solution))
}

fn with_all_clues(solution: Grid) -> Draft {
    let value = |cell: usize| if solution.is_marked(cell) { BLANK } else { clue_at(&solution, cell) };
    Draft { board: Board::of_values(Grid::from_fn(solution.size, value)), solution }
}

/// In a URL, a clue of one run is its digit, and that of four is a 9. One of two or three runs is a number of two digits
/// in base 36: it starts from the first of these, and has its runs as digits in the second.
const TWO_RUNS: (usize, usize) = (360, 6);
const THREE_RUNS: (usize, usize) = (396, 4);
const FOUR_RUNS: usize = 9;

fn read_link(body: &mut link::Body, board: &mut Board) -> Result<(), String> {
    let codes = body.places(board.size.cells(), |body| {
        let runs = match body.digit()? as usize {
            length @ ..FOUR_RUNS => vec![length],
            FOUR_RUNS => vec![1; 4],
            first => {
                let number = first * 36 + body.digit()? as usize;
                let (count, (start, base)) = if number < THREE_RUNS.0 { (2, TWO_RUNS) } else { (3, THREE_RUNS) };
                let runs = (0..count).map(|place| (number - start) / base.pow(place) % base);
                runs.filter(|_| number - start < base.pow(count)).collect()
            }
        };
        Ok((code_of(runs).ok_or("it has a clue '?', or one that no ring can meet")?, 0))
    })?;
    board.values = codes.into_iter().map(|code| code.unwrap_or(BLANK)).collect();
    Ok(())
}

fn write_link(board: &Board) -> String {
    link::places(board.values.iter().map(|&code| (code != BLANK).then_some(code)), |code| {
        let runs = CLUES[usize::from(code)];
        let (start, base) = match runs.len() {
            1 => return runs.into(),
            2 => TWO_RUNS,
            3 => THREE_RUNS,
            _ => return FOUR_RUNS.to_string(),
        };
        let number = start + runs.bytes().fold(0, |number, run| number * base + usize::from(run - b'0'));
        [number / 36, number % 36].into_iter().map(link::digit).collect()
    })
}

fn draw(canvas: &mut picture::Canvas) {
    canvas.shade(picture::INK);
    canvas.grid();
    for (cell, code) in canvas.board.clues(BLANK) {
        let places: &[(usize, usize)] = match CLUES[code].len() {
            1 => &[],
            2 => &[(6, 10), (14, 17)],
            3 => &[(5, 9), (15, 9), (10, 18)],
            _ => &[(6, 9), (14, 9), (6, 18), (14, 18)],
        };
        match places {
            [] => canvas.label(cell, CLUES[code]),
            _ => canvas.small_texts(cell, CLUES[code].chars().zip(places.iter().copied())),
        }
    }
}
