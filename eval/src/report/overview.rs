//! The first screen of a report: the result in words, and one board as each model answered it.

use super::Summary;
use super::draw::board_svg;
use super::tables::groups::{each_puzzle, groups};
use crate::exam::evaluation::Outcome;
use crate::{Assessment, percent};
use gridsmith_data::Result;
use minijinja::{Value, context};

/// The board is chosen among the first so many.
const CANDIDATES: usize = 100;
/// With more models than this, their boards would push the table off the screen.
const MOST_MODELS: usize = 12;

/// For each thing that models were given, the one that did best with it.
pub(super) fn result(summary: &Summary) -> Vec<String> {
    let set = summary.main_test();
    let boards = if set == "fresh" { "fresh boards".into() } else { format!("set '{set}'") };
    let sentence = |(given, name, share): (&str, &str, f64)| {
        if share == 0.0 {
            return format!("Given '{given}', no model solves any of the {boards}.");
        }
        format!("Given '{given}', the best is {name}, which solves {} of the {boards}.", percent(share))
    };
    summary.best_for_each_given().into_iter().map(sentence).collect()
}

/// `None` unless there are several models of one puzzle, which have answered a board in common.
pub(super) fn one_board(runs: &[Assessment]) -> Result<Option<Value>> {
    let [runs] = &each_puzzle(runs)[..] else { return Ok(None) };
    let (puzzle, models) = (runs[0].config.puzzle()?, groups(runs));
    if !(2..=MOST_MODELS).contains(&models.len()) {
        return Ok(None);
    }
    let outcomes_of = |first: &Outcome| -> Option<Vec<&Outcome>> {
        let is_same = |other: &&Outcome| other.example.board == first.example.board;
        models.iter().map(|(_, seeds)| seeds[0].evaluation.shown_boards().iter().find(is_same)).collect()
    };
    let is_solved = |Outcome { example, analysis, .. }: &Outcome| {
        analysis.prediction.as_ref().is_some_and(|answer| puzzle.is_solution(&example.board, answer))
    };
    // The typical board is one that each model solves if it solves most, and fails if it fails most.
    let solves_most = |run: &Assessment| run.evaluation.sets.last().is_some_and(|set| set.score.solved.network > 0.5);
    let surprises = |outcomes: &Vec<&Outcome>| {
        outcomes.iter().zip(&models).filter(|(outcome, (_, seeds))| is_solved(outcome) != solves_most(seeds[0])).count()
    };
    let candidates = runs[0].evaluation.shown_boards().iter().take(CANDIDATES).filter_map(outcomes_of);
    let Some(outcomes) = candidates.min_by_key(surprises) else { return Ok(None) };

    let board = &outcomes[0].example.board;
    let answer = |(outcome, (name, _)): (&&Outcome, &(String, _))| {
        let picture = Value::from_safe_string(board_svg(puzzle, board, outcome.analysis.prediction.as_ref()));
        context! { name, picture, is_solved => is_solved(outcome) }
    };
    let answers: Vec<Value> = outcomes.iter().zip(&models).map(answer).collect();
    Ok(Some(context! { board => Value::from_safe_string(board_svg(puzzle, board, None)), answers }))
}
