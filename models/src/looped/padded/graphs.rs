//! Boards' graphs as rows of a pool, and those as one graph.

use crate::batch::{PADDING, Row};
use crate::learner::Drawn;
use crate::looped::Looped;
use crate::looped::slot::{Slot, is_pruned_strictly};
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
    vec![
        state.kinds.iter().map(|&kind| kind.into()).chain(spares).collect(),
        state.origins.iter().map(|&variable| truth[variable].into()).chain(spares).collect(),
        (0..state.graph.groups.len()).map(bound).chain(spares).collect(),
        state.graph.members.iter().map(|&member| member as i32).collect(),
        groups,
        edge_kinds,
        vec![is_pruned_strictly(drawn.draw).into()],
    ]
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
}

impl<'a> Graphs<'a> {
    pub fn of(fields: &'a [Tensor]) -> Self {
        let [kinds, truth, bounds, members, groups, edge_kinds, strictly] = fields else {
            unreachable!("a row has these fields")
        };
        Graphs { kinds, truth: truth.gt(0), bounds, members, groups, edge_kinds, is_pruned_strictly: strictly.gt(0) }
    }

    pub fn is_variable(&self) -> Tensor {
        self.kinds.ne(i64::from(PADDING))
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
