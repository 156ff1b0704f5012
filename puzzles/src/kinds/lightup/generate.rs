//! The generator: scatter walls and bulbs, number every wall, repair what is still ambiguous, then drop the clues
//! that are not needed. The number of walls never changes on the way.

use super::draft::{Draft, Favoured};
use super::layout::Layout;
use super::settings::{self, Placement};
use super::solver::solution;
use super::thin::{Proof, needed_clues};
use super::{WALL, WHITE};
use crate::bits::Bits;
use crate::grading::{self, Goal};
use crate::{BoardKind, Difficulty, Generated, Generator, Grade, Grid, Rng, Size, Style, Symmetry};
use rand::Rng as _;
use rand::seq::{IndexedRandom, SliceRandom};

/// Repairs that may fail in a row before a draft is abandoned.
const PATIENCE: u32 = 100;
const SMALL_CELLS: usize = 64;

pub(super) fn generator<const W: usize>(style: &Style, size: Size) -> Generator<'static> {
    let (style, wall_counts) = (style.clone(), settings::wall_counts(style, size));
    let (symmetry, placement) = (style.symmetry, settings::placement(&style));
    let mut leaders = symmetry.leaders(size);
    leaders.retain(|&cell| symmetry.orbit(size, cell).count() == symmetry.order());
    Box::new(move |grade, rng| {
        let walls = *wall_counts.choose(rng)?;
        let mut maker = Maker { size, symmetry, placement, goal: Goal::new(&style, grade), rng };
        let draft = maker.scatter::<W>(walls, leaders.clone());
        match style.boards {
            BoardKind::Unique => maker.unique(draft),
            kind => Some(maker.unchecked(&draft, kind)),
        }
    })
}

/// A draft with only its needed clues.
struct Board<const W: usize> {
    draft: Draft<W>,
    clues: Bits<W>,
    difficulty: Difficulty,
}

struct Maker<'a> {
    size: Size,
    symmetry: Symmetry,
    placement: Placement,
    goal: Goal,
    rng: &'a mut Rng,
}

impl Maker<'_> {
    /// Puts `count` walls on random orbits of these `leaders`, and lights the board.
    fn scatter<const W: usize>(&mut self, count: usize, mut leaders: Vec<usize>) -> Draft<W> {
        let (size, order) = (self.size, self.symmetry.order());
        let mut white = Bits::first(size.cells());
        for &leader in leaders.partial_shuffle(self.rng, count / order).0.iter() {
            self.symmetry.orbit(size, leader).for_each(|cell| white.remove(cell));
        }
        if count % order == 1 {
            white.remove(size.cells() / 2);
        }
        let favoured = if self.hugs_walls() { Favoured::BesideWalls } else { Favoured::Apart { eighths: 0 } };
        Draft::new(Layout::new(size, white), Bits::EMPTY, favoured, self.placement, self.rng)
    }

    fn hugs_walls(&self) -> bool {
        self.placement == Placement::WallsFirst && self.goal.grade <= Some(Grade::Easy)
    }

    /// Where a repair puts bulbs first. A bulb that touches no wall is in no clue, and so is the usual cause of a
    /// second solution: repairs weed such bulbs out, the more so on large and on easy boards. People's boards have
    /// many, so `natural` makes up for that. Bulbs beside walls are its last resort, after many `failures`.
    fn favoured(&self, failures: u32) -> Favoured {
        if self.hugs_walls() || failures > PATIENCE / 4 {
            return Favoured::BesideWalls;
        }
        let eighths = u32::from(self.size.cells() > SMALL_CELLS) + u32::from(self.goal.grade == Some(Grade::Easy));
        Favoured::Apart { eighths: if self.placement == Placement::Natural { eighths } else { 0 } }
    }

    fn unchecked<const W: usize>(&mut self, draft: &Draft<W>, kind: BoardKind) -> Generated {
        let board = Grid::from_fn(self.size, |cell| match kind {
            _ if draft.layout.white.has(cell) => WHITE,
            BoardKind::Any => self.rng.random_range(0..=WALL),
            _ if self.rng.random() => draft.numbers[cell],
            _ => WALL,
        });
        Generated { board, unique: None }
    }

    fn unique<const W: usize>(&mut self, draft: Draft<W>) -> Option<Generated> {
        let (draft, goal) = (self.repair(draft)?, self.goal);
        // Low numbers say least, so a board that keeps them first needs more thought. Half the boards do, for variety.
        let keeps_low = goal.grade > Some(Grade::Easy) && self.rng.random();
        let low = draft.walls.only_if(keeps_low).iter().filter(|&wall| draft.numbers[wall] <= 1).collect();
        let start = self.thin(draft, low)?;
        let Board { draft, clues, difficulty } =
            grading::climb(start, goal, |board| (0, board.difficulty), |board| self.change(board))?;
        let board = draft.board(clues);
        Some(Generated { unique: Some((solution(&board, &draft.bulbs), difficulty)), board })
    }

    /// Changes a draft until its full set of clues pins it down.
    fn repair<const W: usize>(&mut self, mut draft: Draft<W>) -> Option<Draft<W>> {
        let (mut open, mut failures) = (self.in_doubt(&draft), 0);
        while !open.is_empty() {
            let favoured = self.favoured(failures);
            let next = match failures {
                PATIENCE => return None,
                0 => Draft::new(draft.layout.clone(), draft.bulbs - open, favoured, self.placement, self.rng),
                _ => self.move_walls(&draft, open, 1 + open.len() / (16 * failures as usize), favoured),
            };
            let next_open = self.in_doubt(&next);
            failures = if next_open.len() < open.len() { 0 } else { failures + 1 };
            if next_open.len() <= open.len() {
                (draft, open) = (next, next_open);
            }
        }
        Some(draft)
    }

    /// The cells that a draft's full set of clues does not pin down.
    fn in_doubt<const W: usize>(&self, draft: &Draft<W>) -> Bits<W> {
        match self.goal.grade {
            Some(Grade::Easy) => draft.undecided(Grade::Easy),
            _ if Layout::<W>::IS_SMALL && self.placement == Placement::Natural => draft.ambiguous(),
            _ => draft.undecided(Grade::Medium),
        }
    }

    /// Moves random walls into `area`, and places its bulbs anew.
    fn move_walls<const W: usize>(
        &mut self,
        draft: &Draft<W>,
        area: Bits<W>,
        moves: usize,
        favoured: Favoured,
    ) -> Draft<W> {
        let (size, mut white) = (self.size, draft.layout.white);
        for _ in 0..moves {
            let [Some(from), Some(to)] = [draft.walls - white, area & white].map(|cells| cells.random(self.rng)) else {
                break;
            };
            let [from, to] = [from, to].map(|cell| self.symmetry.orbit(size, cell));
            if from.clone().count() == to.clone().count() {
                from.for_each(|cell| white.insert(cell));
                to.for_each(|cell| white.remove(cell));
            }
        }
        Draft::new(Layout::new(size, white), draft.bulbs - area, favoured, self.placement, self.rng)
    }

    /// Drops every clue that is not needed, trying those in `favoured` last so that they tend to stay.
    fn thin<const W: usize>(&mut self, draft: Draft<W>, favoured: Bits<W>) -> Option<Board<W>> {
        let mut order = Vec::with_capacity(draft.walls.len());
        for walls in [draft.walls - favoured, draft.walls & favoured] {
            let start = order.len();
            order.extend(walls.iter());
            order[start..].shuffle(self.rng);
        }
        let by = |proof| needed_clues(&draft, proof, &order).map(|clues| (clues, draft.grade(clues)));
        let search = match self.placement {
            Placement::Natural => Proof::NoRival,
            Placement::WallsFirst => Proof::Count { strict: self.goal.grade.is_none() },
        };
        let cap = self.goal.cap();
        // Search is far quicker than what-if deduction on a small board, and rarely leaves one too hard.
        let quick = (Layout::<W>::IS_SMALL && cap > Some(Grade::Easy)).then(|| by(search)).flatten();
        // On the smallest boards, another draft costs far less than thinning this one by deduction.
        let gives_up = self.placement == Placement::Natural && self.size.cells() <= SMALL_CELLS;
        let quick = quick.filter(|(_, found)| gives_up || Some(found.grade) <= cap);
        let (clues, difficulty) = quick.or_else(|| by(cap.map_or(search, Proof::Deduction)))?;
        cap.is_none_or(|cap| difficulty.grade <= cap).then_some(Board { draft, clues, difficulty })
    }

    /// One step of the search for a harder board: move a wall, and trade a few clues for others.
    fn change<const W: usize>(&mut self, board: &Board<W>) -> Option<Board<W>> {
        let mut draft = board.draft.clone();
        // A step that moves a wall gains most. The first generator took such a step at times, by these two draws.
        let always = self.placement == Placement::Natural;
        if always || self.rng.random() {
            let centre = draft.layout.white.random(self.rng)?;
            let area = draft.layout.reached(centre, &draft.layout.white).collect();
            let moves = if always { 1 } else { self.rng.random_range(0..=1) };
            let moved = self.move_walls(&draft, area, moves, self.favoured(0));
            draft = self.repair(moved)?;
        }
        let mut favoured = board.clues;
        for _ in 0..self.rng.random_range(1..=3) {
            let [dropped, added] = [board.clues, draft.walls - board.clues].map(|cells| cells.random(self.rng));
            dropped.into_iter().for_each(|clue| favoured.remove(clue));
            added.into_iter().for_each(|clue| favoured.insert(clue));
        }
        self.thin(draft, favoured)
    }
}
