//! The rooms of a draft, which are rectangles, as bitboards. A *way* is 0 for across, and 1 for down.

use crate::stated::prelude::{Bits, Board, Known, Plane};

const WAYS: [usize; 2] = [0, 1];

pub(super) struct Rooms<const W: usize> {
    pub plane: Plane<W>,
    /// By way: the cells that have a next one, and those of them with a border between.
    inner: [Bits<W>; 2],
    pub borders: [Bits<W>; 2],
}

impl<const W: usize> Rooms<W> {
    pub fn new(board: &Board) -> Self {
        let plane = Plane::new(board.size);
        let inner = [plane.beside(plane.all)[1], plane.all.earlier(plane.cols)];
        Rooms { borders: plane.all.sifted(|cell| board.edges[cell].map(|edge| edge > 0)), inner, plane }
    }

    #[inline(always)]
    fn stride(&self, way: usize) -> usize {
        [1, self.plane.cols][way]
    }

    /// The cells whose next one is in the same room.
    #[inline(always)]
    fn joined(&self, way: usize) -> Bits<W> {
        self.inner[way] - self.borders[way]
    }

    /// All the rooms that have any of these cells.
    #[inline(always)]
    pub fn around(&self, mut cells: Bits<W>) -> Bits<W> {
        loop {
            let before = cells;
            for way in WAYS {
                let (joined, stride) = (self.joined(way), self.stride(way));
                cells |= (cells & joined).later(stride) | (cells.earlier(stride) & joined);
            }
            if cells == before {
                return cells;
            }
        }
    }

    /// The same, one by one.
    pub fn each_around(&self, mut cells: Bits<W>) -> impl Iterator<Item = Bits<W>> {
        std::iter::from_fn(move || {
            let room = self.around(Bits::one(cells.iter().next()?));
            cells -= room;
            Some(room)
        })
    }

    /// The cells that a rectangle gains if one of its sides, from 0 to 3, moves out. `None` at the board's edge.
    pub fn beyond(&self, rectangle: Bits<W>, side: usize) -> Option<Bits<W>> {
        let (way, is_forward) = (side % 2, side < 2);
        let (inner, stride) = (self.inner[way], self.stride(way));
        let moved = if is_forward { (rectangle & inner).later(stride) } else { rectangle.earlier(stride) & inner };
        Some(moved - rectangle).filter(|new| !new.is_empty())
    }

    /// Makes a room of a rectangle.
    pub fn build(&mut self, room: Bits<W>) {
        for way in WAYS {
            let before = room.earlier(self.stride(way));
            self.borders[way] = ((self.borders[way] - room) | (room ^ before)) & self.inner[way];
        }
    }

    /// A *view* is a shortest straight run across two borders. These are the last cells of the views that have no shaded
    /// cell: of those with no open one either, and of those with just one.
    #[inline(always)]
    fn view_ends(&self, way: usize, shaded: Known<W>) -> [Bits<W>; 2] {
        let (clear, open, stride) = (self.plane.all - shaded.may, shaded.open(), self.stride(way));
        let go_on = |[none, one]: [Bits<W>; 2], from: Bits<W>| {
            let (none, one) = ((none & from).later(stride), (one & from).later(stride));
            [none & clear, (none & open) | (one & clear)]
        };
        let mut heads = go_on([clear, open], self.borders[way]);
        let mut within = heads;
        while !(heads[0] | heads[1]).is_empty() {
            heads = go_on(heads, self.joined(way));
            within = [within[0] | heads[0], within[1] | heads[1]];
        }
        go_on(within, self.borders[way])
    }

    /// The cells that some view needs shaded. `None` if one can have none.
    #[inline(always)]
    pub fn needed_in_views(&self, shaded: Known<W>) -> Option<Bits<W>> {
        let mut needed = Bits::EMPTY;
        for way in WAYS {
            let [hopeless, mut heads] = self.view_ends(way, shaded);
            if !hopeless.is_empty() {
                return None;
            }
            while !heads.is_empty() {
                needed |= heads & shaded.may;
                heads = (heads - shaded.may).earlier(self.stride(way));
            }
        }
        Some(needed)
    }

    /// The cells of each view that has none of these.
    pub fn long_views(&self, shaded: Bits<W>) -> impl Iterator<Item = Bits<W>> {
        WAYS.into_iter().flat_map(move |way| {
            let stride = self.stride(way);
            self.view_ends(way, Known::exactly(shaded))[0].iter().map(move |end| {
                let first = (1..).map(|steps| end - steps * stride).skip(1).find(|&cell| self.borders[way].has(cell));
                (first.expect("a view has two borders")..=end).step_by(stride).collect()
            })
        })
    }

    #[inline(always)]
    pub fn has_long_view(&self, shaded: Bits<W>) -> bool {
        WAYS.into_iter().any(|way| !self.view_ends(way, Known::exactly(shaded))[0].is_empty())
    }
}
