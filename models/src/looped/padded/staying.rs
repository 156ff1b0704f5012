//! After a step: which boards stay, and what each is shown next. It draws from libtorch's generator.

use super::graphs::Graphs;
use super::history::Histories;
use crate::looped::Search;
use crate::looped::learner::LoopedLearner;
use crate::looped::practice::{DECIDING_SHARE, MOST_DEAD_STEPS, PLAIN_RISK, WITHDRAWN_SHARE, YES_SHARE};
use crate::looped::slot::{first_steps, margin, usual_pruning};
use crate::looped::state::HOPELESS;
use tch::{Kind, Tensor};

/// What a step has found.
pub(super) struct Findings {
    /// `[boards, variables]`
    pub beliefs: Tensor,
    pub is_open: Tensor,
    /// `[boards, 1]`. There is a risk if the network searches a tree.
    pub risk: Option<Tensor>,
    pub is_dead: Tensor,
}

fn both(a: &Tensor, b: &Tensor) -> Tensor {
    a.logical_and(b)
}

fn but_not(a: &Tensor, b: &Tensor) -> Tensor {
    a.logical_and(&b.logical_not())
}

/// For each board, true with this chance.
fn coin(histories: &Histories, chance: f64) -> Tensor {
    histories.age.rand_like().lt(chance)
}

/// As `Slot::stays`.
pub(super) fn go_on(
    LoopedLearner { shape, regimen }: &LoopedLearner,
    graphs: &Graphs,
    mut histories: Histories,
    mut findings: Findings,
) -> (Tensor, Histories) {
    histories.age = &histories.age + 1;
    let first_steps = first_steps(shape) as i64;
    if shape.prune {
        let is_below = |least: f32| findings.beliefs.lt(f64::from(least));
        let is_hopeless = is_below(HOPELESS).where_self(&graphs.is_pruned_strictly, &is_below(usual_pruning(shape)));
        let goes = both(&both(&is_hopeless, &findings.is_open), &histories.age.eq(first_steps));
        histories.is_dropped = histories.is_dropped.logical_or(&goes);
        findings.is_open = but_not(&findings.is_open, &goes);
    }
    let margin = f64::from(margin(shape));
    let is_off = findings.beliefs.le(margin).where_self(&graphs.truth, &findings.beliefs.gt(-margin));
    let is_right = both(&is_off, &findings.is_open).any_dim(1, true).logical_not();
    let is_stuck = but_not(&histories.age.gt(first_steps), &is_right);
    if shape.search == Search::Retry {
        let guesses = both(&is_stuck, &coin(&histories, regimen.guesses));
        histories.is_guessed = both(&draw(&findings.beliefs, &findings.is_open, 1.0), &guesses);
    } else {
        let begins = both(&histories.age.eq(1), &coin(&histories, regimen.guesses));
        histories.practises = histories.practises.logical_or(&begins);
        let goes_on = both(&histories.practises, &is_stuck);
        let has_gone_back = take_back(&mut histories, &findings, &graphs.truth, &goes_on);
        decide(&mut histories, &findings, &but_not(&goes_on, &has_gone_back));
        if let Some(share) = regimen.reveal {
            let is_due = but_not(&histories.age.ge(first_steps), &histories.practises);
            reveal(&mut histories, &findings, &graphs.truth, &(is_due * share));
        }
    }
    (regimen.stay.keeps_each(&histories.age, &is_right).view(-1), histories)
}

/// Leaves the branches that are dead, as `Practice::go_on` does, and returns on which boards.
fn take_back(histories: &mut Histories, findings: &Findings, truth: &Tensor, goes_on: &Tensor) -> Tensor {
    let is_dead = both(goes_on, &findings.is_dead);
    let dead_steps = &histories.dead_steps + &is_dead;
    let is_plain = findings.risk.as_ref().expect("a network that searches a tree has one").gt(f64::from(PLAIN_RISK));
    let goes_back = both(&is_dead, &dead_steps.ge(MOST_DEAD_STEPS as i64).logical_or(&is_plain));
    histories.dead_steps = dead_steps.masked_fill(&goes_back, 0);

    let (decisions, turns) = (&histories.decisions, histories.decisions.abs());
    let is_undone = both(&histories.is_wrong(truth), &goes_back);
    let first_undone = turns.masked_fill(&is_undone.logical_not(), f64::INFINITY).amin(1, true);
    let is_reversed = but_not(&turns.eq_tensor(&first_undone), &coin(histories, WITHDRAWN_SHARE));
    let earlier = decisions.masked_fill(&turns.ge_tensor(&first_undone), 0);
    histories.decisions = (-decisions).where_self(&is_reversed, &earlier);
    goes_back
}

/// Perhaps makes a further decision on these boards.
fn decide(histories: &mut Histories, findings: &Findings, may_decide: &Tensor) {
    let decides = both(may_decide, &coin(histories, DECIDING_SHARE));
    let is_chosen = draw(&findings.beliefs, &both(&findings.is_open, &histories.decisions.eq(0)), 2.0);
    let turn = histories.decisions.abs().amax(1, true) + 1;
    let decision = turn.where_self(&coin(histories, YES_SHARE), &-&turn);
    histories.decisions = decision.where_self(&both(&is_chosen, &decides), &histories.decisions);
}

/// As `Slot::reveal`, with a share for each board.
fn reveal(histories: &mut Histories, findings: &Findings, truth: &Tensor, shares: &Tensor) {
    let doubt = findings.beliefs.sigmoid() * (-&findings.beliefs).sigmoid() * 4.0;
    let is_revealed = both(&doubt.rand_like().lt_tensor(&(doubt.square() * shares)), &findings.is_open);
    histories.decisions = (truth * 2.0 - 1.0).where_self(&is_revealed, &histories.decisions);
}

/// Marks one of each board's candidates, if it has any, with a chance in proportion to this power of `yes * yes * (1 - yes)`.
fn draw(beliefs: &Tensor, is_candidate: &Tensor, power: f64) -> Tensor {
    let leaning = beliefs.log_sigmoid() * 2.0 + (-beliefs).log_sigmoid();
    let gumbel = -(-beliefs.rand_like().log()).log();
    let merits = (leaning * power + gumbel).masked_fill(&is_candidate.logical_not(), f64::NEG_INFINITY);
    let variables = Tensor::arange(beliefs.size()[1], (Kind::Int64, beliefs.device()));
    both(&variables.eq_tensor(&merits.argmax(1, true)), is_candidate)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::batch::seeded;
    use crate::transfer::download;
    use gridsmith_puzzles::Stream;
    use std::collections::BTreeMap;

    const BOARDS: i64 = 4000;

    fn for_each_board(numbers: &[f32]) -> Tensor {
        Tensor::from_slice(numbers).repeat([BOARDS, 1])
    }

    /// The percentage of the boards that have each row, to the nearest ten.
    fn shares(rows: &Tensor) -> Vec<(Vec<i32>, i64)> {
        let mut counts = BTreeMap::new();
        for row in download(&rows.to_kind(Kind::Float)).chunks(rows.size()[1] as usize) {
            *counts.entry(row.iter().map(|&number| number as i32).collect()).or_insert(0) += 1;
        }
        counts.into_iter().map(|(row, count): (_, i64)| (row, (100 * count / BOARDS + 5) / 10 * 10)).collect()
    }

    #[test]
    fn a_dead_branch_is_left_at_its_first_wrong_decision_once_that_is_plain_or_old() {
        let after = |risk: f32, dead_steps: f32| {
            let lists: [&[f32]; 7] =
                [&[0.0], &[0.0; 4], &[0.0; 4], &[3.0, 1.0, -2.0, 0.0], &[5.0], &[1.0], &[dead_steps]];
            let mut histories = Histories::of(&lists.map(for_each_board));
            let (truth, yes) = (for_each_board(&[0.0, 1.0, 1.0, 0.0]).gt(0), for_each_board(&[1.0]).gt(0));
            let (beliefs, risk) = (for_each_board(&[0.0; 4]), Some(for_each_board(&[risk])));
            let findings = Findings { is_open: beliefs.eq(0), beliefs, risk, is_dead: yes.copy() };
            let rng = &mut gridsmith_puzzles::seeded(0, Stream::Step, 0);
            _ = seeded(rng, || take_back(&mut histories, &findings, &truth, &yes));
            shares(&Tensor::cat(&[histories.decisions, histories.dead_steps], 1))
        };
        assert_eq!(after(1.0, 0.0), [(vec![3, 1, -2, 0, 1], 100)]);
        for left in [after(9.0, 0.0), after(1.0, 2.0)] {
            assert_eq!(left, [(vec![0, 1, 0, 0, 0], 50), (vec![0, 1, 2, 0, 0], 50)]);
        }
    }

    #[test]
    fn a_variable_is_drawn_by_its_weight_among_the_candidates() {
        // Chances of 1/2 and 1/4 have the weights 8/64 and 3/64.
        let beliefs = for_each_board(&[0.0, -3f32.ln(), 1.0]);
        let drawn = |candidates: [f32; 3], power: f64| {
            let rng = &mut gridsmith_puzzles::seeded(0, Stream::Step, 0);
            shares(&seeded(rng, || draw(&beliefs, &for_each_board(&candidates).gt(0), power)))
        };
        assert_eq!(drawn([1.0, 1.0, 0.0], 1.0), [(vec![0, 1, 0], 30), (vec![1, 0, 0], 70)]);
        assert_eq!(drawn([1.0, 1.0, 0.0], 2.0), [(vec![0, 1, 0], 10), (vec![1, 0, 0], 90)]);
        assert_eq!(drawn([0.0; 3], 1.0), [(vec![0, 0, 0], 100)]);
    }
}
