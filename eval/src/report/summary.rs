//! The table and the picture that compare runs, with what needs no training beside them.

use super::assessment::add_new;
use super::by_puzzle::ByPuzzle;
use super::tables::{Marked, Table};
use super::{Assessment, FailedRun};
use crate::exam::AnsweredSet;
use crate::outside::Scored;
use crate::study::{self, MAIN_EXAM};
use crate::{Score, answer_all, percent, plot};
use gridsmith_data::{Example, Result};
use gridsmith_puzzles::search::{EXACT, RULES, Solver, UNIT};
use gridsmith_puzzles::{Answer, Grid, Puzzle};
use std::collections::BTreeMap;

/// The sets that test a model, in the order in which one is chosen to stand for them.
pub(super) const TESTS: [&str; 3] = ["fresh", "test", "boards"];

/// What the constant guess is given.
const NOTHING: &str = "nothing";

struct Line {
    name: String,
    /// Only in a summary of several.
    puzzle: Option<String>,
    given: String,
    /// Its parameters, the boards that it saw, and its seconds of training.
    cost: [Option<String>; 3],
    sets: Vec<(&'static str, Score)>,
    verdict: Option<&'static str>,
    /// For each set of each further exam, a heading and the verdict.
    further_verdicts: Vec<(String, &'static str)>,
    /// What a reader of its figures must know.
    warnings: Vec<String>,
    is_reference: bool,
}

impl Line {
    fn untrained(name: &str, given: &str, sets: Vec<(&'static str, Score)>, is_reference: bool) -> Line {
        let (name, given) = (name.into(), given.into());
        Line {
            name,
            puzzle: None,
            given,
            cost: Default::default(),
            sets,
            verdict: None,
            further_verdicts: Vec::new(),
            warnings: Vec::new(),
            is_reference,
        }
    }

    fn of_answers(name: &str, score: Score, warnings: Vec<String>) -> Line {
        Line { warnings, ..Line::untrained(name, "unknown", vec![("boards", score)], false) }
    }

    fn of(run: &Assessment) -> Line {
        let training = run.training.as_ref();
        let cost = [
            Some(run.config.parameters.to_string()),
            training.map(|training| training.boards_seen.to_string()),
            training.map(|training| format!("{:.0}", training.seconds)),
        ];
        let verdict = run.verdict.as_ref().map(|verdict| verdict.words);
        let line = Line::untrained(&run.name, run.given, run.examined.evaluation.sets.clone(), false);
        let further = run.further_verdicts.iter().map(|of| (format!("verdict, {} {}", of.exam, of.set), of.words));
        Line { cost, verdict, further_verdicts: further.collect(), warnings: run.all_warnings(), ..line }
    }

    /// Its name and its share of the first test, if it is a reference that solves boards.
    fn as_reference(&self) -> Option<(&str, f64)> {
        let score = TESTS.iter().find_map(|set| self.set(set))?;
        (self.is_reference && self.given != NOTHING).then_some((&self.name, score.solved.network))
    }

    fn set(&self, name: &str) -> Option<&Score> {
        self.sets.iter().find(|set| set.0 == name).map(|set| &set.1)
    }
}

pub struct Summary {
    lines: Vec<Line>,
    notes: Vec<String>,
    by_puzzle: Option<ByPuzzle>,
}

impl Summary {
    /// `outside` has the name and the score of answers that were made elsewhere to the set `boards`.
    pub fn new(runs: &[Assessment], outside: Vec<(String, Score)>) -> Result<Summary> {
        let outside = outside.into_iter().map(|(name, score)| Line::of_answers(&name, score, Vec::new()));
        Summary::with_lines(runs, outside)
    }

    /// The same, but each score keeps its warnings.
    pub fn with_scored(runs: &[Assessment], outside: Vec<(String, Scored)>) -> Result<Summary> {
        let outside = outside.into_iter().map(|(name, scored)| Line::of_answers(&name, scored.score, scored.warnings));
        Summary::with_lines(runs, outside)
    }

    fn with_lines(runs: &[Assessment], outside: impl Iterator<Item = Line>) -> Result<Summary> {
        let (mut lines, mut notes, mut by_puzzle) = (Vec::new(), kinds_of_fresh(runs), ByPuzzle::default());
        let (puzzles, mut outside) = (study::each_puzzle(runs), Some(outside));
        for runs in &puzzles {
            // Answers from elsewhere are to the first run's boards.
            let mut own = lines_of_puzzle(runs, outside.take().into_iter().flatten(), &mut notes)?;
            if puzzles.len() > 1 {
                by_puzzle.add(runs, own.iter().filter_map(Line::as_reference));
                own.iter_mut().for_each(|line| line.puzzle = Some(runs[0].config.puzzle.clone()));
            }
            lines.extend(own);
        }
        lines.extend(outside.into_iter().flatten());
        if runs.iter().any(|run| !run.further_verdicts.is_empty()) {
            notes.push(format!("The figures and the first verdict are those of the exam '{MAIN_EXAM}'."));
        }
        if !runs.is_empty() {
            notes.push(
                "Given: 'grid' is the cell codes alone. 'Decoding' copies walls and givens, and draws the light of the \
                 bulbs. The 'rule graph' says which cells share a rule."
                    .into(),
            );
        }
        if runs.iter().any(Assessment::is_generalist) {
            notes.push("The 'statement' is the rules as counts and connections, with no puzzle's name.".into());
        }
        Ok(Summary { lines, notes, by_puzzle: (puzzles.len() > 1).then_some(by_puzzle) })
    }

    /// If it has several puzzles: a caption, and a table with a row for each model and a column for each puzzle.
    pub fn by_puzzle(&self) -> Option<(&'static str, Marked)> {
        self.by_puzzle.as_ref().map(|by_puzzle| (ByPuzzle::CAPTION, by_puzzle.table()))
    }

    pub fn add_failed(&mut self, run: &FailedRun) {
        let line = Line::untrained(&run.name, "-", Vec::new(), false);
        self.lines.push(Line { verdict: Some("failed"), warnings: vec![run.warning()], ..line });
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    fn tests(&self) -> Vec<&'static str> {
        TESTS.into_iter().filter(|set| self.lines.iter().any(|line| line.set(set).is_some())).collect()
    }

    /// The first test that every line took, or else the first that any did.
    fn main_test(&self) -> &'static str {
        let tests = self.tests();
        let common =
            tests.iter().find(|set| self.lines.iter().all(|line| line.sets.is_empty() || line.set(set).is_some()));
        common.or(tests.first()).unwrap_or(&TESTS[0])
    }

    pub fn table(&self) -> Table {
        self.marked_table().table
    }

    /// The table with a mark on the name of each row that has a warning.
    pub fn marked_table(&self) -> Marked {
        let warnings = self.lines.iter().map(|line| line.warnings.clone());
        Marked::new(self.plain_table(), warnings)
    }

    /// The same without the marks, and with the warnings in a last column.
    pub(crate) fn table_with_warnings(&self) -> Table {
        let mut table = self.plain_table();
        table[0].push("warnings".into());
        for (row, line) in table[1..].iter_mut().zip(&self.lines) {
            row.push(line.warnings.join("; "));
        }
        table
    }

    fn plain_table(&self) -> Table {
        let (tests, main) = (self.tests(), self.main_test());
        let mut headings = Vec::from(["run", "given", "parameters", "boards seen", "seconds"].map(String::from));
        headings.extend(self.by_puzzle.as_ref().map(|_| "puzzle".into()));
        headings.extend(["train"].iter().chain(&tests).map(|set| format!("{set} solved")));
        headings.extend([format!("{main} checked"), format!("{main} cells"), "verdict".into()]);
        let mut further = Vec::new();
        add_new(&mut further, self.lines.iter().flat_map(|line| &line.further_verdicts).map(|of| of.0.clone()));
        headings.extend(further.clone());
        let row = |line: &Line| {
            let solved = |set: &&str| line.set(set).map(|score| percent(score.solved.network));
            let mut cells = vec![Some(line.name.clone()), Some(line.given.clone())];
            cells.extend(line.cost.clone());
            cells.extend(self.by_puzzle.as_ref().map(|_| line.puzzle.clone()));
            cells.extend(["train"].iter().chain(&tests).map(solved));
            cells.push(
                line.set(main).filter(|score| !score.by_loops.is_empty()).map(|score| percent(score.solved.checked)),
            );
            cells.push(line.set(main).and_then(|score| score.cell_accuracy).map(percent));
            cells.push(line.verdict.map(String::from));
            let verdict_under = |heading| line.further_verdicts.iter().find(|of| of.0 == heading).map(|of| of.1.into());
            cells.extend(further.iter().cloned().map(verdict_under));
            cells.into_iter().map(|cell| cell.unwrap_or("-".into())).collect()
        };
        [headings].into_iter().chain(self.lines.iter().map(row)).collect()
    }

    /// What a reader of the table must know.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// As SVG.
    pub fn picture(&self) -> Option<String> {
        if let Some(by_puzzle) = &self.by_puzzle {
            return Some(by_puzzle.picture());
        }
        let main = self.main_test();
        let Marked { table, footnotes } = self.marked_table();
        let bar = |(line, row): (&Line, &Vec<String>)| {
            let share = line.set(main)?.solved.network;
            (!share.is_nan()).then(|| (row[0].clone(), share, line.is_reference))
        };
        let bars: Vec<_> = self.lines.iter().zip(&table[1..]).filter_map(bar).collect();
        let title = format!("Boards of the set '{main}' solved, with no retries");
        (!bars.is_empty()).then(|| plot::with_footnotes(plot::bars(&title, &bars), &footnotes))
    }
}

/// The lines of the runs on one puzzle, between the references.
fn lines_of_puzzle(
    runs: &[&Assessment],
    outside: impl Iterator<Item = Line>,
    notes: &mut Vec<String>,
) -> Result<Vec<Line>> {
    let (first, mut lines) = (runs[0], runs.iter().map(|run| Line::of(run)).chain(outside).collect::<Vec<Line>>());
    if tests(first).next().is_none() {
        return Ok(lines);
    }
    let mut references = references(first.config.puzzle()?, first, runs.iter().any(|run| run.is_generalist()))?;
    lines.extend(references.pop());
    lines.splice(0..0, references);
    if !runs.iter().all(|run| fingerprints(run).eq(fingerprints(first))) {
        notes.push(format!("Not all runs had the same boards. The rows without training had those of {}.", first.name));
    }
    Ok(lines)
}

fn tests(run: &Assessment) -> impl Iterator<Item = &AnsweredSet> {
    run.examined.sets.iter().filter(|set| TESTS.contains(&set.name))
}

fn fingerprints(run: &Assessment) -> impl Iterator<Item = u64> {
    tests(run).flat_map(|set| &set.outcomes).map(|outcome| outcome.example.fingerprint)
}

fn kinds_of_fresh(runs: &[Assessment]) -> Vec<String> {
    let mut names_by_kind: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for run in runs.iter().filter(|run| !run.examined.fresh_kind.is_empty()) {
        if let Some(fresh) = run.examined.evaluation.set("fresh") {
            let kind = format!("{} of {}", fresh.boards, run.examined.fresh_kind);
            names_by_kind.entry(kind).or_default().push(&run.name);
        }
    }
    let note = |(kind, names): (String, Vec<&str>)| match names.len() == runs.len() {
        true => format!("Fresh boards: {kind}."),
        false => format!("Fresh boards for {}: {kind}.", names.join(", ")),
    };
    names_by_kind.into_iter().map(note).collect()
}

/// The constant guess, unit propagation if asked, the direct rules and last the exact solver, on the boards that tested a run.
fn references(puzzle: &'static dyn Puzzle, run: &Assessment, with_unit: bool) -> Result<Vec<Line>> {
    let line = |name, given, answer: &dyn Fn(&[Example]) -> Vec<Answer>| {
        let score = |set: &AnsweredSet| {
            let examples: Vec<Example> = set.outcomes.iter().map(|outcome| outcome.example.clone()).collect();
            let answers = answer(&examples);
            (set.name, Score::of(puzzle, &examples, &answers, &answers))
        };
        Line::untrained(name, given, tests(run).map(score).collect(), true)
    };
    let solver_line = |name, given, solver| -> Result<Line> {
        let solver = Solver::new(puzzle, solver, &Default::default(), None)?;
        Ok(line(name, given, &|examples| {
            let boards: Vec<Grid> = examples.iter().map(|example| example.board.clone()).collect();
            answer_all(&solver, &boards).answers
        }))
    };
    let mut lines = vec![line("constant guess", NOTHING, &|examples| constant_guesses(puzzle, examples))];
    if with_unit {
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
