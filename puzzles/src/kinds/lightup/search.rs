//! The paper's hill climbing and annealing, and a faster annealer of our own.

use super::lighting::Lighting;
use super::{NO_BULB, WALL, WHITE, rules};
use crate::search::{Cooling, Method, Start, Tuning, rules_baseline};
use crate::{Answer, Grid, Rng, Work};
use rand::Rng as _;
use rand::seq::{IndexedRandom, SliceRandom};

const CLIMBING: &[&str] = &["neighbours", "actions", "start"];
const ANNEALING: &[&str] = &["neighbours", "actions", "start", "temperature", "final-temperature"];

pub(super) static METHODS: [Method; 8] = [
    rules_baseline(|board, _, _, _| super::by_direct_rules(board)),
    Method { name: "init", evaluations: 1, parameters: &["start"], run: init },
    Method { name: "hill-climb", evaluations: 100_000, parameters: CLIMBING, run: paper::<3, false, false> },
    Method { name: "hill-climb-2", evaluations: 100_000, parameters: CLIMBING, run: paper::<2, false, false> },
    Method { name: "hill-climb-forced", evaluations: 100_000, parameters: CLIMBING, run: paper::<3, true, false> },
    Method { name: "anneal", evaluations: 100_000, parameters: ANNEALING, run: paper::<3, true, true> },
    Method { name: "anneal-2", evaluations: 100_000, parameters: ANNEALING, run: paper::<2, true, true> },
    Method {
        name: "anneal-fast",
        evaluations: 3_000_000,
        parameters: &["start", "temperature", "final-temperature"],
        run: anneal_fast,
    },
];

/// A board under local search, and the best state that it has been in.
struct Walk<'a> {
    lighting: Lighting<'a>,
    /// The cells that the search may change: first those with a bulb, then those without.
    free: Vec<usize>,
    bulbs: usize,
    /// The place of each free cell in `free`.
    places: Vec<Option<usize>>,
    best: (f64, Vec<bool>),
    work: Work,
}

impl<'a> Walk<'a> {
    fn start(board: &'a Grid, start: Start, rng: &mut Rng) -> Self {
        let mut lighting = Lighting::new(board);
        let mut clues: Vec<usize> = board.cells_where(|code| code < WALL).collect();
        let mut is_free: Vec<bool> = board.cells.iter().map(|&code| code == WHITE).collect();
        if start == Start::Forced {
            place_forced(&mut lighting, &clues);
            (0..is_free.len()).for_each(|cell| is_free[cell] &= !lighting.is_lit(cell) && !lighting.is_ruled_out(cell));
        }
        clues.shuffle(rng);
        for clue in clues {
            let mut sides: Vec<usize> =
                board.size.sides(clue).filter(|&cell| is_free[cell] && !lighting.is_bulb[cell]).collect();
            sides.shuffle(rng);
            sides.into_iter().take((-lighting.surplus[clue]).max(0) as usize).for_each(|cell| lighting.toggle(cell));
        }
        let mut free: Vec<usize> = (0..is_free.len()).filter(|&cell| is_free[cell]).collect();
        free.sort_by_key(|&cell| !lighting.is_bulb[cell]);
        let mut places = vec![None; is_free.len()];
        free.iter().enumerate().for_each(|(place, &cell)| places[cell] = Some(place));
        let bulbs = free.partition_point(|&cell| lighting.is_bulb[cell]);
        let best = (lighting.fitness(), lighting.is_bulb.clone());
        Walk { lighting, free, bulbs, places, best, work: Work::default() }
    }

    fn goes_on(&self, budget: u64) -> bool {
        self.work.evaluations < budget && !self.lighting.is_solved() && !self.free.is_empty()
    }

    /// Scores the neighbour in which these cells are toggled.
    fn score(&mut self, step: [Option<usize>; 2], measure: impl Fn(&Lighting) -> f64) -> f64 {
        self.work.evaluations += 1;
        step.into_iter().flatten().for_each(|cell| self.lighting.toggle(cell));
        let score = measure(&self.lighting);
        step.into_iter().flatten().for_each(|cell| self.lighting.toggle(cell));
        score
    }

    fn take(&mut self, step: [Option<usize>; 2]) {
        self.work.moves += 1;
        for cell in step.into_iter().flatten() {
            self.lighting.toggle(cell);
            // The cell changes places with the one at the border between bulbs and empty cells.
            let border = if self.lighting.is_bulb[cell] { self.bulbs } else { self.bulbs - 1 };
            self.bulbs = border + usize::from(self.lighting.is_bulb[cell]);
            let other = self.free[border];
            self.free.swap(border, self.places[cell].expect("only free cells are toggled"));
            self.places.swap(cell, other);
        }
        if self.lighting.fitness() > self.best.0 {
            self.best.0 = self.lighting.fitness();
            self.best.1.copy_from_slice(&self.lighting.is_bulb);
        }
    }

    fn answer(&self) -> Answer {
        Answer::attempt(rules::with_bulbs(self.lighting.board, |cell| self.best.1[cell]), self.work)
    }
}

/// The paper's optimised start: places the bulbs of each clue that can be met in only one way, until none is left.
fn place_forced(lighting: &mut Lighting, clues: &[usize]) {
    loop {
        let forced = clues.iter().find_map(|&clue| {
            let possible = |&cell: &usize| !lighting.is_lit(cell) && !lighting.is_ruled_out(cell);
            let sides: Vec<usize> = rules::white_sides(lighting.board, clue).filter(possible).collect();
            (!sides.is_empty() && sides.len() as i32 == -lighting.surplus[clue]).then_some(sides)
        });
        let Some(cells) = forced else { return };
        cells.into_iter().for_each(|cell| lighting.toggle(cell));
    }
}

fn init(board: &Grid, tuning: &Tuning, _: u64, rng: &mut Rng) -> Answer {
    let Walk { lighting, .. } = Walk::start(board, tuning.start.unwrap_or(Start::Random), rng);
    let mut label = rules::with_bulbs(board, |cell| lighting.is_bulb[cell]);
    for (cell, code) in label.cells.iter_mut().enumerate() {
        if *code == WHITE && lighting.is_ruled_out(cell) {
            *code = NO_BULB;
        }
    }
    Answer::attempt(label, Work::default())
}

fn paper<const ACTIONS: usize, const FORCED: bool, const ANNEAL: bool>(
    board: &Grid,
    tuning: &Tuning,
    budget: u64,
    rng: &mut Rng,
) -> Answer {
    let start = tuning.start.unwrap_or(if FORCED { Start::Forced } else { Start::Random });
    let cooling = ANNEAL.then(|| tuning.cooling(3.0, 0.5, budget));
    let mut walk = Walk::start(board, start, rng);
    while walk.goes_on(budget) {
        let mut best: Option<(f64, [Option<usize>; 2])> = None;
        for _ in 0..tuning.neighbours.unwrap_or(10) {
            let actions = [(false, true), (true, false), (true, true)];
            for (removes, adds) in actions.into_iter().take(tuning.actions.unwrap_or(ACTIONS)) {
                let (bulbs, empty) = walk.free.split_at(walk.bulbs);
                if (removes && bulbs.is_empty()) || (adds && empty.is_empty()) || walk.work.evaluations == budget {
                    continue;
                }
                let step = [(removes, bulbs), (adds, empty)]
                    .map(|(wanted, cells)| wanted.then(|| cells.choose(rng).copied())?);
                let fitness = walk.score(step, |lighting| lighting.fitness());
                if best.is_none_or(|(best, _)| fitness > best) {
                    best = Some((fitness, step));
                }
            }
        }
        let Some((fitness, step)) = best else { break };
        let change = fitness - walk.lighting.fitness();
        if change > 0.0 || cooling.as_ref().is_some_and(|cooling| cooling.accepts(change, walk.work.evaluations, rng)) {
            walk.take(step);
        }
    }
    walk.answer()
}

/// One neighbour a step: toggle a cell, or slide a bulb along its line of sight.
fn anneal_fast(board: &Grid, tuning: &Tuning, budget: u64, rng: &mut Rng) -> Answer {
    let merit = |lighting: &Lighting| -f64::from(lighting.unlit + 2 * lighting.conflicts);
    let cooling: Cooling = tuning.cooling(0.45, 0.45, budget);
    let mut walk = Walk::start(board, tuning.start.unwrap_or(Start::Forced), rng);
    while walk.goes_on(budget) {
        let slides = walk.bulbs > 0 && rng.random();
        let cell = walk.free[rng.random_range(0..if slides { walk.bulbs } else { walk.free.len() })];
        let Lighting { segments, segments_of, .. } = &walk.lighting;
        let target = slides.then(|| segments[segments_of[cell][rng.random_range(0..2)]].choose(rng).copied()).flatten();
        let step = [Some(cell), target.filter(|&target| target != cell && walk.places[target].is_some())];
        let change = walk.score(step, merit) - merit(&walk.lighting);
        if cooling.accepts(change, walk.work.evaluations, rng) {
            walk.take(step);
        }
    }
    walk.answer()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::lightup::{BULB, LightUp};
    use crate::puzzle::{Generating, Solving};
    use crate::{Size, Stream, Style, seeded};

    #[test]
    fn the_forced_start_agrees_with_the_exact_solver() {
        let mut fixed_bulbs = 0;
        for index in 0..300 {
            let rng = &mut seeded(0, Stream::Sample, index);
            let Some(made) = LightUp.generator(&Style::default(), Size::square(8))(None, rng) else { continue };
            let solution = LightUp.solve(&made.board, 1, u64::MAX).first.unwrap();
            let walk = Walk::start(&made.board, Start::Forced, rng);
            for cell in made.board.cells_where(|code| code == WHITE).filter(|&cell| walk.places[cell].is_none()) {
                assert_eq!(walk.lighting.is_bulb[cell], solution.cells[cell] == BULB);
                fixed_bulbs += usize::from(walk.lighting.is_bulb[cell]);
            }
        }
        assert!(fixed_bulbs > 100);
    }
}
