//! Nonogram: fill cells, so that each line has the runs that its list names, in their order.

mod waves;

use crate::grid::SIDES;
use crate::stated::prelude::*;

/// As on published boards.
const SHARE_FILLED: f64 = 0.51;
/// A picture has shapes. So for this many cells of its side beyond the first few, each cell of some noise copies a
/// neighbour once. A large board also needs them to have one solution.
const NOISY_SIDE: f64 = 6.0;
const SIDE_A_COPY: f64 = 4.0;

const RULES: [&str; 5] = ["unknown_code", "wrong_runs", "run_order", "run_covers", "between_runs"];
const WRONG_RUNS: Rule = Rule::new(1);
/// A run starts after the one before it has ended.
const RUN_ORDER: Rule = Rule::new(2);
const RUN_COVERS: Rule = Rule::new(3);
const BETWEEN_RUNS: Rule = Rule::new(4);

static FACTS: Facts = Facts {
    name: "nonogram",
    title: "Nonogram",
    default_side: 10,
    max_side: 50,
    violations: RULES.split_at(2).0,
    mark: Some((MARK, "filled cells")),
    methods: &[rules_baseline(|board, _, _, _| NONOGRAM.by_direct_rules(board))],
    notation: &NONOGRAM,
};

/// To a player, all the rules of a line are one.
const fn in_line(name: &'static str) -> Why {
    let inference = "[{own}, so|{place} is {value}, and {known}, so however its runs lie,|{place} is {value}, so \
                 however its runs lie,] {told}";
    let breach = "[as {known}, ]{place} cannot be [{value}|empty]";
    Why::new(name, Voice::Clue, inference, breach).breaking(WRONG_RUNS)
}

static WORDING: Wording = Wording {
    states: &[(0, "is", "empty"), (MARK, "is", "filled")],
    rules: &[Why::NONE, in_line("one start"), in_line("runs in order"), in_line("run covers"), in_line("between runs")],
    helpers: Helpers::Folded,
    helper,
    own_phrase: plain_case,
    ..Wording::PLAIN
};

pub(crate) static NONOGRAM: Genre = Genre {
    facts: &FACTS,
    shape: Shape::Any,
    packing: Packing { edges: Edges::None, margin: Margin::Lists },
    values: Values { name: "cells", blank: 0, largest: Some(0), writing: Writing::Symbols(&["."]), stay_open: false },
    choice: Choice::Mark("#"),
    disguise: Disguise::None,
    validate: |_| Ok(()),
    rules: &RULES,
    patterns: 0,
    check,
    state,
    hints: |_, _| {},
    lengths: Lengths { medium: 4, hard: 8 },
    flags: &[],
    complete: |_, _| Ok(()),
    draft,
    change: |draft, cell, _| Some(with_lists(draft.solution.flipped(cell))),
    shortcuts: Shortcuts { changes_keep_rules: true, verdict: waves::verdict, ..Shortcuts::NONE },
    temperature: 2.0,
    thinning: Thinning::NONE,
    words: Words {
        rules: "Fill some cells. The list of each row and each column gives the lengths of its runs of filled cells, in \
                their order. At least one empty cell parts two runs. A line with no number has no filled cell.",
        board: "Each . is a cell. A column's list stands above it, and a row's on its left, padded with -.",
        picture: "The lists stand above the grid and on its left.",
        answer: "Leave out the lists. Write # for a filled cell, and . for an empty one.",
        legend: "# a filled cell, - pads a list",
        codes: ["0 a cell; in the margin 100 plus the length of a run, or 99", "1 a filled cell, 0 an empty one"],
    },
    wording: &WORDING,
    link: Some(link::Link {
        names: &["nonogram"],
        read: |body, board| body.margins(board, Margin::Lists),
        write: |board| link::margins(board, Margin::Lists),
    }),
    game: Some(game_id::Game { name: "pattern", options: &[""], read: read_game_id }),
    draw,
};

/// A line has up to 64 cells.
fn runs(answer: &Grid, cells: impl Iterator<Item = usize>) -> Numbers {
    let mut filled = cells.enumerate().fold(0, |filled, (at, cell)| filled | u64::from(answer.is_marked(cell)) << at);
    let mut runs = Numbers::new();
    while filled != 0 {
        filled >>= filled.trailing_zeros();
        runs.push(filled.trailing_ones() as u8);
        filled >>= filled.trailing_ones();
    }
    runs
}

fn check(board: &Board, answer: &Grid, broken: &mut Broken) {
    for (line, (cells, list)) in board.size.lines().zip(&board.margins).enumerate() {
        broken.unless_clue(runs(answer, cells) == *list, WRONG_RUNS, Clue::margin(line));
    }
}

/// A run, and for each place after its earliest the helper that says: it starts here or later.
#[derive(Clone, Copy)]
struct Run<'a> {
    earliest: usize,
    length: usize,
    later: &'a [Literal],
}

impl Run<'_> {
    fn starts_after(&self, at: usize) -> Literal {
        at.checked_sub(self.earliest).map_or(Literal::TRUE, |shift| *self.later.get(shift).unwrap_or(&Literal::FALSE))
    }

    /// It covers this place, or a later one.
    fn reaches(&self, at: usize) -> Literal {
        at.checked_sub(self.length).map_or(Literal::TRUE, |before| self.starts_after(before))
    }
}

fn state(board: &Board, statement: &mut Statement) {
    for (line, (cells, list)) in board.size.lines().zip(&board.margins).enumerate() {
        state_line(Clue::margin(line), &cells.map(mark).collect::<Vec<_>>(), list, statement);
    }
}

fn state_line(clue: Clue, cells: &[Literal], list: &[u8], statement: &mut Statement) {
    let with_gaps: usize = list.iter().map(|&length| usize::from(length) + 1).sum();
    let Some(slack) = (cells.len() + 1).checked_sub(with_gaps) else { return statement.some(WRONG_RUNS.of(clue), []) };
    let (mut earliest, mut before) = (0, None::<Run>);
    let mut helpers = Vec::with_capacity(slack * list.len());
    for (number, &length) in list.iter().enumerate() {
        helpers.extend((earliest..earliest + slack).map(|place| statement.helper([clue.at(), number, place])));
        earliest += usize::from(length) + 1;
    }
    earliest = 0;
    for (number, &length) in list.iter().enumerate() {
        let run = Run { earliest, length: length.into(), later: &helpers[number * slack..][..slack] };
        for pair in run.later.windows(2) {
            statement.some(WRONG_RUNS.of(clue), [pair[0], !pair[1]]);
        }
        for (&pushing, &pushed) in before.iter().flat_map(|before| before.later.iter().zip(run.later)) {
            statement.some(RUN_ORDER.of(clue), [!pushing, pushed]);
        }
        for (at, &cell) in cells.iter().enumerate().skip(earliest).take(slack + run.length) {
            statement.some(RUN_COVERS.of(clue), [run.starts_after(at), !run.reaches(at), cell]);
        }
        for (at, &cell) in cells.iter().enumerate().take(earliest + slack).skip(earliest.saturating_sub(1)) {
            let is_reached = before.as_ref().map_or(Literal::FALSE, |before| before.reaches(at));
            statement.some(BETWEEN_RUNS.of(clue), [is_reached, !run.starts_after(at), !cell]);
        }
        earliest += run.length + 1;
        before = Some(run);
    }
    for (at, &cell) in cells.iter().enumerate().skip(earliest.saturating_sub(1)) {
        let is_reached = before.as_ref().map_or(Literal::FALSE, |last| last.reaches(at));
        statement.some(BETWEEN_RUNS.of(clue), [is_reached, !cell]);
    }
}

fn helper(board: &Board, [line, run, place]: Meaning, holds: bool, _: Option<Clue>) -> Fact<'static> {
    let cell = board.size.lines().nth(line).and_then(|mut cells| cells.nth(place)).expect("it is in the line");
    let list = &board.margins[line];
    let is_alike = |length: &&u8| **length == list[run];
    let mut subject = format!("the {} of {}", list[run], line_name(board.size, line));
    if list.iter().filter(is_alike).count() > 1 {
        subject += &format!(" that is its run {}", run + 1);
    }
    Fact::new(subject, if holds { "starts after" } else { "starts no later than" }, cell_name(board.size, cell))
}

/// Why a line is decided, where a player need not try its runs.
fn plain_case(board: &Board, Counted { clue, position, .. }: &Counted) -> String {
    let line = clue.expect("a line has its list").at();
    let (list, name) = (&board.margins[line], line_name(board.size, line));
    let cells: Vec<usize> = board.size.lines().nth(line).expect("it is a line").collect();
    let count =
        |code: u8| position.as_ref().map_or(0, |grid| cells.iter().filter(|&&cell| grid.cells[cell] == code).count());
    let total: usize = list.iter().map(|&length| usize::from(length)).sum();
    let runs = list.iter().map(u8::to_string).collect::<Vec<_>>().join(" ");
    if list.is_empty() {
        format!("{name} has no run")
    } else if total + list.len() == cells.len() + 1 {
        format!("{name} is {runs}, which needs all {} cells", cells.len())
    } else if count(MARK) == total {
        format!("{name} is {runs}, and all of that is filled")
    } else if cells.len() - count(0) == total {
        format!("{name} is {runs}, which needs each cell that is left")
    } else {
        String::new()
    }
}

fn draft(size: Size, _: &Style, rng: &mut Rng) -> Option<Draft> {
    let mut picture = Grid::from_fn(size, |_| rng.random_bool(SHARE_FILLED).into());
    let copies = ((size.cells() as f64).sqrt() - NOISY_SIDE) / SIDE_A_COPY * size.cells() as f64;
    for _ in 0..copies as usize {
        let (cell, side) = (rng.random_range(0..size.cells() as u32) as usize, rng.random_range(0..SIDES.len() as u32));
        let other = size.step(cell, SIDES[side as usize]).unwrap_or(cell);
        picture.cells[cell] = picture.cells[other];
    }
    Some(with_lists(picture))
}

fn with_lists(solution: Grid) -> Draft {
    let margins = solution.size.lines().map(|line| runs(&solution, line)).collect();
    Draft { board: Board { margins, ..Board::new(solution.size, 0, Margin::None) }, solution }
}

/// The lists of the columns, and then those of the rows.
fn read_game_id(description: &str, board: &mut Board) -> Result<(), String> {
    if description.contains(',') {
        return Err("some of its cells are given".into());
    }
    let list = |list: &str| list.split_terminator('.').filter(|&run| run != "0").map(game_id::number).collect();
    board.margins = game_id::exactly(board.margins.len(), description.split('/').map(list).collect::<Result<_, _>>()?)?;
    board.margins.rotate_left(board.size.cols);
    Ok(())
}

fn draw(canvas: &mut picture::Canvas) {
    canvas.shade(picture::INK);
    canvas.grid();
}
