//! Minesweeper on paper: each clue counts the mines around it.

mod sketch;

use crate::stated::prelude::*;

const CLOSED: u8 = 9;
/// As on published boards.
const SHARE_OF_MINES: f64 = 0.3;

const RULES: [&str; 3] = ["unknown_code", "wrong_clue", "mine_on_clue"];
const WRONG_CLUE: Rule = Rule::new(1);
const MINE_ON_CLUE: Rule = Rule::new(2);

static FACTS: Facts = Facts {
    name: "minesweeper",
    title: "Minesweeper",
    default_side: 8,
    max_side: 64,
    violations: &RULES,
    mark: Some((MARK, "mines")),
    methods: &[rules_baseline(|board, _, _, _| MINESWEEPER.by_direct_rules(board))],
    notation: &MINESWEEPER,
};

static WORDING: Wording = Wording {
    states: &[(0, "has", "no mine"), (MARK, "has", "a mine")],
    rules: &[
        Why::NONE,
        Why::two_sided(
            Saying::new(
                "clue is met",
                Voice::Count,
                "the {value} at {place} [is met by {yes}|allows no mine around it], so {told}",
                "the {value} at {place} has too many mines[, with {yes}]",
            ),
            Saying::new(
                "clue needs all",
                Voice::Count,
                "the {value} at {place} has no other cells left for its mine{s}, so {told}",
                "the {value} at {place} has too few cells left for its mine{s}",
            ),
        ),
        Why::NONE,
    ],
    ..Wording::PLAIN
};

pub(crate) static MINESWEEPER: Genre = Genre {
    facts: &FACTS,
    shape: Shape::Any,
    packing: Packing { edges: Edges::None, margin: Margin::None },
    values: Values { name: "clues", blank: CLOSED, largest: Some(CLOSED), writing: Writing::Count, stay_open: false },
    choice: Choice::Mark("*"),
    disguise: Disguise::None,
    validate: |_| Ok(()),
    rules: &RULES,
    patterns: 0,
    check,
    state,
    hints: |_, _| {},
    lengths: Lengths { medium: 2, hard: 4 },
    flags: &[],
    complete: |_, _| Ok(()),
    draft: |size, _, rng| Some(with_all_clues(Grid::from_fn(size, |_| rng.random_bool(SHARE_OF_MINES).into()))),
    change: |draft, cell, rng| Some(with_all_clues(draft.solution.flipped(draft.board.size.near(cell, rng)))),
    shortcuts: Shortcuts { changes_keep_rules: true, sketch: sketch::of, ..Shortcuts::NONE },
    temperature: 2.0,
    thinning: Thinning::CELLS,
    words: Words {
        rules: "Find the mines. A number says how many of the 8 cells around it hold a mine, and is no mine itself. \
                The total of mines is not given.",
        board: "A cell is a number from 0 to 8, or . for a closed one.",
        picture: "A grey cell is closed.",
        answer: "Write * for a mine, and copy every other cell unchanged.",
        legend: "* a mine, . a closed or an empty cell",
        codes: ["0 to 8 a clue, 9 a closed cell", "1 a mine, 0 none"],
    },
    wording: &WORDING,
    link: Some(link::Link {
        names: &["mines"],
        read: |body, board| body.cells(board, CLOSED),
        write: |board| link::cells(board, CLOSED),
    }),
    game: None,
    draw,
};

fn check(board: &Board, answer: &Grid, broken: &mut Broken) {
    for (cell, number) in board.clues(CLOSED) {
        broken.unless(answer.marks(board.size.around(cell)) == number, WRONG_CLUE, cell);
        broken.unless(!answer.is_marked(cell), MINE_ON_CLUE, cell);
    }
}

fn state(board: &Board, statement: &mut Statement) {
    for (cell, number) in board.clues(CLOSED) {
        let clue = Clue::cell(cell);
        statement.holds(MINE_ON_CLUE.of(clue), !mark(cell));
        statement.exactly(WRONG_CLUE.of(clue), number, board.size.around(cell).map(mark));
    }
}

fn with_all_clues(solution: Grid) -> Draft {
    let size = solution.size;
    let value = |cell: usize| if solution.is_marked(cell) { CLOSED } else { solution.marks(size.around(cell)) as u8 };
    Draft { board: Board::of_values(Grid::from_fn(size, value)), solution }
}

fn draw(canvas: &mut picture::Canvas) {
    const BALL: &str = "m5.5 10a4.5 4.5 0 1 1 9 0a4.5 4.5 0 1 1 -9 0";
    const SPIKES: &str = "m9.3 3h1.4v6.3h6.3v1.4h-6.3v6.3h-1.4v-6.3h-6.3v-1.4h6.3z";
    canvas.shape(|value, _| value == CLOSED, "h20v20h-20z", "#e8eaee");
    canvas.grid();
    canvas.marks(BALL, picture::INK);
    canvas.marks(SPIKES, picture::INK);
    canvas.clues(picture::WHITE);
}
