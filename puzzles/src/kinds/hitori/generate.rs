//! The generator: shade cells at random until no more fit, number the white cells without a repeat, give each shaded
//! cell the number of a white cell in its lines, and renumber those that leave the board ambiguous.
//!
//! The shading must be maximal: under the bare rules, one more cell that could be shaded is a second solution.

use super::NO_NUMBER;
use super::solver::{Layout, solution};
use crate::bits::{Bits, keep_where};
use crate::grading::{self, GENERATOR_NODES, Goal};
use crate::random::random_bit;
use crate::{BoardKind, Difficulty, Generated, Generator, Grade, Grid, Rng, Size, Style};
use rand::Rng as _;
use rand::seq::SliceRandom;

/// Repairs that may fail in a row before a draft is abandoned.
const PATIENCE: u32 = 60;

pub(super) fn generator<const W: usize>(style: &Style, size: Size) -> Generator<'static> {
    let (style, layout) = (style.clone(), Layout::<W>::new(size));
    Box::new(move |grade, rng| generate(&style, &layout, grade, rng))
}

fn generate<const W: usize>(
    settings: &Style,
    layout: &Layout<W>,
    wanted: Option<Grade>,
    rng: &mut Rng,
) -> Option<Generated> {
    let size = layout.size;
    let largest = size.rows.max(size.cols);
    if settings.boards == BoardKind::Any {
        return Some(Generated { board: Grid::from_fn(size, |_| rng.random_range(1..=largest as u8)), unique: None });
    }
    let mut order: Vec<usize> = (0..size.cells()).collect();
    order.shuffle(rng);
    let shaded = layout.shade(&order);
    let goal = Goal::new(settings, wanted);
    let mut maker = Maker { layout, shaded, cap: goal.cap(), rng };
    let mut draft = Draft::new(size);
    keep_where(&mut order, |cell| !shaded.has(cell));
    order.iter().for_each(|&cell| draft.number_white(cell, maker.rng));
    shaded.for_each(|cell| draft.number_shaded(cell, maker.rng));
    if settings.boards == BoardKind::Solvable {
        return Some(Generated { board: draft.board, unique: None });
    }

    let start = maker.repair(draft, PATIENCE)?;
    let board = grading::climb(start, goal, |board| (0, board.difficulty), |board| maker.change(board))?;
    Some(Generated { board: board.draft.board, unique: Some((solution(size, &shaded), board.difficulty)) })
}

#[derive(Clone)]
struct Draft {
    board: Grid,
    white: Vec<bool>,
    /// The numbers on the white cells of each row, then of each column. Number `n` is bit `n - 1`.
    used: Vec<u64>,
}

impl Draft {
    fn new(size: Size) -> Draft {
        Draft {
            board: Grid::filled(size, NO_NUMBER),
            white: vec![false; size.cells()],
            used: vec![0; size.rows + size.cols],
        }
    }

    #[inline(always)]
    fn lines(&self, cell: usize) -> [usize; 2] {
        let Size { rows, cols } = self.board.size;
        [cell / cols, rows + cell % cols]
    }

    #[inline(always)]
    fn toggle(&mut self, cell: usize) {
        self.white[cell] ^= true;
        self.lines(cell).into_iter().for_each(|line| self.used[line] ^= 1 << (self.board.cells[cell] - 1));
    }

    /// Gives a cell a number that no white cell in its lines has, and makes it white.
    fn number_white(&mut self, cell: usize, rng: &mut Rng) {
        let Size { rows, cols } = self.board.size;
        let all = u64::MAX >> (64 - rows.max(cols));
        let [row_free, col_free] = self.lines(cell).map(|line| all & !self.used[line]);
        let number = if row_free & col_free != 0 {
            random_bit(row_free & col_free, rng) as u8 + 1
        } else {
            let pair = [row_free, col_free].map(|free| random_bit(free, rng) as u8 + 1);
            let side = usize::from(rng.random::<bool>());
            self.exchange(cell, 1 - side, pair[side], pair[1 - side]);
            pair[side]
        };
        self.board.cells[cell] = number;
        self.toggle(cell);
    }

    /// Frees `number` in a line of `cell` (0 its row, 1 its column) that lacks `other`, by exchanging the two along
    /// the path on which they alternate. By König's theorem the path never comes back to the cell's other line.
    fn exchange(&mut self, cell: usize, mut direction: usize, number: u8, other: u8) {
        let Size { rows, cols } = self.board.size;
        let (mut path, mut at, mut wanted) = (Vec::new(), cell, number);
        loop {
            let (first, stride, length) =
                if direction == 0 { (at - at % cols, 1, cols) } else { (at % cols, cols, rows) };
            let mut line = (0..length).map(|step| first + step * stride);
            let Some(next) = line.find(|&next| self.white[next] && self.board.cells[next] == wanted) else { break };
            path.push(next);
            (at, direction, wanted) = (next, 1 - direction, wanted ^ number ^ other);
        }
        path.iter().for_each(|&cell| self.toggle(cell));
        for cell in path {
            self.board.cells[cell] ^= number ^ other;
            self.toggle(cell);
        }
    }

    /// The numbers of the white cells in the lines of `cell`.
    fn seen_from(&self, cell: usize) -> u64 {
        let [row, col] = self.lines(cell);
        self.used[row] | self.used[col]
    }

    fn number_shaded(&mut self, cell: usize, rng: &mut Rng) {
        self.board.cells[cell] = random_bit(self.seen_from(cell), rng) as u8 + 1;
    }
}

struct Board {
    draft: Draft,
    difficulty: Difficulty,
}

struct Maker<'a, const W: usize> {
    layout: &'a Layout<W>,
    shaded: Bits<W>,
    cap: Option<Grade>,
    rng: &'a mut Rng,
}

impl<const W: usize> Maker<'_, W> {
    /// Renumbers shaded cells until the board is unique and not too hard, and then grades it.
    fn repair(&mut self, mut draft: Draft, patience: u32) -> Option<Board> {
        let shaded = self.shaded;
        let truth = |cell| shaded.has(cell);
        let cap = self.cap;
        let (mut fewest, mut failures) = (usize::MAX, 0);
        while failures < patience {
            let twins = self.layout.twins(&draft.board.cells);
            let start = self.layout.start(&twins);
            let mut position = start.clone();
            if let Some(difficulty) = cap.and_then(|cap| grading::grade_within(&mut position, &truth, cap)) {
                return Some(Board { difficulty, draft });
            }
            // Without a cap, deduction only narrows the search and the repair, which small boards do not repay.
            let grade = if W <= 2 { Grade::Easy } else { Grade::Hard };
            let mut fits = cap.is_none() && grading::deduce(&mut position, &truth, grade);
            let mut doubtful = position.open & shaded;
            if !fits && cap.is_none() {
                let found = grading::count(position, 2, GENERATOR_NODES / 100);
                fits = found.is_unique();
                // A second solution shows just where the board is ambiguous.
                if let Some(other) = found.first.filter(|other| other.shaded != shaded) {
                    doubtful = shaded - other.shaded;
                }
            }
            if fits {
                return Some(Board { difficulty: grading::grade(start, &truth), draft });
            }
            let count = doubtful.len();
            (fewest, failures) = if count < fewest { (count, 0) } else { (fewest, failures + 1) };
            for cell in doubtful.iter() {
                if count <= 4 || self.rng.random() {
                    draft.number_shaded(cell, self.rng);
                }
            }
        }
        None
    }

    /// One step of the search for a harder board: renumber a few cells.
    fn change(&mut self, board: &Board) -> Option<Board> {
        let mut draft = board.draft.clone();
        let cells = self.layout.size.cells();
        for _ in 0..self.rng.random_range(1..=2 + cells / 32) {
            let cell = self.rng.random_range(0..cells);
            if self.shaded.has(cell) {
                draft.number_shaded(cell, self.rng);
            } else {
                draft.toggle(cell);
                draft.number_white(cell, self.rng);
            }
        }
        for cell in self.shaded.iter() {
            if draft.seen_from(cell) >> (draft.board.cells[cell] - 1) & 1 == 0 {
                draft.number_shaded(cell, self.rng);
            }
        }
        self.repair(draft, 1)
    }
}
