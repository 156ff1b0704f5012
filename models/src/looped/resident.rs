//! The graphs and the states of a batch, kept on the device from one round to the next.
//!
//! The boards lie side by side. When some leave, the device itself closes the gaps, and is sent only the graphs of
//! those that come. So nothing is padded, however much their sizes differ.

use super::Looped;
use super::state::{Place, State};
use super::tensors::Edges;
use crate::transfer::{download, upload};
use gridsmith_puzzles::Graph;
use rayon::prelude::*;
use tch::{Device, Kind, Tensor};

/// An edge joins a group to one of its members: the variable, the group, and the group's kind.
type Edge = [i32; 3];

#[derive(Default)]
pub(crate) struct Resident(Option<Batch>);

pub(super) struct Batch {
    /// `[edges, 3]`, as each board numbers its own variables and groups.
    own_edges: Tensor,
    pub edges: Edges,
    /// `[variables, width]`
    pub state: Tensor,
}

fn edges_of(graph: &Graph) -> Vec<Edge> {
    let mut edges = Vec::with_capacity(graph.members.len());
    for (group, (kind, members)) in graph.iter_groups().enumerate() {
        edges.extend(members.iter().map(|&variable| [variable as i32, group as i32, kind as i32]));
    }
    edges
}

fn first_edge(state: &State) -> Option<usize> {
    state.on_device.as_ref()?.first_edge
}

impl Resident {
    /// Makes it hold just these boards, in this order. Those that are on a device must be on this one.
    pub(super) fn arrange(&mut self, shape: &Looped, device: Device, states: &mut [&mut State]) -> &mut Batch {
        let batch = match self.0.take() {
            Some(batch) if batch.holds_just(states) => batch,
            earlier => Batch::rearranged(earlier, shape, device, states),
        };
        self.0.insert(batch)
    }

    /// The numbers of each state, wherever it is.
    fn numbers<'a>(&self, states: impl Iterator<Item = &'a State> + Clone) -> Vec<Vec<f32>> {
        let Some(batch) = &self.0 else { return states.map(|state| state.state.clone()).collect() };
        let rows: Vec<i64> =
            states.clone().flat_map(|state| &state.on_device).flat_map(|place| &place.rows).copied().collect();
        let mut fetched = download(&batch.state.index_select(0, &upload(&rows, batch.state.device()))).into_iter();
        let numbers = |state: &State| match &state.on_device {
            Some(place) => fetched.by_ref().take(place.rows.len() * batch.width()).collect(),
            None => state.state.clone(),
        };
        states.map(numbers).collect()
    }

    /// Hands some states back to the host.
    pub fn bring_back<'a>(&self, states: impl Iterator<Item = &'a mut State>) {
        let mut states: Vec<&mut State> = states.filter(|state| state.on_device.is_some()).collect();
        if states.is_empty() {
            return;
        }
        let numbers = self.numbers(states.iter().map(|state| &**state));
        for (state, numbers) in states.iter_mut().zip(numbers) {
            (state.state, state.on_device) = (numbers, None);
        }
    }
}

impl Batch {
    fn width(&self) -> usize {
        self.state.size()[1] as usize
    }

    fn holds_just(&self, states: &[&mut State]) -> bool {
        let (mut rows, mut edges) = (0, 0);
        for state in states {
            let first_row = state.on_device.as_ref().and_then(|place| place.rows.first().copied());
            if first_edge(state) != Some(edges) || first_row.is_some_and(|first| first != rows) {
                return false;
            }
            rows += state.kinds.len() as i64;
            edges += state.graph.members.len();
        }
        rows == self.state.size()[0]
    }

    fn rearranged(earlier: Option<Batch>, shape: &Looped, device: Device, states: &mut [&mut State]) -> Batch {
        let width = shape.width;
        let (old_rows, old_edges) =
            earlier.as_ref().map_or((0, 0), |old| (old.state.size()[0], old.own_edges.size()[0]));
        let coming = states.par_iter().filter(|state| first_edge(state).is_none());
        let new_edges: Vec<Edge> = coming.flat_map_iter(|state| edges_of(&state.graph)).collect();

        // What is new is put after what is old, and the batch is then gathered from both. All fresh states are one row.
        let (fresh_row, mut new_states) = (old_rows, vec![0.0; width]);
        let mut next_new_edge = old_edges as usize;
        let (mut source_rows, mut boards) = (Vec::new(), Vec::new());
        let (mut edges, mut groups) = (0, 0);
        for state in states {
            let (first_row, variables) = (source_rows.len() as i64, state.kinds.len());
            let (own_edges, numbers) = (state.graph.members.len(), std::mem::take(&mut state.state));
            match &state.on_device {
                Some(place) => source_rows.extend(&place.rows),
                None if numbers.iter().all(|&number| number == 0.0) => source_rows.extend(vec![fresh_row; variables]),
                None => {
                    source_rows.extend((old_rows + (new_states.len() / width) as i64..).take(variables));
                    new_states.extend(numbers);
                }
            }
            let source_edge = first_edge(state).unwrap_or_else(|| {
                next_new_edge += own_edges;
                next_new_edge - own_edges
            });
            boards.push([own_edges as i64, source_edge as i64 - edges as i64, first_row, groups]);
            state.on_device = Some(Place { rows: (first_row..).take(variables).collect(), first_edge: Some(edges) });
            edges += own_edges;
            groups += state.graph.groups.len() as i64;
        }

        let mut state = upload(&new_states, device).view([-1, width as i64]);
        let mut own_edges = upload(new_edges.as_flattened(), device).view([new_edges.len() as i64, 3]);
        if let Some(old) = earlier {
            state = Tensor::cat(&[old.state, state], 0);
            own_edges = Tensor::cat(&[old.own_edges, own_edges], 0);
        }
        let boards = upload(boards.as_flattened(), device).view([boards.len() as i64, 4]);
        // Told the number of edges, libtorch need not ask the device for it.
        let by_edge = boards.repeat_interleave_self_tensor(&boards.select(1, 0), 0, edges as i64);
        let [shift, first_row, first_group] = [1, 2, 3].map(|column| by_edge.select(1, column));
        let own_edges = own_edges.index_select(0, &(Tensor::arange(edges as i64, (Kind::Int64, device)) + shift));
        Batch {
            edges: Edges {
                members: first_row * shape.signs() as i64 + own_edges.select(1, 0),
                groups: first_group + own_edges.select(1, 1),
                kinds: own_edges.select(1, 2).to_kind(Kind::Int64),
                group_count: groups,
            },
            own_edges,
            state: state.index_select(0, &upload(&source_rows, device)),
        }
    }
}
