//! The generator: fill a grid by random search, then remove clues in random order while the board stays unique.

use super::nine::Nine;
use super::partial::{Digits, Partial};
use super::rules::{Shape, Used, digit_bit};
use super::singles::Singles;
use super::thin::Thinner;
use super::{BLANK, disguise, hardest, solver};
use crate::grading::{self, Explained, GENERATOR_NODES, Goal};
use crate::random::random_bit;
use crate::{BoardKind, Difficulty, Effort, Generated, Grade, Grid, Rng, Size, Style, Symmetry};
use rand::Rng as _;
use rand::seq::{IndexedRandom, SliceRandom};

/// Tries at filling a grid. Most succeed, so running out means that the givens allow no solution.
const FILL_TRIES: usize = 50;
/// Before a climb to a common grade, the grid is thinned afresh up to so many times, which gets there sooner.
const FRESH_THINNINGS: usize = 30;

pub(super) fn generate(
    settings: &Style,
    clue_counts: Option<&[usize]>,
    size: Size,
    wanted: Option<Grade>,
    rng: &mut Rng,
) -> Option<Generated> {
    let clues = match clue_counts {
        Some(counts) => Some(*counts.choose(rng)?),
        None => None,
    };
    let goal = Goal::new(settings, wanted);
    let mut maker = Maker { size, symmetry: settings.symmetry, goal, clues, rng };
    if settings.boards != BoardKind::Unique {
        return Some(Generated { board: maker.unchecked(settings.boards)?, unique: None });
    }
    let solution = maker.full_grid()?;
    let mut start = maker.thin(solution.clone(), solution, &[])?;
    let least_effort = goal.effort.map_or(0, Effort::least);
    let clues_may_move = size.rows == 9 && maker.symmetry == Symmetry::None && goal.cap().is_none();
    if clues_may_move && least_effort >= hardest::LEAST_EFFORT {
        let (givens, solution) = hardest::anneal(start.givens, least_effort, maker.rng)?;
        start = maker.thin(givens, solution, &[])?;
    }
    let measure = |board: &Board| (board.excess, board.difficulty);
    let is_common = size.rows == 9 && goal.cap().is_some() && goal.effort.is_none() && clues.is_none();
    let mut fresh_thinnings = 0..if is_common { FRESH_THINNINGS } else { 0 };
    let step = |board: &Board| match fresh_thinnings.next() {
        Some(_) => maker.thin(board.solution.clone(), board.solution.clone(), &[]),
        None => maker.change(board),
    };
    let Board { givens, solution, difficulty, .. } = grading::climb(start, goal, measure, step)?;
    Some(Generated { board: givens, unique: Some((solution, difficulty)) })
}

struct Board {
    givens: Grid,
    solution: Grid,
    difficulty: Difficulty,
    /// Clues beyond the number asked for.
    excess: usize,
}

struct Maker<'a> {
    size: Size,
    symmetry: Symmetry,
    goal: Goal,
    clues: Option<usize>,
    rng: &'a mut Rng,
}

impl Maker<'_> {
    fn full_grid(&mut self) -> Option<Grid> {
        let mut start = Grid::filled(self.size, BLANK);
        if self.size.rows == 9 {
            // The boxes on the diagonal share no house, and any three can be completed. That saves most guesses.
            for cells in Shape::of(self.size).boxes().iter().step_by(4) {
                let mut digits = [1, 2, 3, 4, 5, 6, 7, 8, 9];
                digits.shuffle(self.rng);
                cells.iter().zip(digits).for_each(|(&cell, digit)| start.cells[cell] = digit);
            }
        }
        // The search fills cells in a preferred order, which a random disguise hides.
        let grid = self.complete(&start)?;
        Some(disguise::Disguise::random(self.size, self.rng).apply(&grid))
    }

    /// A random solution of `board`.
    fn complete(&mut self, board: &Grid) -> Option<Grid> {
        if self.size.rows == 9 { self.fill(Nine::new(board)) } else { self.fill(Partial::new(board)?) }
    }

    fn fill<P: Digits>(&mut self, start: P) -> Option<Grid> {
        let side = self.size.rows;
        let mut guess = |position: &P| {
            let cell = position.branch() / side;
            cell * side + random_bit(position.candidates(cell).into(), self.rng)
        };
        // A search that went wrong early rarely recovers, so it is cheaper to start again.
        let mut tries =
            (0..FILL_TRIES).map(|_| grading::search(start.clone(), 1, 4 * (side * side) as u64, &mut guess));
        tries.find(|found| found.proved)?.first.map(|end| end.solution())
    }

    /// The first cell of each orbit, shuffled. The centre is settled first, since only it can make a count odd.
    fn shuffled_leaders(&mut self) -> Vec<usize> {
        let mut leaders = self.symmetry.leaders(self.size);
        leaders.shuffle(self.rng);
        if self.clues.is_some() {
            leaders.sort_by_key(|&cell| self.symmetry.orbit(self.size, cell).count());
        }
        leaders
    }

    /// Whether taking `orbit` clues from a board that has `left` keeps the wanted count within reach.
    fn may_remove(&self, left: usize, orbit: usize) -> bool {
        let order = self.symmetry.order();
        self.clues.is_none_or(|clues| left >= clues + orbit && (orbit == order || (left - clues) % order == orbit))
    }

    /// A board with no promise of uniqueness. For `Any`, each clue is a random digit that clashes with no other.
    fn unchecked(&mut self, kind: BoardKind) -> Option<Grid> {
        let mut board = self.full_grid()?;
        let mut left = self.size.cells();
        for leader in self.shuffled_leaders() {
            let orbit = self.symmetry.orbit(self.size, leader);
            if self.may_remove(left, orbit.clone().count()) {
                orbit.for_each(|cell| (board.cells[cell], left) = (BLANK, left - 1));
            }
        }
        if kind == BoardKind::Any {
            let mut used = Used::new(&board)?;
            let mut givens: Vec<usize> = board.cells_where(|code| code != BLANK).collect();
            givens.shuffle(self.rng);
            for cell in givens {
                used.toggle(cell, digit_bit(board.cells[cell]));
                board.cells[cell] = random_bit(used.legal(cell).into(), self.rng) as u8 + 1;
                used.toggle(cell, digit_bit(board.cells[cell]));
            }
        }
        Some(board)
    }

    /// Removes the clues that are not needed, down to the wanted count, trying those in `favoured` last.
    fn thin(&mut self, givens: Grid, solution: Grid, favoured: &[usize]) -> Option<Board> {
        // Search is far quicker than what-if deduction on a small board, and rarely leaves one too hard.
        if self.size.rows <= 9 && self.goal.cap() > Some(Grade::Easy) {
            let board = self.thin_within(None, givens.clone(), solution.clone(), favoured)?;

            if Some(board.difficulty.grade) <= self.goal.cap() {
                return Some(board);
            }
        }
        self.thin_within(self.goal.cap(), givens, solution, favoured)
    }

    fn thin_within(&mut self, cap: Option<Grade>, givens: Grid, solution: Grid, favoured: &[usize]) -> Option<Board> {
        let mut leaders = self.shuffled_leaders();
        leaders.retain(|&cell| givens.cells[cell] != BLANK);
        leaders.sort_by_key(|cell| favoured.contains(cell));
        let mut left = givens.cells_where(|code| code != BLANK).count();
        let mut thinner = Thinner::new(givens, &solution, cap, self.goal.grade.is_none() && self.clues.is_none())?;
        for leader in leaders {
            let orbit = self.symmetry.orbit(self.size, leader);
            let length = orbit.clone().count();
            if self.may_remove(left, length) && thinner.remove(orbit)? {
                left -= length;
            }
        }
        let givens = thinner.givens;
        let excess = self.clues.map_or(0, |clues| left.abs_diff(clues));
        Some(Board { difficulty: solver::grade(&givens, &solution), givens, solution, excess })
    }

    /// One step of the search for a better board: drop a clue or two, pick any solution that this allows, add clues
    /// from it until it is the only one, and thin again.
    fn change(&mut self, board: &Board) -> Option<Board> {
        let mut givens = board.givens.clone();
        let (mut kept, mut spare): (Vec<usize>, Vec<usize>) =
            self.shuffled_leaders().into_iter().partition(|&cell| givens.cells[cell] != BLANK);
        let drops = self.rng.random_range(1..=2);
        for &leader in kept.partial_shuffle(self.rng, drops).0.iter() {
            self.symmetry.orbit(self.size, leader).for_each(|cell| givens.cells[cell] = BLANK);
            spare.push(leader);
        }
        let solution = if self.size.rows <= 9 { self.complete(&givens)? } else { board.solution.clone() };
        match self.size.rows {
            9 => self.pin_down(givens, solution, spare, |givens| Some(Singles::new(givens))),
            _ => self.pin_down(givens, solution, spare, Partial::new),
        }
    }

    /// Adds clues from among `spare` until `solution` is the only one, and thins the board.
    fn pin_down<P: Digits + Explained>(
        &mut self,
        mut givens: Grid,
        solution: Grid,
        mut spare: Vec<usize>,
        start: impl Fn(&Grid) -> Option<P>,
    ) -> Option<Board> {
        let mut added = Vec::new();
        loop {
            let mut position = start(&givens)?;
            let truth = solver::truth(&solution);
            let fits = grading::deduce(&mut position, &truth, Grade::Easy)
                || (solver::solve(&givens, 2, GENERATOR_NODES / 100).is_unique()
                    && self.goal.cap().is_none_or(|cap| grading::deduce(&mut position, &truth, cap)));
            let enough = self.clues.is_none_or(|clues| givens.cells_where(|code| code != BLANK).count() >= clues);
            if fits && enough {
                return self.thin(givens, solution.clone(), &added);
            }
            let undecided = |cell| position.candidates(cell).count_ones() > 1;
            let at = spare.iter().position(|&leader| fits || self.symmetry.orbit(self.size, leader).any(undecided))?;
            let leader = spare.remove(at);
            self.symmetry.orbit(self.size, leader).for_each(|cell| givens.cells[cell] = solution.cells[cell]);
            added.push(leader);
        }
    }
}
