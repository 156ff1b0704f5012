//! A puzzle that only states its rules. All that it shares with the others of its kind is in this folder.
//!
//! - `board` is a board as a puzzle sees it, and `packing` turns that into cell codes and back;
//! - `as_puzzle`, `repair` and `generate` put the engine to work on it, `sketch` spares the engine some of that, and
//!   `disguise` turns it;
//! - `graph` and `parts` show it to networks;
//! - `text`, `link`, `game_id` and `picture` write and draw it, and `telling` speaks of it in a step-by-step solution;
//! - `broken`, `latin`, `regions` and `wall` are what several puzzles' checks, statements and drafts have in common.

mod as_notation;
mod as_puzzle;
mod board;
mod broken;
mod disguise;
pub(crate) mod game_id;
mod generate;
mod graph;
mod known;
pub(crate) mod latin;
pub(crate) mod link;
mod margin;
mod packing;
mod parts;
pub(crate) mod picture;
pub(crate) mod regions;
mod repair;
mod sketch;
mod telling;
mod text;
pub(crate) mod wall;

pub(crate) use board::{Board, Numbers, Sign};
pub(crate) use margin::{Frame, Margin};
pub(crate) use packing::{Edges, NO_NUMBER};
pub use parts::Part;
pub(crate) use text::aligned;

/// All that a puzzle's file needs.
pub(crate) mod prelude {
    pub(crate) use super::board::{Board, Draft, Numbers, place_of};
    pub(crate) use super::broken::{Broken, UNKNOWN_CODE};
    pub(crate) use super::known::{Known, if_small, tally};
    pub(crate) use super::margin::Margin;
    pub(crate) use super::packing::{Edges, Packing};
    pub(crate) use super::sketch::{AnySketch, Next, OutOfNodes, Purpose, Sketch};
    pub(crate) use super::telling::{line_name, side_name};
    pub(crate) use super::{
        Choice, Disguise, Genre, MARK, Shape, Shortcuts, Thinning, Values, Words, Writing, game_id, link, mark, picture,
    };
    pub(crate) use crate::bits::{Bits, with_words};
    pub(crate) use crate::engine::{Clue, Island, Literal, Meaning, Place, Rule, Statement};
    pub(crate) use crate::explain::{Counted, Fact, Helpers, Saying, Voice, Why, Wording, cell_name};
    pub(crate) use crate::grading::Lengths;
    pub(crate) use crate::plane::Plane;
    pub(crate) use crate::search::rules_baseline;
    pub(crate) use crate::{Facts, Grid, Rng, Size, Style};
    pub(crate) use rand::Rng as _;
    pub(crate) use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
}

use crate::engine::Verdict;
use crate::{Flag, Grade};
use prelude::*;

/// In an answer: a star, a mine, a shaded cell or the like.
pub(crate) const MARK: u8 = 1;

/// "This cell has the mark."
pub(crate) fn mark(cell: usize) -> Literal {
    Literal::answer(cell)
}

/// A puzzle, as its file describes it. Every size and cell in it is of the playing area.
pub struct Genre {
    pub(crate) facts: &'static Facts,
    pub(crate) shape: Shape,
    pub(crate) packing: Packing,
    pub(crate) values: Values,
    pub(crate) choice: Choice,
    pub(crate) disguise: Disguise,
    /// Refuses a board whose codes are each allowed, but not together.
    pub(crate) validate: fn(&Board) -> Result<(), String>,

    /// The names of its rules. Those that an answer can break come first, and are the facts' violations.
    pub(crate) rules: &'static [&'static str],
    /// So many of the last rules are patterns, which follow from the others.
    pub(crate) patterns: usize,
    /// The specification: notes each rule that an answer breaks.
    pub(crate) check: fn(&Board, &Grid, &mut Broken),
    /// The same rules for the engine.
    pub(crate) state: fn(&Board, &mut Statement),
    /// The patterns that its own `looped` is shown. They may rest on the board's shape, but not on any clue.
    pub(crate) hints: fn(&Board, &mut Statement),
    pub(crate) lengths: Lengths,

    pub(crate) flags: &'static [Flag],
    /// Fills in the defaults of its flags, and refuses a size that has no boards.
    pub(crate) complete: fn(&mut Style, Size) -> Result<(), String>,
    /// A random solution, with all the clues that it could have.
    pub(crate) draft: fn(Size, &Style, &mut Rng) -> Option<Draft>,
    /// The draft, a little different near a cell. A result that breaks a rule is thrown away.
    pub(crate) change: fn(&Draft, usize, &mut Rng) -> Option<Draft>,
    pub(crate) shortcuts: Shortcuts,
    /// A change that leaves so many more variables open is kept with a chance of 1 in e.
    pub(crate) temperature: f64,
    pub(crate) thinning: Thinning,

    pub(crate) words: Words,
    pub(crate) wording: &'static Wording,
    pub(crate) link: Option<link::Link>,
    pub(crate) game: Option<game_id::Game>,
    pub(crate) draw: fn(&mut picture::Canvas),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Any,
    Square,
    EvenSides,
}

/// What a puzzle can tell of a draft far sooner than the engine.
pub(crate) struct Shortcuts {
    pub plain_doubts: Option<PlainDoubts>,
    /// Whether no result of its `change` needs a check.
    pub changes_keep_rules: bool,
    /// For a puzzle that keeps all its clues: what the engine would find under a cap, if it sees that. It is told the most
    /// variables that may be open.
    pub verdict: fn(&Draft, Option<Grade>, usize) -> Option<Verdict>,
    /// A smaller statement with the same solutions, of which the direct rules decide as much. Its waves differ.
    pub lean_state: Option<fn(&Board, &mut Statement)>,
    /// For a puzzle that thins its clues.
    pub sketch: sketch::Sketcher,
    /// The first so many repairs, for each cell, ask only what the direct rules decide. That leaves easier boards.
    pub hasty_repairs: f64,
}

/// The cells in which some second solutions differ, if it sees any. It need only look at the cells that are listed.
type PlainDoubts = fn(&Draft, &[usize]) -> Vec<usize>;

impl Shortcuts {
    pub const NONE: Shortcuts = Shortcuts {
        plain_doubts: None,
        changes_keep_rules: false,
        verdict: |_, _, _| None,
        lean_state: None,
        sketch: |_, _| None,
        hasty_repairs: 0.0,
    };
}

/// How a draft loses the clues that it can do without.
pub(crate) struct Thinning {
    /// Each kind of them, with a *lateness* for each of its values from 0, where the last serves for all higher ones.
    /// A clue with a higher lateness tends to be tried later, and so to stay.
    pub kinds: &'static [(Place, &'static [f32])],
    /// Whether it first loses those that the direct rules can spare. It ends as minimal, but less hard, for a puzzle
    /// whose minimal boards are otherwise far harder than published ones.
    pub is_gentle: bool,
    /// With no grade asked for, a board of more cells keeps the clues that easy deductions need.
    pub most_cells_of_medium: usize,
}

impl Thinning {
    pub const NONE: Thinning = Thinning { kinds: &[], is_gentle: false, most_cells_of_medium: 900 };
    pub const CELLS: Thinning = Thinning { kinds: &[(Place::Cell, &[1.0])], ..Thinning::NONE };

    fn keeps_all(&self) -> bool {
        self.kinds.is_empty()
    }
}

/// What a cell of a board holds, apart from its edges.
pub(crate) struct Values {
    /// In the plural.
    pub name: &'static str,
    pub blank: u8,
    /// `None` if it is the board's side.
    pub largest: Option<u8>,
    pub writing: Writing,
    /// Whether a cell is still to be decided when it is not blank.
    pub stay_open: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Writing {
    Number,
    /// A number that any cell without a mark has, and that an answer may show.
    Count,
    /// The number is 1 less than the value, so that 0 can be one.
    NumberLessOne,
    /// One for each value.
    Symbols(&'static [&'static str]),
    /// It is the same in all cells, and stands once above the board.
    Heading,
}

/// What an answer holds in a cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Choice {
    /// [`MARK`], which has this symbol, or 0. One variable says whether it is the mark.
    Mark(&'static str),
    /// One variable says whether it is 2.
    OneOrTwo,
    /// From 1 to the side, with a variable for each.
    Digit,
}

/// What leaves a board the same puzzle, besides turning and mirroring.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Disguise {
    None,
    Renumbered,
    /// The digits count down, and every sign points the other way.
    Reversed,
    /// A region's number stands in another of its cells.
    MovedInRegion,
}

/// What people and language models are told.
pub(crate) struct Words {
    pub rules: &'static str,
    /// How the text form shows a board.
    pub board: &'static str,
    /// How the picture shows it.
    pub picture: &'static str,
    /// How to write a cell of the answer.
    pub answer: &'static str,
    /// The symbols, in a line.
    pub legend: &'static str,
    /// The codes of a board, and those of a label.
    pub codes: [&'static str; 2],
}

impl Genre {
    fn largest_value(&self, area: Size) -> u8 {
        self.values.largest.unwrap_or(area.rows as u8)
    }

    fn variables_a_cell(&self, area: Size) -> usize {
        if self.choice == Choice::Digit { area.rows } else { 1 }
    }

    /// The codes that a cell of an answer may hold.
    fn answer_codes(&self, area: Size) -> std::ops::RangeInclusive<u8> {
        match self.choice {
            Choice::Mark(_) => 0..=MARK,
            Choice::OneOrTwo => 1..=2,
            Choice::Digit => 1..=area.rows as u8,
        }
    }

    fn empty_board(&self, area: Size) -> Board {
        Board::new(area, self.values.blank, self.packing.margin)
    }

    pub(crate) fn stated(&self, board: &Board) -> Statement {
        self.stated_by(self.state, board)
    }

    fn stated_by(&self, state: fn(&Board, &mut Statement), board: &Board) -> Statement {
        let mut statement = Statement::new(board.size.cells() * self.variables_a_cell(board.size));
        state(board, &mut statement);
        statement
    }

    /// The values that an answer gives to its variables.
    fn answer_values(&self, answer: &Grid) -> Vec<bool> {
        let codes = answer.cells.iter().copied();
        match self.choice {
            Choice::Mark(_) => codes.map(|code| code == MARK).collect(),
            Choice::OneOrTwo => codes.map(|code| code == 2).collect(),
            Choice::Digit => {
                codes.flat_map(|code| self.answer_codes(answer.size).map(move |digit| digit == code)).collect()
            }
        }
    }

    /// The answer that those values spell. A cell has 0 where they do not say.
    fn answer_of(&self, area: Size, value: impl Fn(usize) -> Option<bool>) -> Grid {
        Grid::from_fn(area, |cell| match self.choice {
            Choice::Mark(_) => u8::from(value(cell) == Some(true)),
            Choice::OneOrTwo => value(cell).map_or(0, |is_two| 1 + u8::from(is_two)),
            Choice::Digit => {
                (0..area.rows).find(|at| value(cell * area.rows + at) == Some(true)).map_or(0, |at| at as u8 + 1)
            }
        })
    }

    /// A random solution of a statement about this area, unless none is found soon. The search first tries the value
    /// that `guess` has for a variable.
    pub(crate) fn fill(
        &self,
        area: Size,
        statement: &Statement,
        rng: &mut Rng,
        guess: impl Fn(usize, &mut Rng) -> bool,
    ) -> Option<Grid> {
        const NODES_A_CELL: u64 = 8;
        let values = statement.random_answer(NODES_A_CELL * area.cells() as u64, rng, guess)?;
        Some(self.answer_of(area, |variable| Some(values[variable])))
    }

    /// The rules that an answer breaks.
    fn broken(&self, board: &Board, answer: &Grid) -> Broken {
        let (mut broken, codes) = (Broken::default(), self.answer_codes(board.size));
        answer.cells_where(|code| !codes.contains(&code)).for_each(|cell| broken.at(UNKNOWN_CODE, cell));
        (self.check)(board, answer, &mut broken);
        broken
    }
}
