//! The table and the picture that compare models, with what needs no training beside them.

use super::by_puzzle::ByPuzzle;
use super::groups::{Styles, each_puzzle, groups};
use super::line::{Cell, Line};
use super::references::{references, tests};
use crate::exam::assessment::add_new;
use crate::exam::evaluation::{AnsweredSet, TESTS};
use crate::report::plot::{self, Bar};
use crate::report::tables::scores::{Marked, Table, or_empty};
use crate::statistics::Estimate;
use crate::{Assessment, FailedRun, MAIN_EXAM, Score};
use gridsmith_data::Result;
use std::collections::{BTreeMap, BTreeSet};

pub struct Summary {
    lines: Vec<Line>,
    notes: Vec<String>,
    pub(super) by_puzzle: Option<ByPuzzle>,
    pub(crate) styles: Styles,
}

/// A heading, and what each line has under it.
type Column<'a> = (String, Box<dyn Fn(&Line) -> Option<Cell> + 'a>);

fn column<'a>(heading: impl ToString, cell: impl Fn(&Line) -> Option<Cell> + 'a) -> Column<'a> {
    (heading.to_string(), Box::new(cell))
}

impl Summary {
    /// With `zooms`, each plot of shares covers only the shares that it shows, and not 0 to 100%.
    pub fn new(runs: &[Assessment], failed: &[FailedRun], zooms: bool) -> Result<Summary> {
        let (mut lines, mut by_puzzle, puzzles) = (Vec::new(), ByPuzzle::default(), each_puzzle(runs));
        let mut notes = kinds_of_fresh(runs);
        for of_puzzle in &puzzles {
            let mut own = lines_of_puzzle(of_puzzle, &mut notes)?;
            if puzzles.len() > 1 {
                by_puzzle.add(of_puzzle, &own, runs);
                own.iter_mut().for_each(|line| line.puzzle = Some(of_puzzle[0].config.puzzle.clone()));
            }
            lines.extend(own);
        }
        if !lines.is_empty() {
            notes.push(format!("{}.", Estimate::MEANING));
        }
        if runs.iter().any(|run| !run.further_verdicts.is_empty()) {
            notes.push(format!("The figures and the first verdict are those of the exam '{MAIN_EXAM}'."));
        }
        if runs.iter().any(|run| run.outside.is_none()) {
            notes.push(
                "Given: 'grid' is the cell codes alone. 'Decoding' copies walls and givens, and draws the light of the \
                 bulbs. The 'rule graph' says which cells share a rule."
                    .into(),
            );
        }
        if runs.iter().any(Assessment::is_generalist) {
            notes.push("The 'statement' is the rules as counts and connections, with no puzzle's name.".into());
        }
        if runs.iter().any(|run| run.outside.is_some()) {
            notes.push(
                "For answers that were made elsewhere, what was given is their user's word, and nothing checks that \
                 the model never saw the boards."
                    .into(),
            );
        }
        if runs.iter().any(|run| run.is_own_model) {
            notes.push("For a model of your own, what it was given and trained on is your word.".into());
        }
        for run in failed {
            let line = Line::new(&run.name, "-", Vec::new());
            lines.push(Line { verdict: Some("failed".into()), warnings: vec![run.warning()], ..line });
        }
        let by_puzzle = (puzzles.len() > 1).then_some(by_puzzle);
        Ok(Summary { lines, notes, by_puzzle, styles: Styles::of(runs, zooms) })
    }

    /// If it has several puzzles: a caption, and a table with a row for each model and a column for each puzzle.
    pub fn by_puzzle(&self) -> Option<(&'static str, Marked)> {
        self.by_puzzle.as_ref().map(|by_puzzle| (by_puzzle.caption(), by_puzzle.table()))
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    fn tests(&self) -> Vec<&'static str> {
        TESTS.into_iter().filter(|set| self.lines.iter().any(|line| line.scores(set).next().is_some())).collect()
    }

    /// The first test that every line took, or else the first that any did.
    pub(crate) fn main_test(&self) -> &'static str {
        let tests = self.tests();
        let took = |line: &Line, set: &str| line.sets.is_empty() || line.scores(set).next().is_some();
        let common = tests.iter().find(|set| self.lines.iter().all(|line| took(line, set)));
        common.or(tests.first()).unwrap_or(&TESTS[0])
    }

    /// Of several models on one puzzle: each thing that one was given, and the name and share solved of the best.
    pub(crate) fn best_for_each_given(&self) -> Vec<(&str, &str, f64)> {
        let models = self.lines.iter().filter(|line| !line.is_reference && line.puzzle.is_none());
        let scored: Vec<(&str, &str, f64)> =
            models.filter_map(|line| Some((&*line.given, &*line.name, line.solved(self.main_test())?.mean))).collect();
        let mut givens = Vec::new();
        add_new(&mut givens, scored.iter().filter(|_| scored.len() > 1).map(|model| model.0.into()));
        let best =
            |given: &String| scored.iter().rev().filter(|model| model.0 == given).max_by(|a, b| a.2.total_cmp(&b.2));
        givens.iter().filter_map(best).copied().collect()
    }

    fn columns(&self) -> Vec<Column<'_>> {
        let main = self.main_test();
        let mut columns = vec![
            column("run", |line| Some(Cell::Text(line.name.clone()))),
            column("given", |line| Some(Cell::Text(line.given.clone()))),
        ];
        for (at, heading) in ["parameters", "boards seen", "seconds"].into_iter().enumerate() {
            columns.push(column(heading, move |line| line.cost[at].map(Cell::Count)));
        }
        if self.by_puzzle.is_some() {
            columns.push(column("puzzle", |line| line.puzzle.clone().map(Cell::Text)));
        }
        for set in ["train"].into_iter().chain(self.tests()) {
            let cell =
                move |solved: Estimate| if set == main { Cell::Estimate(solved) } else { Cell::Share(solved.mean) };
            columns.push(column(format!("{set} solved"), move |line| line.solved(set).map(cell)));
        }
        let checked = |score: &Score| (!score.by_loops.is_empty()).then_some(score.solved.checked);
        columns.extend([
            column(format!("{main} checked"), move |line| line.mean(main, checked).map(Cell::Share)),
            column(format!("{main} cells"), move |line| line.mean(main, |score| score.cell_accuracy).map(Cell::Share)),
            column("verdict", |line| line.verdict.clone().map(Cell::Text)),
        ]);
        let mut further = Vec::new();
        add_new(&mut further, self.lines.iter().flat_map(|line| &line.further_verdicts).map(|of| of.0.clone()));
        for heading in further {
            columns.push(column(heading.clone(), move |line| {
                line.further_verdicts.iter().find(|of| of.0 == heading).map(|of| Cell::Text(of.1.clone()))
            }));
        }
        columns
    }

    /// Those that the CSV has after its warnings.
    fn later_columns(&self) -> Vec<Column<'_>> {
        let is_a_model = |line: &Line| !line.is_reference && !line.sets.is_empty();
        let mut columns = vec![column("seeds", move |line| is_a_model(line).then_some(Cell::Count(line.seeds as f64)))];
        for k in BTreeSet::from_iter(self.lines.iter().flat_map(|line| line.pass_at.keys())) {
            columns.push(column(format!("pass@{k}"), |line| line.pass_at.get(k).copied().map(Cell::Share)));
        }
        if self.lines.iter().any(|line| line.unreadable.is_some()) {
            columns.push(column("unreadable", |line| line.unreadable.map(Cell::Share)));
        }
        columns
    }

    fn rows(&self, columns: &[Column], text: impl Fn(Option<Cell>) -> String) -> Table {
        let headings = columns.iter().map(|(heading, _)| heading.clone()).collect();
        let row = |line: &Line| columns.iter().map(|(_, cell)| text(cell(line))).collect();
        [headings].into_iter().chain(self.lines.iter().map(row)).collect()
    }

    /// The table with a mark on the name of each row that has a warning.
    pub fn marked_table(&self) -> Marked {
        let has_seeds = self.lines.iter().any(|line| line.seeds > 1);
        let mut columns = self.columns();
        columns.extend(self.later_columns().into_iter().filter(|(heading, _)| has_seeds || heading != "seeds"));
        if !self.lines.iter().any(|line| line.scores("train").next().is_some() || line.verdict.is_some()) {
            columns.retain(|(_, cell)| self.lines.iter().any(|line| cell(line).is_some()));
        }
        let table = self.rows(&columns, |cell| cell.map_or("-".into(), |cell| cell.to_read()));
        Marked::new(table, self.lines.iter().map(|line| line.warnings.clone()))
    }

    /// The same as numbers, with the warnings and the ends of the interval in columns of their own.
    pub(super) fn numbers(&self) -> Table {
        let (main, mut columns) = (self.main_test(), self.columns());
        columns.extend([
            column("warnings", |line| Some(Cell::Text(line.warnings.join("; ")))),
            column(format!("{main} low"), |line| Some(Cell::Share(line.solved(main)?.low))),
            column(format!("{main} high"), |line| Some(Cell::Share(line.solved(main)?.high))),
        ]);
        columns.extend(self.later_columns());
        self.rows(&columns, |cell| or_empty(cell.map(|cell| cell.as_number()).filter(|text| text != "-")))
    }

    /// What a reader of the table must know.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// As SVG.
    pub fn picture(&self) -> Option<String> {
        if let Some(by_puzzle) = &self.by_puzzle {
            return by_puzzle.picture(&self.styles);
        }
        let main = self.main_test();
        let Marked { table, footnotes } = self.marked_table();
        let bar = |(line, row): (&Line, &Vec<String>)| {
            let (solved, model) = (line.solved(main)?, self.styles.place(&line.name).filter(|_| !line.is_reference));
            let training = line.solved("train").map(|train| (train.mean, line.training_boards));
            Some(Bar { name: row[0].clone(), share: solved.mean, interval: Some(solved), model, training })
        };
        let bars: Vec<_> = self.lines.iter().zip(&table[1..]).filter_map(bar).collect();
        let title = format!("Boards of the set '{main}' solved, with no retries (95% interval)");
        (!bars.is_empty()).then(|| plot::bars(&title, &bars, &footnotes))
    }
}

/// The lines of the models on one puzzle, between the references.
fn lines_of_puzzle(runs: &[&Assessment], notes: &mut Vec<String>) -> Result<Vec<Line>> {
    let mut lines: Vec<Line> = groups(runs).iter().map(|(name, seeds)| Line::of_seeds(name, seeds)).collect();
    if tests(runs).next().is_none() {
        return Ok(lines);
    }
    let mut references = references(runs[0].config.puzzle()?, runs)?;
    lines.extend(references.pop());
    lines.splice(0..0, references);
    for set in tests(runs) {
        let takers: Vec<_> =
            runs.iter().filter_map(|run| Some((&run.name, run.evaluation.answered(set.name)?))).collect();
        if takers.iter().any(|(_, own)| fingerprints(own) != fingerprints(set)) {
            let (set, first) = (set.name, takers[0].0);
            notes.push(format!(
                "Not all runs had the same boards in the set '{set}'. The rows without training had those of {first}."
            ));
        }
    }
    Ok(lines)
}

fn fingerprints(set: &AnsweredSet) -> BTreeSet<u64> {
    set.outcomes.iter().map(|outcome| outcome.example.fingerprint).collect()
}

fn kinds_of_fresh(runs: &[Assessment]) -> Vec<String> {
    let mut names_by_kind: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for run in runs.iter().filter(|run| !run.evaluation.fresh_kind.is_empty()) {
        if let Some(fresh) = run.evaluation.set("fresh") {
            let kind = format!("{} of {}", fresh.boards, run.evaluation.fresh_kind);
            names_by_kind.entry(kind).or_default().push(&run.name);
        }
    }
    let own_runs = runs.iter().filter(|run| run.outside.is_none()).count();
    let note = |(kind, names): (String, Vec<&str>)| match names.len() == own_runs {
        true => format!("Fresh boards: {kind}."),
        false => format!("Fresh boards for {}: {kind}.", names.join(", ")),
    };
    names_by_kind.into_iter().map(note).collect()
}
