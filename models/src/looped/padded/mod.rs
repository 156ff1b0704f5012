//! The looped network's training step on a device. Every graph is padded to the same variables, groups and edges, and all
//! that `slot` and `practice` do for one board on the host is done here for the whole batch, with masks.

mod graphs;
mod history;
mod staying;

use super::learner::LoopedLearner;
use super::loss::{CUT_OFF_WEIGHT, LEAST_RISK, RISK_WEIGHT};
use super::spread::Cells;
use super::tensors::{Round, Shown};
use super::{GRADED_LAYERS, Search};
use crate::batch::{Lesson, Outcome, Row, SlotRecord, seeded};
use crate::learner::{DeviceNet, Drawn};
use graphs::Graphs;
use gridsmith_puzzles::{Graph, Puzzle, Rng};
use history::Histories;
use staying::Findings;
use tch::{Kind, Reduction, Tensor};

impl Lesson for LoopedLearner {
    fn row(&self, puzzle: &dyn Puzzle, drawn: &Drawn) -> Row {
        graphs::row(puzzle, &self.shape, drawn)
    }

    fn carries(&self, _: &dyn Puzzle, lengths: &[usize]) -> Vec<usize> {
        history::lengths(lengths[0], self.shape.width)
    }

    fn learn(&self, net: &DeviceNet, fields: &[Tensor], carried: &[Tensor], rng: &mut Rng) -> Outcome {
        let (shape, graphs, histories) = (&self.shape, Graphs::of(fields), Histories::of(carried));
        let is_present = graphs.is_variable().logical_and(&histories.is_dropped.logical_not());
        let edges = graphs.edges(shape, &is_present);
        let kinds = graphs.kinds.clamp_min(0).masked_fill(&histories.is_guessed, i64::from(Graph::GIVEN));
        let is_open = is_present.logical_and(&kinds.ne(i64::from(Graph::GIVEN)));
        let searches_a_tree = shape.search == Search::Tree;
        let decisions = || Tensor::stack(&[histories.decisions.lt(0), histories.decisions.gt(0)], -1);
        let turns = |glance: u64| {
            let turns = histories.age.full_like(shape.depth as i64).masked_fill(&histories.age.eq(0), glance as i64);
            turns.expand_as(&kinds).reshape([-1, 1])
        };
        let cells = graphs.cells(shape);
        let shown = Shown {
            edges: &edges,
            cells: cells.as_ref().map(|(cells, _)| cells),
            kinds: kinds.view(-1),
            bounds: shape.bounded.then(|| graphs.bounds.view(-1).to_kind(Kind::Float)),
            decisions: searches_a_tree.then(|| decisions().view([-1, 2]).to_kind(Kind::Float)),
            turns: shape.prunes_after().filter(|_| searches_a_tree).map(turns),
            gains: None,
        };

        let mut round = Round::new(shape, net, shown, histories.state.view([-1, shape.width as i64]));
        let mut readings = Vec::new();
        for loops_left in (1..=shape.depth).rev() {
            round.step(loops_left);
            if loops_left <= shape.loops_for(GRADED_LAYERS) {
                readings.push(round.beliefs().view_as(&kinds));
            }
        }
        let is_dead = histories.is_wrong(&graphs.truth).any_dim(1, true);
        let is_graded = is_open.logical_and(&is_dead.logical_not());
        let weight = (is_graded.sum(Kind::Float).clamp_min(1.0) * readings.len() as f64).reciprocal();
        let mut loss = belief_loss(&readings, &graphs.truth, &is_graded) * &weight;
        let beliefs = readings.last().expect("the last loop is graded").detach();
        if let (Some((cells, is_own)), Some(logits)) = (&cells, round.cut_off()) {
            loss += cut_off_loss(cells, is_own, &beliefs, &logits) * weight;
        }
        let of_boards = |risks: Tensor| (risks.softplus().view_as(&kinds) * &is_present).sum_dim_intlist(1, true, None);
        let risk = round.risks().map(of_boards);
        if let Some(risk) = &risk {
            loss += risk_loss(risk, &is_dead, &histories.decisions.any_dim(1, true).logical_and(&histories.practises));
        }
        let gradients = net.gradients(&loss);

        let findings = Findings { beliefs, risk: risk.map(|risk| risk.detach()), is_open, is_dead };
        let histories = Histories { state: round.state.detach(), ..histories };
        let (stays, histories) = seeded(rng, || staying::go_on(self, &graphs, histories, findings));
        Outcome { loss, gradients, staying: Some((stays, histories.carried())) }
    }

    fn record(&self, draw: u64, lengths: &[usize], carried: &[&[f32]]) -> (SlotRecord, Vec<f32>) {
        let (history, numbers) = history::to_host(draw, graphs::variables(lengths[0]), self.shape.width, carried);
        (SlotRecord::of(history), numbers)
    }

    fn resume(&self, record: &SlotRecord, numbers: &mut &[f32], carried: &mut [Vec<f32>]) -> Result<(), String> {
        history::from_host(&record.history()?, numbers, self.shape.width, carried)
    }
}

/// The cross-entropy, summed over the readings and the graded variables.
fn belief_loss(readings: &[Tensor], truth: &Tensor, is_graded: &Tensor) -> Tensor {
    let weights = is_graded.to_kind(Kind::Float);
    let readings = Tensor::stack(readings, 0);
    let targets = truth.to_kind(Kind::Float).expand_as(&readings);
    readings.binary_cross_entropy_with_logits(&targets, Some(&weights), None, Reduction::Sum)
}

/// The same over the cells that hold by these beliefs.
fn cut_off_loss(cells: &Cells, is_own: &Tensor, beliefs: &Tensor, logits: &Tensor) -> Tensor {
    let [holds, shares] = cells.cut_off(beliefs);
    let weights = holds.logical_and(is_own) * f64::from(CUT_OFF_WEIGHT);
    let logits = logits.index_select(0, &cells.members.floor_divide_scalar(2));
    logits.binary_cross_entropy_with_logits(&shares, Some(&weights), None, Reduction::Sum)
}

/// The cross-entropy of "all decisions are right", as a mean to which boards that practise none add nothing.
fn risk_loss(risk: &Tensor, is_dead: &Tensor, has_decisions: &Tensor) -> Tensor {
    let if_dead = -(-(-(risk + f64::from(LEAST_RISK))).expm1()).log();
    (if_dead.where_self(is_dead, risk) * has_decisions).mean(None) * f64::from(RISK_WEIGHT)
}
