//! Models by puzzle: the table and the picture of a report that spans several.

use super::groups::{Styles, groups, model_name};
use super::line::{Line, NOTHING};
use crate::Modes;
use crate::exam::assessment::{Assessment, add_new};
use crate::exam::evaluation::TESTS;
use crate::report::plot::{self, Bar};
use crate::report::tables::scores::{Marked, Table, or_empty};

const UNTRAINED: &str = "untrained ";

#[derive(Default)]
pub(super) struct ByPuzzle {
    puzzles: Vec<String>,
    rows: Vec<ModelShares>,
}

struct ModelShares {
    name: String,
    /// That of one of its runs, for its colour, unless it is only there to measure the models by.
    model: Option<String>,
    /// For each puzzle, the share that each seed solved.
    shares: Vec<Vec<f64>>,
    warnings: Vec<String>,
}

impl ByPuzzle {
    pub fn caption(&self) -> &'static str {
        if self.rows.iter().any(|row| row.name.starts_with(UNTRAINED)) {
            "% of the test boards solved, as the mean over any seeds. An untrained network has the same shape and \
             procedure, and gets only the first few boards"
        } else {
            "% of the test boards solved, as the mean over any seeds"
        }
    }

    /// Adds a column for a study's runs on one puzzle, and for the references among their lines.
    pub fn add(&mut self, runs: &[&Assessment], lines: &[Line], study: &[Assessment]) {
        self.puzzles.push(runs[0].config.puzzle.clone());
        let is_taken_by_all = |set: &&&str| runs.iter().all(|run| run.evaluation.set(set).is_some());
        let tests: Vec<&str> = TESTS.iter().filter(is_taken_by_all).chain(&TESTS).copied().collect();
        for (group, seeds) in groups(runs) {
            let name = model_name(seeds[0], study);
            for run in seeds {
                let evaluation = &run.evaluation;
                let Some(score) = tests.iter().find_map(|set| evaluation.set(set)) else { continue };
                let checked = Some(score.solved.checked).filter(|_| !score.by_loops.is_empty()).unwrap_or(f64::NAN);
                if let Some(scored) = &run.outside {
                    self.add_share(&name, score.solved.network, Some(&group), &run.warnings);
                    if let Some((k, share)) = scored.score.shown_pass_at().last() {
                        self.add_share(&format!("{name}, pass@{k}"), share, Some(&group), &run.warnings);
                    }
                    continue;
                }
                self.add_modes(&name, Modes { network: score.solved.network, checked }, Some(&group), &run.warnings);
                if let Some(control) = &evaluation.control {
                    self.add_modes(&format!("{UNTRAINED}{name}"), control.solved, None, &[]);
                }
            }
        }
        for line in lines.iter().filter(|line| line.is_reference && line.given != NOTHING) {
            if let Some(solved) = tests.iter().find_map(|set| line.solved(set)) {
                self.add_share(&line.name, solved.mean, None, &[]);
            }
        }
        self.rows.sort_by_key(|row| row.model.is_none());
    }

    fn add_modes(&mut self, name: &str, solved: Modes<f64>, model: Option<&str>, warnings: &[String]) {
        for (mode, share) in [("network", solved.network), ("checked", solved.checked)] {
            if !share.is_nan() {
                self.add_share(&format!("{name}, {mode}"), share, model, warnings);
            }
        }
    }

    fn add_share(&mut self, name: &str, share: f64, model: Option<&str>, warnings: &[String]) {
        let place = self.rows.iter().position(|row| row.name == name).unwrap_or(self.rows.len());
        if place == self.rows.len() {
            let (name, model) = (name.into(), model.map(String::from));
            self.rows.push(ModelShares { name, model, shares: Vec::new(), warnings: Vec::new() });
        }
        let row = &mut self.rows[place];
        row.shares.resize(self.puzzles.len(), Vec::new());
        row.shares[self.puzzles.len() - 1].push(share);
        add_new(&mut row.warnings, warnings.iter().cloned());
    }

    /// A row's share on each puzzle, and last their mean, if it has them all.
    fn shares(&self, row: &ModelShares) -> Vec<Option<f64>> {
        let mean = |shares: &Vec<f64>| (!shares.is_empty()).then(|| shares.iter().sum::<f64>() / shares.len() as f64);
        let mut shares: Vec<Option<f64>> = (0..self.puzzles.len()).map(|at| mean(row.shares.get(at)?)).collect();
        shares.push(shares.iter().copied().collect::<Option<Vec<f64>>>().and_then(|all| mean(&all)));
        shares
    }

    fn rows(&self, text: fn(Option<f64>) -> String) -> Table {
        let mut table = vec![[&["model and mode".into()], &self.puzzles[..], &["mean".into()]].concat()];
        for row in &self.rows {
            table.push([row.name.clone()].into_iter().chain(self.shares(row).into_iter().map(text)).collect());
        }
        table
    }

    pub fn table(&self) -> Marked {
        let table = self.rows(|share| share.map_or("-".into(), |share| format!("{:.1}", 100.0 * share)));
        Marked::new(table, self.rows.iter().map(|row| row.warnings.clone()))
    }

    /// With shares from 0 to 1.
    pub fn numbers(&self) -> Table {
        let mut table = self.rows(or_empty);
        let warnings = ["warnings".into()].into_iter().chain(self.rows.iter().map(|row| row.warnings.join("; ")));
        table.iter_mut().zip(warnings).for_each(|(row, warnings)| row.push(warnings));
        table
    }

    /// As SVG.
    pub fn picture(&self, styles: &Styles) -> Option<String> {
        let Marked { table, footnotes } = self.table();
        let bar = |(row, cells): (&ModelShares, &Vec<String>)| {
            let model = row.model.as_ref().and_then(|name| styles.place(name));
            Some(Bar { name: cells[0].clone(), share: self.shares(row).pop()??, interval: None, model, training: None })
        };
        let bars: Vec<_> = self.rows.iter().zip(&table[1..]).filter_map(bar).collect();
        let title = format!("Boards solved, as the mean over {} puzzles", self.puzzles.len());
        (bars.len() > 1).then(|| plot::bars(&title, &bars, &footnotes))
    }
}
