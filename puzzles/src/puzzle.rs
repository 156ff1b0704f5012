//! What a puzzle implements.

use crate::explain::Telling;
use crate::search::Method;
use crate::text::Notation;
use crate::{Difficulty, Flag, Grade, Graph, Grid, Part, Rng, Size, Solutions, Statement, Style, View};

/// What there is to know about a puzzle without looking at a board.
pub struct Facts {
    /// The name in commands and files.
    pub name: &'static str,
    pub title: &'static str,
    pub default_side: usize,
    pub max_side: usize,
    /// The kinds of violation, which [`Violation::kind`] indexes.
    pub violations: &'static [&'static str],
    /// The rare code that a solver places, and its name, for precision and recall.
    pub mark: Option<(u8, &'static str)>,
    /// The search baselines.
    pub methods: &'static [Method],
    pub notation: &'static dyn Notation,
}

/// A rule that an answer breaks, and the cell at which it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Violation {
    pub kind: usize,
    pub cell: usize,
}

/// A generated board. A unique one comes with its solution and difficulty.
#[derive(Clone, Debug)]
pub struct Generated {
    pub board: Grid,
    pub unique: Option<(Grid, Difficulty)>,
}

/// Makes one board, of a grade if one is wanted, or gives up after a bounded amount of work.
pub type Generator<'a> = Box<dyn Fn(Option<Grade>, &mut Rng) -> Option<Generated> + Send + Sync + 'a>;

/// A logic puzzle on a grid, in four parts by who calls them. Methods that take a board expect one that passes
/// [`Grids::check_board`].
pub trait Puzzle: Grids + Solving + Generating + Encoding {}

impl<P: Grids + Solving + Generating + Encoding> Puzzle for P {}

/// What its boards and labels look like, which everything needs to know. A size is that of a grid of codes, with any
/// margin. Only users' settings and the facts speak of the playing area.
pub trait Grids: Sync {
    fn facts(&self) -> &'static Facts;
    #[cfg(test)]
    fn genre(&self) -> Option<&crate::Genre> {
        None
    }
    /// The playing area of a board of this size.
    fn area(&self, size: Size) -> Size {
        size
    }
    /// The size of a board with this playing area.
    fn with_margin(&self, area: Size) -> Size {
        area
    }
    /// An answer of the board's size or of its playing area's, in a label's shape: with 0 in the margin.
    fn as_label(&self, _board: &Grid, answer: Grid) -> Grid {
        answer
    }
    fn check_size(&self, size: Size) -> Result<(), String> {
        self.facts().check_limit(size)
    }
    /// The largest code that a board of this size may hold.
    fn largest_board_code(&self, size: Size) -> u8;
    /// The codes of a label run from 0 to one less than this.
    fn label_codes(&self, size: Size) -> usize;
    /// Where it has a mark: the code of an open cell without one.
    fn unmarked(&self) -> u8 {
        0
    }
    /// Whether a cell with this board code is for the solver to decide.
    fn is_open(&self, code: u8) -> bool;
    /// Counts that describe a board, such as its walls and clues.
    fn features(&self, board: &Grid) -> Vec<(&'static str, usize)>;
    /// Each kind of clue that its codes hold.
    fn parts(&self, board: &Grid) -> Vec<Part> {
        vec![Part::new("codes", board.size, board.cells.iter().map(|&code| code.into()))]
    }
    fn check_board(&self, board: &Grid) -> Result<(), String> {
        self.check_size(board.size)?;
        let largest = self.largest_board_code(board.size);
        match board.cells_where(|code| code > largest).next() {
            None => Ok(()),
            Some(cell) => Err(format!(
                "row {}, column {} holds {}, but the codes of this {} board run from 0 to {largest}",
                cell / board.size.cols + 1,
                cell % board.size.cols + 1,
                board.cells[cell],
                self.facts().title
            )),
        }
    }
}

/// For labelling, scoring and explaining.
pub trait Solving: Grids {
    /// Every rule that `answer`, a grid of the board's size with any codes, breaks.
    fn violations(&self, board: &Grid, answer: &Grid) -> Vec<Violation>;
    /// Counts solutions up to `limit`, within a budget of search nodes.
    fn solve(&self, board: &Grid, limit: usize, nodes: u64) -> Solutions;
    /// Counts solutions up to `limit`, plainly and slowly: the oracle for [`Solving::solve`].
    fn reference_count(&self, board: &Grid, limit: usize) -> usize;
    /// Grades a board whose one solution is `solution`.
    fn grade(&self, board: &Grid, solution: &Grid) -> Difficulty;
    /// Its rules for this board, with the words for explaining and playing it.
    fn telling(&self, board: &Grid) -> Telling;
    /// The names of those of its baselines that draw no random numbers.
    fn deterministic_methods(&self) -> &'static [&'static str];
    fn is_solution(&self, board: &Grid, answer: &Grid) -> bool {
        board.size == answer.size && self.violations(board, answer).is_empty()
    }
    /// How near an answer comes, where a solution has 100. Unless a puzzle has its own measure, each violation costs
    /// one cell's share of that.
    fn fitness(&self, board: &Grid, answer: &Grid) -> f64 {
        100.0 - 100.0 * self.violations(board, answer).len() as f64 / board.cells.len() as f64
    }
}

/// For making datasets.
pub trait Generating: Grids {
    /// The flags of `generate` that are this puzzle's own.
    fn flags(&self) -> &'static [Flag] {
        &[]
    }
    /// Fills in this puzzle's defaults, and refuses a style that no board of this size could meet.
    fn complete_style(&self, style: &mut Style, size: Size) -> Result<(), String>;
    /// Makes boards of a resolved style.
    fn generator(&self, style: &Style, size: Size) -> Generator<'_>;
    /// Whether its own settings make each board a search, as a grade above easy does.
    fn needs_search(&self, _style: &Style) -> bool {
        false
    }
    /// Takes back those of its defaults that depended on the size, before a resolved style gets another.
    fn forget_size(&self, _style: &mut Style) {}
    /// Sets one of its own settings for `compare --sweep`. `None` if it has none of this name.
    fn sweep(&self, style: &mut Style, name: &str, value: &str) -> Option<Result<(), String>> {
        style.own.parse(name, value)
    }
    /// A hash that is the same for the same puzzle in disguise. Frozen with the dataset format.
    fn fingerprint(&self, board: &Grid) -> u64;
    /// Whether its numbers are only names, which a disguise may swap.
    fn renumbers(&self) -> bool {
        false
    }
    /// The board, turned or mirrored.
    fn viewed(&self, board: &Grid, view: View) -> Grid {
        board.viewed(view)
    }
    /// The same board and label in a random disguise of the same size.
    fn augment(&self, board: &Grid, label: &Grid, rng: &mut Rng) -> (Grid, Grid);
}

/// For the networks: a board as channels or as variables in groups, and the way back to an answer.
pub trait Encoding: Grids {
    /// The channels that [`Encoding::planes`] uses up to this size, unless those are the board's own codes.
    fn channels(&self, _size: Size) -> Option<usize> {
        None
    }
    /// The board for a network that sees the grid. Each plane names a channel that is on in each cell, or 255 for none.
    fn planes(&self, board: &Grid) -> Vec<Grid> {
        vec![board.clone()]
    }
    /// Its rules for this board as counts and connections, over the variables of [`Encoding::graph`]. It has no
    /// pattern and no hint.
    fn statement(&self, board: &Grid) -> Statement;
    fn graph(&self, board: &Grid) -> Graph;
    /// How many kinds of variable and of group its graphs may have.
    fn graph_kinds(&self) -> (usize, usize) {
        (Graph::VARIABLE_KINDS, Graph::GROUP_KINDS)
    }
    /// The value that `label` gives to each variable of the graph.
    fn encode(&self, board: &Grid, label: &Grid) -> Vec<bool>;
    /// The answer that these beliefs, one for each variable and positive for "yes", spell. Nothing is repaired.
    fn decode(&self, board: &Grid, beliefs: &[f32]) -> Grid;
    /// The answer that has these marks or digits in the open cells. The rest is copied from the board, or derived.
    fn complete_answer(&self, board: &Grid, choices: &Grid) -> Grid {
        let values = self.encode(board, choices);
        let beliefs: Vec<f32> = values.into_iter().map(|yes| if yes { 1.0 } else { -1.0 }).collect();
        self.decode(board, &beliefs)
    }
}

impl Facts {
    pub(crate) fn check_limit(&self, size: Size) -> Result<(), String> {
        if size.rows.min(size.cols) == 0 || size.rows.max(size.cols) > self.max_side {
            return Err(format!("a {} board has 1 to {} cells a side, not {size}", self.title, self.max_side));
        }
        Ok(())
    }

    /// Refuses a setting that was given, but belongs to another puzzle.
    pub(crate) fn refuse(&self, flag: &str, given: bool) -> Result<(), String> {
        if given { Err(format!("--{flag} does not apply to {}", self.title)) } else { Ok(()) }
    }
}
