//! What a model's scores mean, in plain words and by fixed thresholds.

use crate::{Score, percent};
use serde::Serialize;

/// A model overfits if its training boards lead its fresh ones by more than this in cell accuracy,
const CELL_GAP: f64 = 0.05;
/// or by more than this in boards solved, with 95% intervals that do not meet.
const SOLVED_GAP: f64 = 0.10;
/// Otherwise it generalises if it solves this share of the solvable fresh boards, in mode `network`.
const GENERALISES: f64 = 0.5;
/// Otherwise it is no better than a constant guess unless its cell accuracy leads that guess by more than this.
const ABOVE_CONSTANT: f64 = 0.01;
/// Below this share solved, the verdict adds that nothing is broken.
const NEXT_TO_NONE: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Overfits,
    Generalises,
    ConstantGuess,
    Underfits,
    /// The training boards are not at hand, the fresh ones are of another kind, or too few of them have a solution.
    Undetermined,
}

impl Finding {
    pub fn words(self) -> &'static str {
        match self {
            Finding::Overfits => "overfits",
            Finding::Generalises => "generalises",
            Finding::ConstantGuess => "does no better than a constant guess",
            Finding::Underfits => "underfits",
            Finding::Undetermined => "shows too little for a verdict",
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Verdict {
    pub finding: Finding,
    pub text: String,
}

impl Verdict {
    /// Fewer fresh boards than this prove nothing.
    pub const FEWEST_BOARDS: usize = 20;

    /// `train` must be of the same kind of boards as `fresh`, or a gap between them would mean nothing.
    pub fn of(train: Option<&Score>, fresh: &Score) -> Verdict {
        let cells = |score: &Score| score.cell_accuracy.unwrap_or(0.0);
        let (solved, constant) = (fresh.solved_of_solvable.network, fresh.constant_guess.unwrap_or(0.0));
        let overfits = |train: &Score| {
            let apart = train.interval.network[0] > fresh.interval.network[1];
            cells(train) - cells(fresh) > CELL_GAP
                || (apart && train.solved.network - fresh.solved.network > SOLVED_GAP)
        };
        let enough_are_solvable = fresh.boards - fresh.no_solution >= Verdict::FEWEST_BOARDS;
        let finding = match train {
            Some(train) if overfits(train) => Finding::Overfits,
            _ if solved >= GENERALISES && enough_are_solvable => Finding::Generalises,
            _ if solved >= GENERALISES => Finding::Undetermined,
            _ if cells(fresh) <= constant + ABOVE_CONSTANT => Finding::ConstantGuess,
            Some(_) => Finding::Underfits,
            None => Finding::Undetermined,
        };
        let scores = |score: &Score| {
            format!("solves {} and gets {} of the cells right", percent(score.solved.network), percent(cells(score)))
        };
        let mut text = format!("The model {}. On fresh boards it {}", finding.words(), scores(fresh));
        text += &format!(", where a constant guess gets {}.", percent(constant));
        text += &train.map_or(String::new(), |train| format!(" On its training boards it {}.", scores(train)));
        if fresh.no_solution > 0 {
            text += &format!(
                " {} of the {} fresh boards have no solution; it solves {} of the others.",
                fresh.no_solution,
                fresh.boards,
                percent(solved)
            );
        }
        if solved < NEXT_TO_NONE {
            text += " Solving next to no boards is a result, not a fault: one wrong cell breaks a rule, and this model does not get them all right.";
        }
        Verdict { finding, text }
    }
}
