//! What the boards of a padded batch carry from step to step, and the same as the host and a checkpoint have it.

use crate::batch::take_numbers;
use crate::looped::practice::Practice;
use crate::looped::slot::History;
use crate::looped::state::Decision;
use tch::{Kind, Tensor};

pub(super) struct Histories {
    pub state: Tensor,
    /// `[boards, variables]`
    pub is_dropped: Tensor,
    pub is_guessed: Tensor,
    /// 0 where there is none. Else its turn, counted from 1, which is negative for a "no". All that is revealed
    /// has turn 1.
    pub decisions: Tensor,
    /// `[boards, 1]`
    pub age: Tensor,
    pub practises: Tensor,
    pub dead_steps: Tensor,
}

/// Of each of those.
pub(super) fn lengths(variables: usize, width: usize) -> Vec<usize> {
    vec![variables * width, variables, variables, variables, 1, 1, 1]
}

impl Histories {
    pub fn of(carried: &[Tensor]) -> Histories {
        let [state, dropped, guessed, decisions, age, practises, dead_steps] = carried else {
            unreachable!("a board carries these")
        };
        Histories {
            state: state.shallow_clone(),
            is_dropped: dropped.to_kind(Kind::Bool),
            is_guessed: guessed.to_kind(Kind::Bool),
            decisions: decisions.shallow_clone(),
            age: age.shallow_clone(),
            practises: practises.to_kind(Kind::Bool),
            dead_steps: dead_steps.shallow_clone(),
        }
    }

    pub fn carried(self) -> Vec<Tensor> {
        vec![self.state, self.is_dropped, self.is_guessed, self.decisions, self.age, self.practises, self.dead_steps]
    }

    /// For each variable, whether it has a guess or a decision that its label gainsays.
    pub fn is_wrong(&self, truth: &Tensor) -> Tensor {
        let is_shown_yes = self.decisions.gt(0).logical_or(&self.is_guessed);
        self.decisions.lt(0).where_self(truth, &is_shown_yes)
    }
}

/// The host numbers only the variables that pruning has left, and keeps only their states.
pub(super) fn to_host(draw: u64, variables: usize, width: usize, carried: &[&[f32]]) -> (History, Vec<f32>) {
    let &[state, dropped, guessed, decisions, &[age], &[practises], &[dead_steps]] = carried else {
        unreachable!("a board carries these")
    };
    let variables: Vec<usize> = (0..variables).filter(|&variable| dropped[variable] == 0.0).collect();
    let mut made: Vec<(usize, f32)> = variables.iter().map(|&variable| decisions[variable]).enumerate().collect();
    made.retain(|&(_, turn)| turn != 0.0);
    made.sort_by(|(_, a), (_, b)| a.abs().total_cmp(&b.abs()));
    let decisions = made.into_iter().map(|(variable, turn)| Decision { variable, yes: turn > 0.0 }).collect();
    let (practice, revealed) = match practises > 0.0 {
        true => (Some(Practice { decisions, dead_steps: dead_steps as u64 }), Vec::new()),
        false => (None, decisions),
    };
    let guess = variables.iter().position(|&variable| guessed[variable] > 0.0);
    let numbers = variables.iter().flat_map(|variable| &state[variable * width..][..width]).copied().collect();
    (History { draw, age: age as u64, guess, variables, practice, revealed }, numbers)
}

pub(super) fn from_host(
    history: &History,
    numbers: &mut &[f32],
    width: usize,
    carried: &mut [Vec<f32>],
) -> Result<(), String> {
    let [state, dropped, guessed, decisions, age, practises, dead_steps] = carried else {
        unreachable!("a board carries these")
    };
    dropped.fill(1.0);
    for &variable in &history.variables {
        dropped[variable] = 0.0;
        state[variable * width..][..width].copy_from_slice(take_numbers(numbers, width)?);
    }
    age[0] = history.age as f32;
    if let Some(guess) = history.guess {
        guessed[history.variables[guess]] = 1.0;
    }
    for Decision { variable, yes } in &history.revealed {
        decisions[history.variables[*variable]] = if *yes { 1.0 } else { -1.0 };
    }
    if let Some(practice) = &history.practice {
        (practises[0], dead_steps[0]) = (1.0, practice.dead_steps as f32);
        for (Decision { variable, yes }, turn) in practice.decisions.iter().zip(1u16..) {
            decisions[history.variables[*variable]] = if *yes { f32::from(turn) } else { -f32::from(turn) };
        }
    }
    Ok(())
}
