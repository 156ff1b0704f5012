//! What needs no training, on the same boards as the models.

use super::line::{Line, NOTHING};
use crate::exam::evaluation::{AnsweredSet, TESTS};
use crate::{Assessment, answer_all, score_answers};
use gridsmith_data::{Example, Result};
use gridsmith_puzzles::search::{EXACT, RULES, Solver, UNIT};
use gridsmith_puzzles::{Answer, Grid, Puzzle};
use std::collections::BTreeMap;

/// Each set that tested any of these runs, from the first that took it.
pub(super) fn tests<'a>(runs: &[&'a Assessment]) -> impl Iterator<Item = &'a AnsweredSet> {
    TESTS.into_iter().filter_map(|set| runs.iter().find_map(|run| run.evaluation.answered(set)))
}

/// The constant guess, unit propagation beside a generalist, the direct rules and last the exact solver, on the boards that tested the runs.
pub(super) fn references(puzzle: &'static dyn Puzzle, runs: &[&Assessment]) -> Result<Vec<Line>> {
    let line = |name, given, answer: &dyn Fn(&[Example]) -> Vec<Answer>| {
        let score = |set: &AnsweredSet| {
            let examples: Vec<Example> = set.outcomes.iter().map(|outcome| outcome.example.clone()).collect();
            (set.name, score_answers(puzzle, &examples, &answer(&examples)))
        };
        Line { is_reference: true, ..Line::new(name, given, tests(runs).map(score).collect()) }
    };
    let solver_line = |name, given, solver| -> Result<Line> {
        let solver = Solver::new(puzzle, solver, &Default::default(), None)?;
        Ok(line(name, given, &|examples| {
            let boards: Vec<Grid> = examples.iter().map(|example| example.board.clone()).collect();
            answer_all(&solver, &boards).answers
        }))
    };
    let mut lines = vec![line(super::groups::CONSTANT_GUESS, NOTHING, &|examples| constant_guesses(puzzle, examples))];
    if runs.iter().any(|run| run.is_generalist()) {
        lines.push(solver_line("unit propagation", "statement's counts", UNIT)?);
    }
    lines.push(solver_line("direct rules", "rules", RULES)?);
    lines.push(solver_line("exact solver", "rules, search", EXACT)?);
    Ok(lines)
}

/// The labels' commonest code, in every open cell.
fn constant_guesses(puzzle: &dyn Puzzle, examples: &[Example]) -> Vec<Answer> {
    let mut counts: BTreeMap<u8, usize> = BTreeMap::new();
    for example in examples.iter().filter(|example| example.has_label()) {
        let open = example.board.cells_where(|code| puzzle.is_open(code));
        open.for_each(|cell| *counts.entry(example.label.cells[cell]).or_default() += 1);
    }
    let commonest = counts.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(code, _)| code);
    let guess = |Example { board, .. }: &Example| {
        let code = |cell: usize| if puzzle.is_open(board.cells[cell]) { commonest } else { board.cells[cell] };
        let guess = Grid::from_fn(board.size, code);
        // Where a board's codes pack several clues, a label does not copy them.
        let guess = if puzzle.channels(board.size).is_some() { puzzle.complete_answer(board, &guess) } else { guess };
        Answer::attempt(guess, Default::default())
    };
    examples.iter().map(guess).collect()
}
