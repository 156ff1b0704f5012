//! The spread of news across connections, on tch. [`connections`](super::connections) says what it is.

use super::connections::{CHANNELS, Connections, IDENTITY_TABLE};
use super::loss::CLOSED;
use crate::transfer::{constant, download, upload};
use tch::{Device, Kind, Tensor};

/// A training step may not wait to hear whether news has stopped moving, so there it goes this far.
const ROUNDS_UNCHECKED: usize = 48;
const ROUNDS_A_CHECK: usize = 16;

/// The connections of a batch. Members and cells are numbered through it.
pub(super) struct Cells {
    /// `[cells]`
    pub members: Tensor,
    firsts: Tensor,
    /// `[cells, CHANNELS]`
    identities: Tensor,
    /// The ends of the links, in both directions.
    from: Tensor,
    to: Tensor,
    may_wait: bool,
}

impl Cells {
    /// `cells` has a row of member, identity and first cell for each, and `links` a row of two cells.
    pub fn new(cells: &Tensor, links: &Tensor, may_wait: bool) -> Cells {
        let table = constant(&IDENTITY_TABLE, cells.device()).view([-1, CHANNELS as i64]);
        Cells {
            members: cells.select(1, 0),
            identities: table.index_select(0, &cells.select(1, 1)),
            firsts: cells.select(1, 2),
            from: links.flatten(0, 1),
            to: links.flip(1).flatten(0, 1),
            may_wait,
        }
    }

    /// Of boards side by side, each with so many members. `None` if none has a connection.
    pub fn uploaded<'a>(boards: impl Iterator<Item = (&'a Connections, usize)>, device: Device) -> Option<Cells> {
        let (mut cells, mut links, mut first_member) = (Vec::new(), Vec::new(), 0);
        for (connections, members) in boards {
            let first_cell = cells.len() as i64;
            for cell in &connections.cells {
                let [member, identity, first] = [cell.member, cell.identity, cell.first].map(i64::from);
                cells.push([first_member + member, identity, first_cell + first]);
            }
            links.extend(connections.links.iter().map(|link| link.map(|cell| first_cell + i64::from(cell))));
            first_member += members as i64;
        }
        let rows = |numbers: &[i64], count: usize, length| upload(numbers, device).view([count as i64, length]);
        let on_device = || {
            Cells::new(&rows(cells.as_flattened(), cells.len(), 3), &rows(links.as_flattened(), links.len(), 2), true)
        };
        (!cells.is_empty()).then(on_device)
    }

    /// From each cell's tolls to its shortfalls, both `[cells, CHANNELS]`.
    pub fn shortfalls(&self, tolls: &Tensor) -> Tensor {
        let mut arrivals = self.identities.shallow_clone();
        for round in 1.. {
            let leaving = (&arrivals - tolls).index_select(0, &self.from);
            let earlier = std::mem::replace(&mut arrivals, highest(&self.identities, &self.to, &leaving));
            let has_settled = || download(&(&arrivals - earlier).max())[0] <= 0.0;
            // A path has fewer links than there are cells, which also ends a run on numbers that are not finite.
            let is_over = match self.may_wait {
                true => round >= tolls.size()[0] as usize || (round % ROUNDS_A_CHECK == 0 && has_settled()),
                false => round == ROUNDS_UNCHECKED,
            };
            if is_over {
                break;
            }
        }
        let leaving = &arrivals - tolls;
        let tops = highest(&leaving.detach().full_like(f64::from(f32::MIN)), &self.firsts, &leaving);
        (tops.index_select(0, &self.firsts) - arrivals).relu()
    }

    /// For each cell: whether it holds by these beliefs, and the share of channels in which it is then cut off.
    pub fn cut_off(&self, beliefs: &Tensor) -> [Tensor; 2] {
        let holds = Tensor::stack(&[beliefs.gt(0), beliefs.le(0)], -1).view(-1).index_select(0, &self.members);
        let tolls = holds.logical_not().unsqueeze(1) * f64::from(CLOSED);
        let shares = self.shortfalls(&tolls).gt(0).to_kind(Kind::Float).mean_dim(1, false, None);
        [holds, shares]
    }
}

/// Raises each of these rows of `floor` to its row of `values`.
fn highest(floor: &Tensor, rows: &Tensor, values: &Tensor) -> Tensor {
    // This is PyTorch's `scatter_reduce`. What tch calls so takes no maximum.
    floor.internal_scatter_reduce(0, &rows.unsqueeze(1).expand_as(values), values, "amax", true)
}

#[cfg(test)]
mod tests {
    use super::*;
    use gridsmith_puzzles::own_rules::Rules;

    /// Two connections on one winding board: of the cells that hold, and of those that do not.
    #[test]
    fn just_the_cells_of_a_connection_in_pieces_are_cut_off_however_long_the_way() {
        const SIDE: usize = 15;
        let mut rules = Rules::default();
        let variables: Vec<i64> = rules.variables(SIDE * SIDE, false).unwrap().collect();
        for sign in [1, -1] {
            let row = |row: &[i64]| row.iter().map(|variable| sign * variable).collect();
            rules.connected(&variables.chunks(SIDE).map(row).collect::<Vec<_>>(), "").unwrap();
        }
        let connections = Connections::of(&rules.bare_graph());
        let cells = Cells::uploaded([(&connections, 2 * SIDE * SIDE)].into_iter(), Device::Cpu).unwrap();
        let is_on_snake =
            |cell: usize| [true, cell % SIDE == SIDE - 1, true, cell.is_multiple_of(SIDE)][cell / SIDE % 4];
        let shares = |gap: Option<usize>| {
            let belief = |cell: usize| if is_on_snake(cell) && Some(cell) != gap { 1.0f32 } else { -1.0 };
            let [holds, shares] = cells.cut_off(&Tensor::from_slice(&(0..SIDE * SIDE).map(belief).collect::<Vec<_>>()));
            download(&(shares * holds))
        };
        let whole = shares(None);
        let (of_snake, of_rest) = whole.split_at(SIDE * SIDE);
        assert!(of_snake.iter().all(|&share| share == 0.0));
        assert!((0..SIDE * SIDE).all(|cell| is_on_snake(cell) || of_rest[cell] > 0.5));
        // Each channel's top lies in one of the two pieces, and mostly in the larger.
        let cut = shares(Some(SIDE - 1));
        let (head, tail) = (cut[0], cut[SIDE * SIDE - 1]);
        assert!(head + tail == 1.0 && head > 0.6, "{head} {tail}");
    }
}
