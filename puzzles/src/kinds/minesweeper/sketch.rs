//! Minesweeper on bitboards. Each cell's count is a binary number, with a bitboard for each of its digits.

use crate::stated::prelude::{AnySketch, Bits, Clue, Draft, Known, Next, Plane, Purpose, Sketch, if_small};

/// The lowest digit first.
type Counts<const W: usize> = [Bits<W>; 4];

pub(super) fn of(draft: &Draft, _: Purpose) -> Option<Box<dyn AnySketch>> {
    if_small!(draft.board.size, boxed(draft))
}

fn boxed<const W: usize>(draft: &Draft) -> Box<dyn AnySketch> {
    let plane = Plane::<W>::new(draft.board.size);
    let solution = plane.all.filtered(|cell| draft.solution.is_marked(cell));
    Box::new(Field { numbers: count_around(&plane, solution), plane, solution })
}

struct Field<const W: usize> {
    plane: Plane<W>,
    solution: Bits<W>,
    numbers: Counts<W>,
}

#[derive(Clone, Copy)]
struct Position<const W: usize> {
    mines: Known<W>,
    clues: Bits<W>,
}

/// The two digits of a sum of three bits.
#[inline(always)]
fn add<const W: usize>(first: Bits<W>, second: Bits<W>, third: Bits<W>) -> [Bits<W>; 2] {
    [first ^ second ^ third, (first & second) | (third & (first ^ second))]
}

/// Each cell counts itself too, which makes no difference to a clue.
#[inline(always)]
fn count_around<const W: usize>(plane: &Plane<W>, mines: Bits<W>) -> Counts<W> {
    let [left, right] = plane.beside(mines);
    let add_rows = |digit: Bits<W>| add(digit.later(plane.cols), digit, digit.earlier(plane.cols));
    let [in_row_ones, in_row_twos] = add(left & plane.all, mines, right);
    let ([ones, carried_twos], [twos, fours]) = (add_rows(in_row_ones), add_rows(in_row_twos));
    let carried_fours = twos & carried_twos;
    [ones, twos ^ carried_twos, fours ^ carried_fours, fours & carried_fours]
}

impl<const W: usize> Field<W> {
    /// The clues that would have too few of these mines, and those that would have too many.
    #[inline(always)]
    fn missed(&self, clues: Bits<W>, mines: Bits<W>) -> [Bits<W>; 2] {
        let [mut too_few, mut too_many] = [Bits::EMPTY; 2];
        for (count, number) in count_around(&self.plane, mines).into_iter().zip(self.numbers) {
            too_few = (number - count) | (too_few - (count ^ number));
            too_many = (count - number) | (too_many - (count ^ number));
        }
        [too_few & clues, too_many & clues]
    }
}

impl<const W: usize> Sketch for Field<W> {
    type Position = Position<W>;

    fn blank(&self) -> Position<W> {
        Position { mines: Known::open_in(self.plane.all), clues: Bits::EMPTY }
    }

    fn give(&self, position: &mut Position<W>, clue: Clue, _: u8) {
        position.clues.insert(clue.at());
        position.mines.may.remove(clue.at());
    }

    fn breaches(&self, position: &Position<W>, clue: Clue, _: u8) -> impl Iterator<Item = Position<W>> {
        let departures = position.mines.departures(self.plane.with_rings(Bits::one(clue.at())), self.solution);
        departures.map(|mines| Position { mines, ..*position })
    }

    fn settle(&self, Position { mines, clues }: &mut Position<W>) -> bool {
        loop {
            let ([unmet, overfull], [starved, roomy]) =
                (self.missed(*clues, mines.holds), self.missed(*clues, mines.may));
            let before = *mines;
            mines.decide(self.plane.with_rings(*clues - roomy), self.plane.with_rings(*clues - unmet));
            if !(overfull | starved | mines.faults()).is_empty() {
                return false;
            }
            if *mines == before {
                return true;
            }
        }
    }

    fn is_solved(&self, position: &Position<W>) -> bool {
        position.mines.open().is_empty()
    }

    fn open_variables(&self, position: &Position<W>) -> Vec<usize> {
        position.mines.open().iter().collect()
    }

    /// Lets the known solution fill in all that is open. Of the clues that this breaks, it mends the one that has the
    /// fewest ways out.
    fn next(&self, position: &Position<W>) -> Next<Position<W>> {
        let Position { mines, clues } = *position;
        let [too_few, too_many] = self.missed(clues, mines.filled_from(self.solution));
        let ways_out = |clue: usize| {
            let around = self.plane.with_rings(Bits::one(clue)) & mines.open();
            if too_few.has(clue) { around - self.solution } else { around & self.solution }
        };
        let Some(cells) = (too_few | too_many).iter().map(ways_out).min_by_key(Bits::len) else {
            return Next::Solution;
        };
        let cell = cells.iter().next().expect("a settled clue has a way out");
        let [changed, kept] = mines.either(cell, self.solution).map(|mines| Position { mines, clues });
        Next::Either(changed, kept)
    }
}
