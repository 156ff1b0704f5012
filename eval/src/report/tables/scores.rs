//! Scores as tables of text, the same for a terminal and for the page. The first row holds the headings.

use crate::answers::Scored;
use crate::score::figures::Slice;
use crate::score::mistakes::Wave;
use crate::{Score, duration, percent};

pub type Table = Vec<Vec<String>>;

/// A table whose rows point to their warnings.
#[derive(serde::Serialize)]
pub struct Marked {
    pub table: Table,
    /// Such as "[1] Warning: ...".
    pub footnotes: Vec<String>,
}

impl Marked {
    /// `warnings` are those of each row below the headings. Rows that share a warning share its footnote.
    pub(crate) fn new(mut table: Table, warnings: impl IntoIterator<Item = Vec<String>>) -> Marked {
        let mut distinct: Vec<String> = Vec::new();
        for (row, warnings) in table[1..].iter_mut().zip(warnings) {
            for warning in warnings {
                let place = distinct.iter().position(|other| *other == warning).unwrap_or(distinct.len());
                if place == distinct.len() {
                    distinct.push(warning);
                }
                row[0] += &format!(" [{}]", place + 1);
            }
        }
        let footnotes = distinct.iter().zip(1..).map(|(warning, number)| format!("[{number}] Warning: {warning}."));
        Marked { table, footnotes: footnotes.collect() }
    }
}

pub(crate) fn or_empty(value: Option<impl ToString>) -> String {
    value.map_or_else(String::new, |value| value.to_string())
}

fn optional(share: Option<f64>) -> String {
    share.map_or("-".into(), percent)
}

fn with_interval(share: f64, [low, high]: [f64; 2]) -> String {
    if share.is_nan() {
        return percent(share);
    }
    format!("{} ({:.1}-{:.1})", percent(share), 100.0 * low, 100.0 * high)
}

/// The one column of answers that were made elsewhere.
pub fn of_answers(scored: &Scored) -> Table {
    let (mut table, has_samples) = (of_sets(&[("answers", &scored.score)]), !scored.score.pass_at.is_empty());
    let mut more = Vec::new();
    if has_samples {
        more.push(vec!["answers".into(), scored.answers.to_string()]);
    }
    more.extend(scored.score.shown_pass_at().map(|(k, share)| vec![format!("pass@{k}"), percent(share)]));
    if scored.unreadable_answers > 0 {
        more.push(vec!["unreadable answers".into(), scored.unreadable_answers.to_string()]);
    }
    // Below the headings, the boards and the share solved.
    table.splice(3..3, more);
    table
}

/// A column for each set of boards.
pub fn of_sets(sets: &[(&str, &Score)]) -> Table {
    let mut table = vec![[""].into_iter().chain(sets.iter().map(|set| set.0)).map(String::from).collect()];
    let any = |test: fn(&Score) -> bool| sets.iter().any(|set| test(set.1));
    let mut row = |shown: bool, name: &str, cell: &dyn Fn(&Score) -> String| {
        table.extend(shown.then(|| [name.to_string()].into_iter().chain(sets.iter().map(|set| cell(set.1))).collect()));
    };
    let (looped, unsolvable) = (any(|score| !score.by_loops.is_empty()), any(|score| score.no_solution > 0));
    let mode = if looped { ", network" } else { "" };
    row(true, "boards", &|score| score.boards.to_string());
    row(true, &format!("solved{mode} (95% interval)"), &|score| {
        with_interval(score.solved.network, score.interval.network)
    });
    row(looped, "solved, checked (95% interval)", &|score| with_interval(score.solved.checked, score.interval.checked));
    row(unsolvable, "boards with no solution", &|score| score.no_solution.to_string());
    row(unsolvable, &format!("solved of the others{mode}"), &|score| percent(score.solved_of_solvable.network));
    row(true, "same as the exact solver", &|score| percent(score.matches_exact));
    let odd_labels = any(|score| score.labels_not_solutions > 0 || score.matches_label != score.matches_exact);
    row(odd_labels, "same as the label", &|score| percent(score.matches_label));
    row(odd_labels, "labels that are not solutions", &|score| score.labels_not_solutions.to_string());
    row(any(|score| score.missing_answers > 0), "missing answers", &|score| score.missing_answers.to_string());
    row(true, "cell accuracy", &|score| optional(score.cell_accuracy));
    row(true, "  of a constant guess", &|score| optional(score.constant_guess));
    row(any(|score| score.recall.is_some()), "precision / recall of marks", &|score| {
        format!("{} / {}", optional(score.precision), optional(score.recall))
    });
    let unit = if any(|score| !score.pass_at.is_empty()) { "an answer" } else { "a board" };
    for kind in sets.iter().take(1).flat_map(|set| set.1.violations.keys()) {
        row(true, &format!("{}, {unit}", kind.replace('_', " ")), &|score| {
            format!("{:.3}", score.violations[kind] as f64 / score.answers as f64)
        });
    }
    let count = |count: Option<usize>| count.map_or("-".into(), |count| count.to_string());
    row(any(|score| score.seen_in_training.is_some()), "seen in training", &|score| count(score.seen_in_training));
    row(any(|score| score.solutions_seen_in_training.is_some()), "solutions seen in training", &|score| {
        count(score.solutions_seen_in_training)
    });
    let timed = any(|score| score.seconds_per_board.is_some());
    row(timed, &format!("time a board{mode}"), &|score| duration(score.seconds_per_board.unwrap_or_default().network));
    row(looped, "time a board, checked", &|score| duration(score.seconds_per_board.unwrap_or_default().checked));
    row(true, "time a board, exact solver", &|score| duration(score.exact_seconds_per_board));
    table
}

/// The boards solved by grade, by size and by loops allowed.
pub fn breakdowns(score: &Score) -> Vec<Table> {
    let columns = if score.by_loops.is_empty() { 3 } else { 4 };
    let table = |(heading, slices): (&str, &Vec<Slice>)| {
        let headings =
            [heading, "boards", if columns == 3 { "solved" } else { "network" }, "checked"].map(String::from);
        let rows = slices.iter().map(|slice| {
            [slice.name.clone(), slice.boards.to_string(), percent(slice.solved.network), percent(slice.solved.checked)]
        });
        [headings].into_iter().chain(rows).map(|row| row[..columns].to_vec()).collect()
    };
    let all = [("grade", &score.by_grade), ("size", &score.by_size), ("loops allowed", &score.by_loops)];
    all.into_iter().filter(|(_, slices)| !slices.is_empty()).map(table).collect()
}

pub fn control(control: &Slice) -> String {
    let Slice { name, boards, solved } = control;
    let (network, checked) = (percent(solved.network), percent(solved.checked));
    format!(
        "Control: with untrained weights, the same procedure solves {network} (network) and {checked} (checked) of the first {boards} boards of the set '{name}'."
    )
}

/// The first mistakes, the commonest first, and the cells right by wave. Later waves share a row.
pub fn mistakes(Score { mistakes, .. }: &Score) -> Vec<Table> {
    let mut rules: Vec<(&&str, &usize)> = mistakes.first_mistakes.iter().collect();
    rules.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let all: usize = mistakes.first_mistakes.values().sum();
    let mut first: Table = vec![["first mistake", "answers", "share"].map(String::from).into()];
    for (rule, &count) in rules {
        first.push(vec![rule.to_string(), count.to_string(), percent(count as f64 / all as f64)]);
    }

    let mut by_wave: Table = vec![["wave", "cells", "right", "a constant guess"].map(String::from).into()];
    for Wave { wave: latest, cells, cell_accuracy, constant_guess, .. } in mistakes.by_doubling_waves() {
        let earliest = latest / 2 + 1;
        let name = if earliest == latest { latest.to_string() } else { format!("{earliest} to {latest}") };
        by_wave.push(vec![name, cells.to_string(), percent(cell_accuracy), percent(constant_guess)]);
    }
    [first, by_wave].into_iter().filter(|table| table.len() > 1).collect()
}
