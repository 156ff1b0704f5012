//! The generator: scatter walls and bulbs, number every wall, repair what is still ambiguous, then drop the clues
//! that are not needed. The number of walls never changes on the way.

use super::solver::{Layout, Partial, solution};
use super::{WALL, WHITE};
use crate::bits::Bits;
use crate::logic::{self, GENERATOR_NODES};
use crate::{BoardKind, Difficulty, Generated, Grade, Grid, Rng, Size, Style, Symmetry};
use rand::Rng as _;
use rand::seq::{IndexedRandom, SliceRandom};

/// Repairs that may fail in a row before a draft is abandoned.
const PATIENCE: u32 = 100;

pub(super) fn generate<const W: usize>(
    settings: &Style,
    wall_counts: &[usize],
    size: Size,
    wanted: Option<Grade>,
    rng: &mut Rng,
) -> Option<Generated> {
    let count = *wall_counts.choose(rng)?;
    let white = scatter_walls::<W>(size, count, settings.symmetry, rng);
    let draft = Draft::new(Layout::new(size, white), Bits::EMPTY, hugs_walls(wanted, 0), rng);
    if settings.boards != BoardKind::Unique {
        let board = Grid::from_fn(size, |cell| match settings.boards {
            _ if white.has(cell) => WHITE,
            BoardKind::Any => rng.random_range(0..=WALL),
            _ if rng.random() => draft.numbers[cell],
            _ => WALL,
        });
        return Some(Generated { board, unique: None });
    }

    let mut maker = Maker { symmetry: settings.symmetry, wanted, rng };
    let draft = maker.repair(draft)?;
    // Low numbers say least, so a board that keeps them first needs more thought. Half the boards do, for variety.
    let keeps_low = wanted > Some(Grade::Easy) && maker.rng.random();
    let low = draft.walls.only_if(keeps_low).iter().filter(|&wall| draft.numbers[wall] <= 1).collect();
    let mut board = maker.thin(draft, low)?;
    if let Some(wanted) = wanted {
        let enough = |board: &Board<W>| board.difficulty.grade == wanted;
        board = logic::climb(board, settings.climb, |board| board.difficulty, enough, |board| maker.change(board))?;
    }
    let Board { draft, clues, difficulty } = board;
    let board = Grid::from_fn(size, |cell| match clues.has(cell) {
        true => draft.numbers[cell],
        false => WALL + u8::from(draft.layout.white.has(cell)) * (WHITE - WALL),
    });
    Some(Generated { unique: Some((solution(&board, &draft.bulbs), difficulty)), board })
}

/// Whether bulbs go beside walls first. A bulb that touches no wall is in no clue, and so is the usual cause of a
/// second solution. But people's boards have many such bulbs, and a network that never meets them fails there. So a
/// search for a grade above easy takes this short cut only once a repair has failed often.
fn hugs_walls(wanted: Option<Grade>, failures: u32) -> bool {
    wanted <= Some(Grade::Easy) || failures > PATIENCE / 4
}

/// The white cells that `count` random walls leave.
fn scatter_walls<const W: usize>(size: Size, count: usize, symmetry: Symmetry, rng: &mut Rng) -> Bits<W> {
    let mut white: Bits<W> = (0..size.cells()).collect();
    let mut leaders = symmetry.leaders(size);
    leaders.retain(|&cell| symmetry.orbit(size, cell).count() == symmetry.order());
    for &leader in leaders.partial_shuffle(rng, count / symmetry.order()).0.iter() {
        symmetry.orbit(size, leader).for_each(|cell| white.remove(cell));
    }
    if count % symmetry.order() == 1 {
        white.remove(size.cells() / 2);
    }
    white
}

/// Walls, bulbs that light the board, and the number that each wall would carry.
#[derive(Clone)]
struct Draft<const W: usize> {
    layout: Layout<W>,
    walls: Bits<W>,
    bulbs: Bits<W>,
    numbers: Vec<u8>,
}

impl<const W: usize> Draft<W> {
    /// Keeps those of the `old` bulbs that still fit, and lights the rest of the board at random.
    fn new(layout: Layout<W>, old: Bits<W>, hugs_walls: bool, rng: &mut Rng) -> Self {
        let walls = (0..layout.size.cells()).collect::<Bits<W>>() - layout.white;
        let (mut bulbs, mut unlit) = (Bits::EMPTY, layout.white);
        let mut order = Vec::with_capacity(layout.size.cells());
        let beside_walls = walls.iter().fold(Bits::EMPTY, |cells, wall| cells | layout.reach[wall]);
        for places in [old, beside_walls.only_if(hugs_walls), layout.white] {
            order.clear();
            order.extend((places & unlit).iter());
            order.shuffle(rng);
            for &cell in &order {
                let free = unlit.has(cell);
                bulbs.insert_if(cell, free);
                unlit -= layout.reach[cell].only_if(free);
            }
        }
        let mut numbers = vec![0; layout.size.cells()];
        walls.iter().for_each(|wall| numbers[wall] = (layout.reach[wall] & bulbs).len() as u8);
        Draft { layout, walls, bulbs, numbers }
    }

    fn start(&self, clues: Bits<W>) -> Partial<'_, W> {
        self.layout.start(&self.numbers, clues)
    }

    fn deduce(&self, position: &mut Partial<W>, grade: Grade) -> bool {
        logic::deduce(position, &|cell| self.bulbs.has(cell), grade)
    }
}

/// A draft with only its needed clues.
struct Board<const W: usize> {
    draft: Draft<W>,
    clues: Bits<W>,
    difficulty: Difficulty,
}

struct Maker<'a> {
    symmetry: Symmetry,
    wanted: Option<Grade>,
    rng: &'a mut Rng,
}

impl Maker<'_> {
    /// Changes a draft until its full set of clues pins it down.
    fn repair<const W: usize>(&mut self, mut draft: Draft<W>) -> Option<Draft<W>> {
        let grade = self.wanted.unwrap_or(Grade::Expert).min(Grade::Medium);
        let undecided = |draft: &Draft<W>| {
            let mut position = draft.start(draft.walls);
            draft.deduce(&mut position, grade);
            position.open
        };
        let (mut open, mut failures) = (undecided(&draft), 0);
        while !open.is_empty() {
            let hugs_walls = hugs_walls(self.wanted, failures);
            let next = match failures {
                PATIENCE => return None,
                0 => Draft::new(draft.layout.clone(), draft.bulbs - open, hugs_walls, self.rng),
                _ => self.move_walls(&draft, open, 1 + open.len() / (16 * failures as usize), hugs_walls),
            };
            let next_open = undecided(&next);
            failures = if next_open.len() < open.len() { 0 } else { failures + 1 };
            if next_open.len() <= open.len() {
                (draft, open) = (next, next_open);
            }
        }
        Some(draft)
    }

    /// Moves random walls into `area`, and places its bulbs anew.
    fn move_walls<const W: usize>(
        &mut self,
        draft: &Draft<W>,
        area: Bits<W>,
        moves: usize,
        hugs_walls: bool,
    ) -> Draft<W> {
        let (size, mut white) = (draft.layout.size, draft.layout.white);
        for _ in 0..moves {
            let [Some(from), Some(to)] = [draft.walls - white, area & white].map(|cells| self.pick(cells)) else {
                break;
            };
            let [from, to] = [from, to].map(|cell| self.symmetry.orbit(size, cell));
            if from.clone().count() == to.clone().count() {
                from.for_each(|cell| white.insert(cell));
                to.for_each(|cell| white.remove(cell));
            }
        }
        Draft::new(Layout::new(size, white), draft.bulbs - area, hugs_walls, self.rng)
    }

    fn pick<const W: usize>(&mut self, cells: Bits<W>) -> Option<usize> {
        cells.iter().nth(self.rng.random_range(0..cells.len().max(1)))
    }

    /// Drops every clue that is not needed, trying those in `favoured` last so that they tend to stay.
    fn thin<const W: usize>(&mut self, draft: Draft<W>, favoured: Bits<W>) -> Option<Board<W>> {
        let mut order = Vec::with_capacity(draft.walls.len());
        for walls in [draft.walls - favoured, draft.walls & favoured] {
            let start = order.len();
            order.extend(walls.iter());
            order[start..].shuffle(self.rng);
        }
        let within = |cap| {
            let clues = self.needed(&draft, cap, draft.start(Bits::EMPTY), &order)?;
            Some((clues, logic::grade(draft.start(clues), &|cell| draft.bulbs.has(cell))))
        };
        let cap = self.wanted.filter(|&grade| grade < Grade::Expert);
        // Search is far quicker than what-if deduction on a small board, and rarely leaves one too hard.
        let quick = (W <= 4 && cap > Some(Grade::Easy)).then(|| within(None)).flatten();
        let (clues, difficulty) = quick.filter(|(_, found)| Some(found.grade) <= cap).or_else(|| within(cap))?;
        Some(Board { draft, clues, difficulty })
    }

    /// Those of `order` that stay when each in turn is dropped if it can be. `position` has the clues outside it.
    /// Halving the list lets all the tests of one half share the deductions from the other.
    fn needed<const W: usize>(
        &self,
        draft: &Draft<W>,
        cap: Option<Grade>,
        mut position: Partial<W>,
        order: &[usize],
    ) -> Option<Bits<W>> {
        // Without a cap, deduction only spares the search some work, which small boards do not repay.
        let grade = cap.unwrap_or(if W <= 4 { Grade::Easy } else { Grade::Medium });
        if draft.deduce(&mut position, grade) {
            return Some(Bits::EMPTY);
        }
        if order.len() > 1 {
            let (early, late) = order.split_at(order.len() / 2);
            let mut with_late = position.clone();
            late.iter().for_each(|&clue| with_late.clues.insert(clue));
            let kept = self.needed(draft, cap, with_late, early)?;
            position.clues |= kept;
            return Some(kept | self.needed(draft, cap, position, late)?);
        }
        if cap.is_none() {
            let found = logic::count(position, 2, GENERATOR_NODES);
            if found.is_unique() {
                return Some(Bits::EMPTY);
            }
            // With no grade asked for, a clue may stay only if it is proved to be needed.
            if !found.proved && self.wanted.is_none() {
                return None;
            }
        }
        Some(order.iter().copied().collect())
    }

    /// One step of the search for a harder board: trade a few clues for others, and at times move a wall too.
    fn change<const W: usize>(&mut self, board: &Board<W>) -> Option<Board<W>> {
        let mut draft = board.draft.clone();
        if self.rng.random() {
            let centre = self.pick(draft.layout.white)?;
            let moves = self.rng.random_range(0..=1);
            let moved = self.move_walls(&draft, draft.layout.reach[centre], moves, hugs_walls(self.wanted, 0));
            draft = self.repair(moved)?;
        }
        let mut favoured = board.clues;
        for _ in 0..self.rng.random_range(1..=3) {
            let [dropped, added] = [board.clues, draft.walls - board.clues].map(|cells| self.pick(cells));
            dropped.into_iter().for_each(|clue| favoured.remove(clue));
            added.into_iter().for_each(|clue| favoured.insert(clue));
        }
        self.thin(draft, favoured)
    }
}
