//! Boards' graphs as rows of a pool, and those as one graph.

use crate::batch::{PADDING, Row};
use crate::learner::Drawn;
use crate::looped::Looped;
use crate::looped::connections::Connections;
use crate::looped::slot::{Slot, is_pruned_strictly};
use crate::looped::spread::Cells;
use crate::looped::tensors::Edges;
use gridsmith_puzzles::Puzzle;
use tch::{Kind, Tensor};

/// Each graph ends in at least so many variables and groups that are not its own. They take the edges that are padding or
/// pruned. A single one would have a GPU's threads queue up for it.
const SPARES: usize = 8;

/// Of a graph whose first field has this length.
pub(super) fn variables(length: usize) -> usize {
    length - SPARES
}

pub(super) fn row(puzzle: &dyn Puzzle, shape: &Looped, drawn: &Drawn) -> Row {
    let Slot { state, truth, .. } = Slot::new(puzzle, shape, drawn);
    let (mut groups, mut edge_kinds) = (Vec::new(), Vec::new());
    for (group, (kind, members)) in state.graph.iter_groups().enumerate() {
        groups.extend(members.iter().map(|_| group as i32));
        edge_kinds.extend(members.iter().map(|_| kind as i32));
    }
    let bound = |group: usize| state.bounds.get(group).map_or(0, |&bound| bound as i32);
    let spares = [PADDING; SPARES];
    let mut row = vec![
        state.kinds.iter().map(|&kind| kind.into()).chain(spares).collect(),
        state.origins.iter().map(|&variable| truth[variable].into()).chain(spares).collect(),
        (0..state.graph.groups.len()).map(bound).chain(spares).collect(),
        state.graph.members.iter().map(|&member| member as i32).collect(),
        groups,
        edge_kinds,
        vec![is_pruned_strictly(drawn.draw).into()],
    ];
    if shape.spreads {
        // The spares keep these fields from being empty, and leave a cell for the links that are padding.
        let field =
            |numbers: &mut dyn Iterator<Item = u32>| numbers.map(|number| number as i32).chain(spares).collect();
        let Connections { cells, links } = &state.connections;
        row.push(field(&mut cells.iter().map(|cell| cell.member)));
        row.push(field(&mut cells.iter().map(|cell| cell.identity)));
        row.push(field(&mut cells.iter().map(|cell| cell.first)));
        row.extend([0, 1].map(|end| field(&mut links.iter().map(|link| link[end]))));
    }
    row
}

/// The fields of those rows.
pub(super) struct Graphs<'a> {
    /// `[boards, variables]`
    pub kinds: &'a Tensor,
    pub truth: Tensor,
    /// `[boards, groups]`
    pub bounds: &'a Tensor,
    /// `[boards, edges]`
    members: &'a Tensor,
    groups: &'a Tensor,
    edge_kinds: &'a Tensor,
    /// `[boards, 1]`
    pub is_pruned_strictly: Tensor,
    /// Where news spreads: the three fields of the cells, and the two of the links.
    connections: &'a [Tensor],
}

impl<'a> Graphs<'a> {
    pub fn of(fields: &'a [Tensor]) -> Self {
        let [kinds, truth, bounds, members, groups, edge_kinds, strictly, connections @ ..] = fields else {
            unreachable!("a row has these fields")
        };
        let (truth, is_pruned_strictly) = (truth.gt(0), strictly.gt(0));
        Graphs { kinds, truth, bounds, members, groups, edge_kinds, is_pruned_strictly, connections }
    }

    pub fn is_variable(&self) -> Tensor {
        self.kinds.ne(i64::from(PADDING))
    }

    /// With whether each cell is a board's own. The others are the last spare variable's, and apart from those.
    pub fn cells(&self, shape: &Looped) -> Option<(Cells, Tensor)> {
        let [members, identities, firsts, earlier, later] = self.connections else { return None };
        let board = Tensor::arange(members.size()[0], (Kind::Int64, members.device())).unsqueeze(1);
        // The remainder of the padding is the last number of its board.
        let through_the_batch = |field: &Tensor, count: i64| field.remainder(count) + &board * count;
        let as_cell = |field: &Tensor| through_the_batch(field, members.size()[1]);
        let rows = |fields: &[Tensor]| Tensor::stack(fields, -1).flatten(0, 1);
        let member = through_the_batch(members, self.kinds.size()[1] * shape.signs() as i64);
        let cells = rows(&[member, identities.clamp_min(0), as_cell(firsts)]);
        Some((Cells::new(&cells, &rows(&[as_cell(earlier), as_cell(later)]), false), members.ge(0).view(-1)))
    }

    /// A variable that is not present talks only to spare groups.
    pub fn edges(&self, shape: &Looped, is_present: &Tensor) -> Edges {
        let range = |length: i64| Tensor::arange(length, (Kind::Int64, self.kinds.device()));
        let [variables, groups, edges] = [self.kinds, self.bounds, self.members].map(|field| field.size()[1]);
        let (boards, signs) = (self.kinds.size()[0], shape.signs() as i64);
        let from_the_end = range(edges).remainder(SPARES as i64) - SPARES as i64;
        let members =
            self.members.where_self(&self.members.ne(i64::from(PADDING)), &((&from_the_end + variables) * signs));
        let is_heard = is_present.gather(1, &members.floor_divide_scalar(signs), false);
        let own_groups = self.groups.where_self(&is_heard, &(from_the_end + groups));
        let board = range(boards).unsqueeze(1);
        Edges {
            members: (members + &board * (variables * signs)).view(-1),
            groups: (own_groups + board * groups).view(-1),
            kinds: self.edge_kinds.clamp_min(0).view(-1),
            group_count: boards * groups,
        }
    }
}
