//! The looped network on tch. A batch is one graph: its boards side by side.

use super::connections::CHANNELS;
use super::layers::{Block, Layer, ReadOut, Spreading};
use super::spread::Cells;
use super::{EPSILON, Looped, MOST_HEARD};
use crate::learner::DeviceNet;
use tch::{Kind, Tensor};

/// An edge joins a group to one of its members. Each is `[edges]`, numbered through the batch.
pub(super) struct Edges {
    /// With signs, a variable is two members.
    pub members: Tensor,
    pub groups: Tensor,
    pub kinds: Tensor,
    pub group_count: i64,
}

/// What the network is shown, which stays the same through some loops.
pub(super) struct Shown<'a> {
    pub edges: &'a Edges,
    /// If news spreads across any connection.
    pub cells: Option<&'a Cells>,
    /// `[variables]`
    pub kinds: Tensor,
    /// `[groups]`, for a network that takes them.
    pub bounds: Option<Tensor>,
    /// `[variables, 2]`: whether each is decided as "no", and as "yes".
    pub decisions: Option<Tensor>,
    /// `[variables, 1]`: the loops that each takes part in, unless all take part in all.
    pub turns: Option<Tensor>,
    /// `[variables, 1]`: 1 plus the heat of each, unless none has any.
    pub gains: Option<Tensor>,
}

/// What a layer looks up in its tables.
struct LookedUp {
    /// `[edges, messages]` each
    scale: Tensor,
    shift: Tensor,
    /// `[variables, 2 * width]`: the kind, and any decision.
    start: Tensor,
    /// `[groups, messages]`: what their totals begin at.
    totals: Tensor,
}

/// Some loops over a batch.
pub(super) struct Round<'a> {
    block: Block<&'a Tensor>,
    shown: Shown<'a>,
    looked_up: Vec<LookedUp>,
    /// `[members, messages]`
    silence: Tensor,
    saturates: bool,
    /// `[variables, width]`
    pub state: Tensor,
}

impl<'a> Round<'a> {
    pub fn new(shape: &Looped, net: &'a DeviceNet, shown: Shown<'a>, state: Tensor) -> Self {
        let zeros = |rows: i64| Tensor::zeros([rows, shape.message_width() as i64], (Kind::Float, state.device()));
        let look_up = |layer: &Layer<&Tensor>| {
            let [scale, shift] =
                [layer.group_scale, layer.group_shift].map(|table| table.index_select(0, &shown.edges.kinds));
            let mut start = layer.variable_kind.index_select(0, &shown.kinds);
            if let (Some(table), Some(decisions)) = (layer.decision, &shown.decisions) {
                start = start.addmm(decisions, table);
            }
            let totals = match (&shown.bounds, layer.unit) {
                (Some(bounds), Some(unit)) => -bounds.outer(unit),
                _ => zeros(shown.edges.group_count),
            };
            LookedUp { scale, shift, start, totals }
        };
        let block = Block::named(shape, |name| net.weights.named(name));
        let (looked_up, silence) =
            (block.layers.iter().map(look_up).collect(), zeros(state.size()[0] * shape.signs() as i64));
        Round { block, shown, looked_up, silence, saturates: shape.saturates, state }
    }

    /// One loop, when so many are left with it.
    pub fn step(&mut self, loops_left: usize) {
        let mut state = self.state.shallow_clone();
        let mut news = self.news(&state);
        for (layer, looked_up) in self.block.layers.iter().zip(&self.looked_up) {
            state = self.exchange(layer, looked_up, &state, news.take());
        }
        // A board with a short turn sits out the first loops.
        if let Some(turns) = &self.shown.turns {
            state = state.where_self(&turns.ge(loops_left as i64), &self.state);
        }
        self.state = state;
    }

    /// What the connections add to the first layer's `hidden`.
    fn news(&self, h: &Tensor) -> Option<Tensor> {
        let (cells, &Spreading { toll, toll_bias, from_cells, .. }) =
            (self.shown.cells?, self.block.spreading.as_ref()?);
        let tolls = h.linear(toll, Some(toll_bias)).relu().view([-1, CHANNELS as i64]);
        let shortfalls = cells.shortfalls(&tolls.index_select(0, &cells.members));
        let heard = tolls.zeros_like().index_add(0, &cells.members, &shortfalls).view([h.size()[0], -1]);
        Some(saturated(&heard).linear(from_cells, None::<&Tensor>))
    }

    /// One layer, from the state `h`.
    fn exchange(&self, layer: &Layer<&Tensor>, looked_up: &LookedUp, h: &Tensor, news: Option<Tensor>) -> Tensor {
        let LookedUp { scale, shift, start, totals } = looked_up;
        let Layer { send, send_bias, from_state, from_groups, update, update_bias, keep, .. } = *layer;
        let Edges { members, groups, .. } = self.shown.edges;
        let no_bias = None::<&Tensor>;
        let sent = h.linear(send, Some(send_bias)).relu().view_as(&self.silence).index_select(0, members);
        let totals = totals.index_add(0, groups, &sent);
        let others = totals.index_select(0, groups) - sent;
        let heard = self.silence.index_add(0, members, &shift.addcmul(scale, &others).relu());
        let mut heard = heard.view([h.size()[0], send.size()[0]]);
        if self.saturates {
            heard = saturated(&heard);
        }
        if let Some(gains) = &self.shown.gains {
            heard *= gains;
        }
        let mut hidden = h.linear(from_state, no_bias) + heard.linear(from_groups, no_bias) + start;
        if let Some(news) = news {
            hidden += news;
        }
        let mixed = hidden.relu().linear(update, Some(update_bias)).addcmul(keep, h);
        &mixed * (mixed.square().mean_dim(-1, true, Kind::Float) + f64::from(EPSILON)).rsqrt()
    }

    fn read(&self, read_out: &ReadOut<&Tensor>) -> Tensor {
        self.state.linear(read_out.weight, Some(read_out.bias)).squeeze_dim(-1)
    }

    /// `[variables]`
    pub fn beliefs(&self) -> Tensor {
        self.read(&self.block.read)
    }

    /// `[variables]`: each one's share of the risk as a logit, if it is shown decisions to judge.
    pub fn risks(&self) -> Option<Tensor> {
        self.block.risk.as_ref().filter(|_| self.shown.decisions.is_some()).map(|risk| self.read(risk))
    }

    /// `[variables]`: as a logit, how far each takes itself to be cut off, where news spreads.
    pub fn cut_off(&self) -> Option<Tensor> {
        self.block.spreading.as_ref().map(|spreading| self.read(&spreading.cut_off))
    }
}

fn saturated(heard: &Tensor) -> Tensor {
    heard / (heard / f64::from(MOST_HEARD) + 1.0)
}
