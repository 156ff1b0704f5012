//! Tents: pitch a tent beside each tree, so that no two touch and each line has as many as its number says.

mod waves;

use crate::stated::prelude::*;
use crate::stated::wall;

const GRASS: u8 = 0;
const TREE: u8 = 1;
/// As on published boards.
const CELLS_A_TREE: f64 = 5.2;
/// In a URL, a digit below this is a tree and a gap. Any other is only a gap.
const FIRST_BARE_GAP: usize = 18;

const RULES: [&str; 5] = ["unknown_code", "tree_without_tent", "tent_without_tree", "tents_touch", "wrong_line_count"];
const TREE_WITHOUT_TENT: Rule = Rule::new(1);
const TENT_WITHOUT_TREE: Rule = Rule::new(2);
const TENTS_TOUCH: Rule = Rule::new(3);
const WRONG_LINE_COUNT: Rule = Rule::new(4);

static FACTS: Facts = Facts {
    name: "tents",
    title: "Tents",
    default_side: 10,
    max_side: 40,
    violations: &RULES,
    mark: Some((MARK, "tents")),
    methods: &[rules_baseline(|board, _, _, _| TENTS.by_direct_rules(board))],
    notation: &TENTS,
};

static WORDING: Wording = Wording {
    states: &[(0, "has", "no tent"), (MARK, "has", "a tent")],
    rules: &[
        Why::NONE,
        Why::two_sided(
            Saying::at_a_glance("tree has its tent", "the tree at {place} is the only one left for two tents")
                .breaking(TENT_WITHOUT_TREE),
            Saying::new(
                "tree needs a tent",
                Voice::Count,
                "the tree at {place} has no other place left for its tent, so [{then}|{told}]",
                "the tree at {place} has no place left for a tent of its own",
            ),
        ),
        Why::two_sided(
            Saying::new(
                "tent has one tree",
                Voice::Link,
                "[{known}|a tree has its tent at {cells}], so {told}",
                "{first} cannot serve each tree that needs it",
            )
            .breaking(TREE_WITHOUT_TENT),
            Saying::new(
                "tent has one tree",
                Voice::Wave,
                "{told}, as [{?cells}{?premises}each tree beside {them} has its tent elsewhere|{?cells}no tree \
                 stands beside {them}|no other tree is left to pair with]",
                "the tent at {first} has no tree of its own",
            ),
        ),
        Why::new(
            "tents apart",
            Voice::Cause,
            "the tent at {yes} may touch no other, so {told}",
            "the tents at {yes} touch",
        ),
        Why::two_sided(
            Saying::new(
                "line is full",
                Voice::Count,
                "{place} [has its {value} tent{s} at {yes}|is marked 0], so {told}",
                "{place} has more than {value} tent{s}[, with {yes}]",
            ),
            Saying::new(
                "line needs all",
                Voice::Count,
                "{place} has no other room for its {value} tent{s}, so {told}",
                "{place} has too little room for its {value} tent{s}",
            ),
        ),
    ],
    helpers: Helpers::Claims,
    helper,
    ..Wording::PLAIN
};

pub(crate) static TENTS: Genre = Genre {
    facts: &FACTS,
    shape: Shape::Any,
    packing: Packing { edges: Edges::None, margin: Margin::Before },
    values: Values {
        name: "trees",
        blank: GRASS,
        largest: Some(TREE),
        writing: Writing::Symbols(&[".", "T"]),
        stay_open: false,
    },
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
    draft,
    change,
    shortcuts: Shortcuts { verdict: waves::verdict, ..Shortcuts::NONE },
    temperature: 2.0,
    thinning: Thinning::NONE,
    words: Words {
        rules: "Pitch tents on empty cells, so that the tents and the trees pair off, and each pair shares a side. A tent \
                may also stand beside other trees. No two tents may touch, not even at a corner. A number says how many \
                tents its row or column holds.",
        board: "The first line has the columns' numbers, and each other line begins with its row's, where - is no number. \
                A cell is T for a tree, or . for an empty one.",
        picture: "The numbers stand above the grid and on its left.",
        answer: "Leave out the numbers. Write * for a tent, and copy every other cell unchanged.",
        legend: "T a tree, * a tent",
        codes: ["0 an empty cell, 1 a tree; in the margin 100 plus a line's tents, or 99", "1 a tent, 0 none"],
    },
    wording: &WORDING,
    link: Some(link::Link { names: &["tents"], read: read_link, write: write_link }),
    game: Some(game_id::Game { name: "tents", options: &[""], read: read_game_id }),
    draw,
};

fn check(board: &Board, answer: &Grid, broken: &mut Broken) {
    let mut tree_of = vec![None; board.size.cells()];
    for (tree, _) in board.clues(GRASS) {
        broken.unless(find_tent(board, answer, tree, &mut tree_of, &mut Vec::new()), TREE_WITHOUT_TENT, tree);
    }
    for tent in answer.cells_where(|code| code == MARK) {
        broken.unless(tree_of[tent].is_some(), TENT_WITHOUT_TREE, tent);
    }
    broken.where_marks_touch(TENTS_TOUCH, answer);
    for (clue, cells, number) in board.numbered_sights() {
        broken.unless_clue(answer.marks(cells) == number, WRONG_LINE_COUNT, clue);
    }
}

/// Gives a tree a tent of its own, even one whose tree can then be given another.
fn find_tent(board: &Board, answer: &Grid, tree: usize, tree_of: &mut [Option<usize>], tried: &mut Vec<usize>) -> bool {
    for tent in board.size.sides(tree).filter(|&side| answer.is_marked(side) && board.values[side] == GRASS) {
        if !tried.contains(&tent) {
            tried.push(tent);
            if tree_of[tent].is_none_or(|other| find_tent(board, answer, other, tree_of, tried)) {
                tree_of[tent] = Some(tree);
                return true;
            }
        }
    }
    false
}

/// A helper says that a tree has its tent on one side.
fn state(board: &Board, statement: &mut Statement) {
    let size = board.size;
    let mut pairings: Vec<(usize, Literal)> = Vec::new();
    for (tree, _) in board.clues(GRASS) {
        let first = pairings.len();
        pairings.extend(
            size.sides(tree)
                .filter(|&side| board.values[side] == GRASS)
                .map(|side| (side, statement.helper([tree, side, 0]))),
        );
        statement.exactly(TREE_WITHOUT_TENT.of(Clue::cell(tree)), 1, pairings[first..].iter().map(|pairing| pairing.1));
    }
    pairings.sort_unstable();
    let mut later = pairings.into_iter().peekable();
    for cell in 0..size.cells() {
        let ending_here = std::iter::from_fn(|| later.next_if(|pairing| pairing.0 == cell)).map(|pairing| pairing.1);
        statement.exactly(TENT_WITHOUT_TREE, 1, ending_here.chain([!mark(cell)]));
    }
    wall::state_apart(TENTS_TOUCH, size, statement);
    for (clue, cells, number) in board.numbered_sights() {
        statement.exactly(WRONG_LINE_COUNT.of(clue), number, cells.into_iter().map(mark));
    }
}

fn helper(board: &Board, [tree, side, _]: Meaning, holds: bool, _: Option<Clue>) -> Fact<'static> {
    let subject = format!("the tree at {}", cell_name(board.size, tree));
    Fact::new(subject, if holds { "has its tent at" } else { "does not have its tent at" }, cell_name(board.size, side))
}

fn draft(size: Size, _: &Style, rng: &mut Rng) -> Option<Draft> {
    let mut draft = Draft { board: Board::new(size, GRASS, Margin::Before), solution: Grid::filled(size, 0) };
    let mut cells: Vec<usize> = (0..size.cells()).collect();
    cells.shuffle(rng);
    let wanted = (size.cells() as f64 / CELLS_A_TREE).ceil() as usize;
    let pitched = cells.into_iter().filter_map(|cell| pitch(&mut draft, cell, rng)).take(wanted).count();
    (pitched > 0).then(|| with_numbers(draft))
}

/// Puts a tent in a cell, and its tree beside it, if there is room.
fn pitch(Draft { board, solution }: &mut Draft, cell: usize, rng: &mut Rng) -> Option<()> {
    if board.values[cell] == TREE || solution.is_marked(cell) || solution.marks(board.size.around(cell)) > 0 {
        return None;
    }
    let tree = board.size.sides(cell).filter(|&side| board.values[side] == GRASS).choose(rng)?;
    (board.values[tree], solution.cells[cell]) = (TREE, MARK);
    Some(())
}

fn with_numbers(mut draft: Draft) -> Draft {
    draft.board.margins =
        draft.board.size.lines().map(|line| Numbers::from_elem(draft.solution.marks(line) as u8, 1)).collect();
    draft
}

/// Takes a tent and a tree away near the cell, and pitches them again near there.
fn change(draft: &Draft, cell: usize, rng: &mut Rng) -> Option<Draft> {
    let (size, mut changed) = (draft.board.size, draft.clone());
    let tent = size.around(cell).chain([cell]).filter(|&other| draft.solution.is_marked(other)).choose(rng)?;
    let tree = size.sides(tent).filter(|&side| draft.board.values[side] == TREE).choose(rng)?;
    (changed.board.values[tree], changed.solution.cells[tent]) = (GRASS, 0);
    pitch(&mut changed, size.near(tent, rng), rng)?;
    Some(with_numbers(changed))
}

fn read_link(body: &mut link::Body, board: &mut Board) -> Result<(), String> {
    body.margins(board, Margin::Before)?;
    let mut cell = 0;
    while cell < board.size.cells() {
        let digit = body.digit()? as usize;
        board.values[cell] = u8::from(digit < FIRST_BARE_GAP);
        cell += 1 + digit % FIRST_BARE_GAP;
    }
    Ok(())
}

fn write_link(board: &Board) -> String {
    let mut body = link::margins(board, Margin::Before);
    for stretch in board.values.chunk_by(|_, &next| next == GRASS).flat_map(|stretch| stretch.chunks(FIRST_BARE_GAP)) {
        body.push(link::digit(stretch.len() - 1 + if stretch[0] == TREE { 0 } else { FIRST_BARE_GAP }));
    }
    body
}

/// The trees, and then the numbers of the columns and of the rows.
fn read_game_id(description: &str, board: &mut Board) -> Result<(), String> {
    let (trees, numbers) = description.split_once(',').ok_or("it has no numbers")?;
    let trees = game_id::things(trees, board.size.cells(), game_id::usual_gap)?;
    board.values = trees.into_iter().map(|tree| tree.is_some().into()).collect();
    let numbers = numbers
        .split(',')
        .map(|number| Ok(Numbers::from_elem(game_id::number(number)?, 1)))
        .collect::<Result<_, String>>()?;
    board.margins = game_id::exactly(board.margins.len(), numbers)?;
    board.margins.rotate_left(board.size.cols);
    Ok(())
}

fn draw(canvas: &mut picture::Canvas) {
    canvas.grid();
    canvas.shape(|value, _| value == TREE, "m8.8 11h2.4v6.5h-2.4z", "#7a4a21");
    canvas.shape(|value, _| value == TREE, "m4.5 8a5.5 5.3 0 1 1 11 0a5.5 5.3 0 1 1 -11 0", "#2f9e44");
    canvas.marks("m10 4l7.5 12.5h-5.5l-2 -5l-2 5h-5.5z", "#e8590c");
}
