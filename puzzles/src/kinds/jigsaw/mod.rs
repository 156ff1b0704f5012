//! Jigsaw Sudoku: each digit once in each row, column and region, where the regions have any shape.

mod sketch;

use crate::View;
use crate::stated::prelude::*;
use crate::stated::{latin, regions};

/// The tries at an exchange of cells between two regions, for each cell. By then no trace of their first shape is left.
const EXCHANGES_A_CELL: usize = 8;
/// The chance of one that adds a border. The regions are then as compact as published ones.
const LONGER_BORDERS: f64 = 0.6;

const RULES: [&str; 6] =
    ["no_digit", "repeated_digit", "changed_given", "region_repeat", "line_in_region", "leftovers"];
const REGION_REPEAT: Rule = Rule::new(3);
const LINE_IN_REGION: Rule = Rule::new(4);
const LEFTOVERS: Rule = Rule::new(5);

static FACTS: Facts = Facts {
    name: "jigsaw",
    title: "Jigsaw Sudoku",
    default_side: 9,
    max_side: 12,
    violations: RULES.split_at(4).0,
    mark: None,
    methods: &[rules_baseline(|board, _, _, _| JIGSAW.by_direct_rules(board))],
    notation: &JIGSAW,
};

static WORDING: Wording = Wording {
    states: &[],
    rules: &[
        latin::ONE_DIGIT,
        latin::ONCE_IN_LINE,
        Why::NONE,
        Why::two_sided(
            Saying::at_a_glance("digit in region", "a region has more than one {digit}[, at {yes}]"),
            latin::hidden_single(
                "{told}, as its region has no other place for it",
                "the region of {first} has no place left for {digit}",
            ),
        ),
        Why::NONE,
        Why::new(
            "leftovers",
            Voice::Area,
            "the leftovers of {own} give {counted} the same digits as {others}[, and {known}], so {told}",
            "the leftovers of {own} give {counted} the same digits as {others}[, while {known}]",
        )
        .unreported(),
    ],
    own_phrase: lines_of_leftovers,
    ..Wording::PLAIN
};

pub(crate) static JIGSAW: Genre = Genre {
    facts: &FACTS,
    shape: Shape::Square,
    packing: Packing { edges: Edges::Borders, margin: Margin::None },
    values: latin::DIGITS,
    choice: Choice::Digit,
    disguise: Disguise::Renumbered,
    validate,
    rules: &RULES,
    patterns: 2,
    check,
    state,
    hints,
    lengths: Lengths { medium: 3, hard: 6 },
    flags: &[],
    complete: |_, _| Ok(()),
    draft,
    change: |_, _, _| None,
    shortcuts: Shortcuts { sketch: sketch::of, ..Shortcuts::NONE },
    temperature: 2.0,
    thinning: Thinning { is_gentle: true, ..Thinning::CELLS },
    words: Words {
        rules: "Fill every cell with a digit from 1 to the number of rows, so that each digit stands once in each row, each \
                column and each region.",
        board: "A cell is the letter of its region, and then its digit if that is given.",
        answer: latin::ANSWER,
        picture: "Thick lines part the regions.",
        legend: "a letter names a region",
        codes: ["4 times the digit, plus 1 for a border on the right and 2 for one below", "the digit"],
    },
    wording: &WORDING,
    link: None,
    game: Some(game_id::Game {
        name: "solo",
        // After the j comes the symmetry of the clues.
        options: &["j", "ja", "jr2", "jr4", "jm2", "jmd2", "jm4", "jmd4", "jm8"],
        read: read_game_id,
    }),
    draw,
};

fn validate(board: &Board) -> Result<(), String> {
    board.check_borders()?;
    let side = board.size.rows;
    board.regions().into_iter().find(|region| region.len() != side).map_or(Ok(()), |region| {
        let place = place_of(board.size, region[0]);
        Err(format!("its regions are uneven: the one at {place} has {} cells, and each needs {side}", region.len()))
    })
}

fn check(board: &Board, answer: &Grid, broken: &mut Broken) {
    latin::check(board, answer, broken);
    for region in board.regions() {
        latin::check_house(REGION_REPEAT, region.into_iter(), answer, broken);
    }
}

fn state(board: &Board, statement: &mut Statement) {
    latin::state(board, statement);
    for region in board.regions() {
        latin::state_house(REGION_REPEAT, board.size, region.iter().copied(), statement);
    }
    state_leftovers(board, statement);
}

/// The law of leftovers. The first few rows or columns have the same digits as just as many regions. So the cells that
/// only those lines have hold the same digits as the cells that only those regions have.
fn leftovers(size: Size, regions: &[Vec<usize>]) -> Vec<[Vec<usize>; 2]> {
    let (mut regions, mut leftovers): (Vec<&Vec<usize>>, _) = (regions.iter().collect(), Vec::new());
    let (rows, columns): (Vec<usize>, Vec<usize>) = size.places().unzip();
    for line_of in [rows, columns] {
        for lines in 1..size.rows {
            let is_within = |cell: usize| line_of[cell] < lines;
            regions.sort_by_cached_key(|region| region.iter().filter(|&&cell| !is_within(cell)).count());
            let (nearest, others) = regions.split_at(lines.min(regions.len()));
            let inside = others.iter().copied().flatten().copied().filter(|&cell| is_within(cell)).collect();
            let outside = nearest.iter().copied().flatten().copied().filter(|&cell| !is_within(cell)).collect();
            leftovers.push([inside, outside]);
        }
    }
    leftovers
}

fn state_leftovers(board: &Board, statement: &mut Statement) {
    for [inside, outside] in leftovers(board.size, &board.regions()) {
        for digit in 1..=board.size.rows {
            let holds = |cell: &usize| latin::digit(board.size, *cell, digit);
            let literals = inside.iter().map(holds).chain(outside.iter().map(|cell| !holds(cell)));
            statement.exactly(LEFTOVERS, outside.len(), literals);
        }
    }
}

/// The first few rows or columns, which become whole regions by an exchange of these cells.
fn lines_of_leftovers(board: &Board, Counted { cells: [inside, outside], .. }: &Counted) -> String {
    let cols = board.size.cols;
    let rows = inside.iter().map(|cell| cell / cols + 1).max().unwrap_or(0);
    let is_in_regions =
        |cell: usize| if cell / cols < rows { !inside.contains(&cell) } else { outside.contains(&cell) };
    let keeps_to_borders =
        |[one, other]: [usize; 2]| board.edge(one, other) > 0 || is_in_regions(one) == is_in_regions(other);
    let are_rows = outside.iter().all(|cell| cell / cols >= rows) && board.size.pairs().all(keeps_to_borders);
    let columns = inside.iter().map(|cell| cell % cols + 1).max().unwrap_or(0);
    match if are_rows { ("row", rows) } else { ("column", columns) } {
        (line, 1) => format!("{line} 1"),
        (line, count) => format!("{line}s 1 to {count}"),
    }
}

/// The leftovers, and the cells that share both a line and a region, as in a Sudoku's graph.
fn hints(board: &Board, statement: &mut Statement) {
    state_leftovers(board, statement);
    let (size, regions) = (board.size, board.region_numbers());
    for line in size.lines() {
        let mut cells: Vec<usize> = line.collect();
        cells.sort_by_key(|&cell| regions[cell]);
        for shared in cells.chunk_by(|&one, &other| regions[one] == regions[other]) {
            for digit in 1..=size.rows {
                statement.at_most(LINE_IN_REGION, 1, shared.iter().map(|&cell| latin::digit(size, cell, digit)));
            }
        }
    }
}

/// Starts from a Sudoku's boxes, or from stripes where the side has none. Some shapes have no solution.
fn draft(size: Size, _: &Style, rng: &mut Rng) -> Option<Draft> {
    let boxes = crate::kinds::sudoku::box_size(size.rows);
    let mut numbers: Vec<usize> =
        size.places().map(|(row, col)| row / boxes.rows * boxes.rows + col / boxes.cols).collect();
    for _ in 0..EXCHANGES_A_CELL * size.cells() {
        exchange(size, &mut numbers, rng);
    }
    let mut board = Board::new(size, 0, Margin::None);
    board.set_regions(&numbers);
    // The order of the search must not show.
    let view = *View::ALL.choose(rng).expect("there are some");
    let solution = sketch::fill(&board, rng)?.viewed(view);
    board.set_regions(&Grid::from_fn(size, |cell| numbers[cell] as u8).viewed(view).cells);
    Some(Draft { board: Board { values: solution.cells.clone(), ..board }, solution })
}

/// A random cell goes to the region next to it, which gives one back.
fn exchange(size: Size, numbers: &mut [usize], rng: &mut Rng) {
    let cell = rng.random_range(0..size.cells());
    let giver = numbers[cell];
    let ties =
        |numbers: &[usize], cell: usize| size.sides(cell).filter(|&side| numbers[side] == numbers[cell]).count() as i32;
    let mut lost_ties = ties(numbers, cell);
    let Some(taker) = regions::give_away(size, numbers, cell, rng) else { return };
    lost_ties -= ties(numbers, cell);
    let can_go_back = |&other: &usize| {
        let borders_giver = || size.sides(other).any(|side| numbers[side] == giver);
        numbers[other] == taker && other != cell && borders_giver() && size.is_skirted(other, |at| numbers[at] == taker)
    };
    let returned = (0..size.cells()).filter(can_go_back).choose(rng).unwrap_or(cell);
    lost_ties += ties(numbers, returned);
    numbers[returned] = giver;
    lost_ties -= ties(numbers, returned);
    if rng.random::<f64>() > LONGER_BORDERS.powi(lost_ties) {
        numbers[returned] = taker;
        numbers[cell] = giver;
    }
}

/// The digits, and then the borders: first those within each row, and then those within each column.
fn read_game_id(description: &str, board: &mut Board) -> Result<(), String> {
    let (digits, borders) = description.split_once(',').ok_or("it has no regions")?;
    game_id::digits(digits, board)?;
    let pairs: Vec<(usize, usize)> = board.size.lines().flat_map(|line| line.clone().zip(line.skip(1))).collect();
    for ((one, other), border) in pairs.iter().zip(game_id::things(borders, pairs.len(), game_id::usual_gap)?) {
        board.set_edge(*one, *other, border.is_some().into());
    }
    Ok(())
}

fn draw(canvas: &mut picture::Canvas) {
    canvas.grid();
    canvas.borders();
    canvas.digits();
}
