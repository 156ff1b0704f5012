//! The genetic algorithms and annealing. One evaluation is one whole grid scored.

use super::BLANK;
use super::rules::{Shape, Used, digit_bit};
use crate::random::random_bit;
use crate::search::Tuning;
use crate::{Answer, Grid, Rng, Work};
use rand::Rng as _;
use rand::seq::{IndexedRandom, SliceRandom};

const POPULATION: usize = 100;

/// The blanks of each box that has two or more, and so can swap.
fn swappable(board: &Grid) -> Vec<Vec<usize>> {
    let blanks = |cells: &Vec<usize>| cells.iter().copied().filter(|&cell| board.cells[cell] == BLANK).collect();
    Shape::of(board.size).boxes().iter().map(blanks).filter(|cells: &Vec<usize>| cells.len() > 1).collect()
}

fn random_pair(boxes: &[Vec<usize>], rng: &mut Rng) -> Option<[usize; 2]> {
    let cells = boxes.choose(rng)?;
    let first = rng.random_range(0..cells.len());
    Some([cells[first], cells[(first + rng.random_range(1..cells.len())) % cells.len()]])
}

/// A grid in which each box holds every digit once. Its loss counts the repeats in rows and columns.
#[derive(Clone)]
struct Individual {
    grid: Grid,
    loss: u32,
}

impl Individual {
    fn random(board: &Grid, rng: &mut Rng) -> Individual {
        let mut grid = board.clone();
        for cells in Shape::of(board.size).boxes() {
            let is_given = |digit: &u8| cells.iter().any(|&cell| board.cells[cell] == *digit);
            let mut digits: Vec<u8> = (1..=board.size.rows as u8).filter(|digit| !is_given(digit)).collect();
            digits.shuffle(rng);
            let blanks = cells.iter().filter(|&&cell| board.cells[cell] == BLANK);
            blanks.zip(digits).for_each(|(&cell, digit)| grid.cells[cell] = digit);
        }
        Individual::scored(grid)
    }

    fn scored(grid: Grid) -> Individual {
        Individual { loss: (0..2 * grid.size.rows).map(|line| repeats(&grid, line)).sum(), grid }
    }

    /// Swaps two cells, and rescores only their lines.
    fn swap(&mut self, [a, b]: [usize; 2]) {
        let shape = Shape::of(self.grid.size);
        // A line that holds both cells is counted twice, but a swap inside it changes nothing.
        let lines = [a, b].map(|cell| &shape.houses_of[cell][..2]);
        let loss = |grid: &Grid| lines.iter().copied().flatten().map(|&line| repeats(grid, line)).sum::<u32>();
        let before = loss(&self.grid);
        self.grid.cells.swap(a, b);
        self.loss = self.loss + loss(&self.grid) - before;
    }
}

fn repeats(grid: &Grid, house: usize) -> u32 {
    let cells = &Shape::of(grid.size).houses[house];
    cells.len() as u32 - cells.iter().fold(0, |seen, &cell| seen | digit_bit(grid.cells[cell])).count_ones()
}

pub(super) fn anneal(board: &Grid, tuning: &Tuning, budget: u64, rng: &mut Rng) -> Answer {
    let (boxes, cooling) = (swappable(board), tuning.cooling(0.5, 0.25, budget));
    let mut current = Individual::random(board, rng);
    let (mut best, mut work) = (current.clone(), Work::default());
    while best.loss > 0 && work.evaluations < budget {
        let Some(pair) = random_pair(&boxes, rng) else { break };
        let before = current.loss;
        current.swap(pair);
        work.evaluations += 1;
        if cooling.accepts(f64::from(before) - f64::from(current.loss), work.evaluations, rng) {
            work.moves += 1;
        } else {
            current.grid.cells.swap(pair[0], pair[1]);
            current.loss = before;
        }
        if current.loss < best.loss {
            best = current.clone();
        }
    }
    Answer::attempt(best.grid, work)
}

/// A move is one generation.
pub(super) fn genetic(board: &Grid, tuning: &Tuning, budget: u64, rng: &mut Rng) -> Answer {
    let size = tuning.population.unwrap_or(POPULATION).min(budget.max(1) as usize);
    let elite = ((size as f64 * tuning.elite.unwrap_or(0.3)).round() as usize).min(size - 1);
    let crossed = ((size - elite) as f64 * tuning.crossover.unwrap_or(0.5)).round() as usize;
    let boxes = swappable(board);
    let mut population: Vec<Individual> = (0..size).map(|_| Individual::random(board, rng)).collect();
    let mut work = Work { evaluations: budget.min(size as u64), ..Work::default() };
    let mut best = population[0].clone();
    loop {
        population.sort_by_key(|individual| individual.loss);
        if population[0].loss < best.loss {
            best = population[0].clone();
        }
        if best.loss == 0 || work.evaluations == budget {
            return Answer::attempt(best.grid, work);
        }
        let births = (size - elite).min((budget - work.evaluations).try_into().unwrap_or(usize::MAX));
        let children = (0..births).map(|birth| {
            let mut child = population[rng.random_range(0..size)].clone();
            if birth >= crossed {
                random_pair(&boxes, rng).into_iter().for_each(|pair| child.swap(pair));
                return child;
            }
            let other = &population[rng.random_range(0..size)].grid;
            for &cell in boxes.iter().filter(|_| rng.random()).flatten() {
                child.grid.cells[cell] = other.cells[cell];
            }
            Individual::scored(child.grid)
        });
        // Children go first, so that they win ties and the population can drift.
        let children: Vec<Individual> = children.collect();
        population.truncate(elite);
        population.splice(0..0, children);
        (work.evaluations, work.moves) = (work.evaluations + births as u64, work.moves + 1);
    }
}

/// Fills each blank in turn from its legal digits, or from all digits where none is left.
fn fill_blanks(board: &Grid, mut used: Used, rng: &mut Rng) -> Grid {
    Grid::from_fn(board.size, |cell| match (board.cells[cell], used.legal(cell)) {
        (BLANK, 0) => rng.random_range(1..=board.size.rows as u8),
        (BLANK, legal) => {
            let digit = random_bit(legal.into(), rng);
            used.toggle(cell, 1 << digit);
            digit as u8 + 1
        }
        (given, _) => given,
    })
}

/// For each cell, in how many of its row, column and box its digit is repeated.
fn penalties(grid: &Grid) -> Vec<usize> {
    let mut penalties = vec![0; grid.cells.len()];
    for house in &Shape::of(grid.size).houses {
        let digits = house.iter().map(|&cell| digit_bit(grid.cells[cell]));
        let (_, repeated) = digits.fold((0, 0), |(once, twice), digit| (once | digit, twice | (once & digit)));
        house.iter().for_each(|&cell| penalties[cell] += usize::from(repeated & digit_bit(grid.cells[cell]) != 0));
    }
    penalties
}

/// A move is one generation.
pub(super) fn genetic_cells(board: &Grid, tuning: &Tuning, budget: u64, rng: &mut Rng) -> Answer {
    let (mut best, mut work) = ((usize::MAX, board.clone()), Work::default());
    let Some(used) = Used::new(board) else { return Answer::attempt(best.1, work) };
    let weights = [0.0, 1.0, 2.0, 3.0].map(|penalty: f64| (-tuning.pressure.unwrap_or(1.0) * penalty).exp());
    let size = tuning.population.unwrap_or(POPULATION);
    let mut population: Vec<Grid> = (0..size).map(|_| fill_blanks(board, used.clone(), rng)).collect();
    loop {
        // The weight of each digit in each cell, over the whole population.
        let mut votes = vec![[0.0; 26]; board.cells.len()];
        for grid in &population {
            if best.0 == 0 || work.evaluations == budget {
                return Answer::attempt(best.1, work);
            }
            work.evaluations += 1;
            let penalties = penalties(grid);
            for ((votes, &digit), &penalty) in votes.iter_mut().zip(&grid.cells).zip(&penalties) {
                votes[usize::from(digit)] += weights[penalty];
            }
            let total = penalties.iter().sum();
            if total < best.0 {
                best = (total, grid.clone());
            }
        }
        work.moves += 1;
        let digits: Vec<u8> = (1..=board.size.rows as u8).collect();
        for cell in board.cells_where(|code| code == BLANK) {
            let total: f64 = votes[cell].iter().sum();
            for grid in &mut population {
                let mut left = rng.random::<f64>() * total;
                let drawn = digits.iter().find(|&&digit| {
                    left -= votes[cell][usize::from(digit)];
                    left < 0.0
                });
                grid.cells[cell] = *drawn.unwrap_or(&grid.cells[cell]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Size, Stream, seeded};

    #[test]
    fn the_loss_after_a_swap_matches_the_loss_from_scratch() {
        let rng = &mut seeded(0, Stream::Sample, 0);
        for side in [4, 6, 9, 12] {
            let board = Grid::filled(Size::square(side), BLANK);
            let mut individual = Individual::random(&board, rng);
            for _ in 0..500 {
                individual.swap(random_pair(&swappable(&board), rng).unwrap());
                let rule_check = super::super::rules::violations(&board, &individual.grid).len();
                assert_eq!(individual.loss as usize, rule_check);
            }
        }
    }
}
