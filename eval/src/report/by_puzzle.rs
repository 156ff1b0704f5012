//! Models by puzzle: the table and the picture of a report that spans several.

use super::summary::TESTS;
use super::tables::Marked;
use super::{Assessment, add_new};
use crate::{Modes, plot, study};

#[derive(Default)]
pub(super) struct ByPuzzle {
    puzzles: Vec<String>,
    rows: Vec<Row>,
}

struct Row {
    name: String,
    is_reference: bool,
    /// For each puzzle, the share that each seed solved.
    shares: Vec<Vec<f64>>,
    warnings: Vec<String>,
}

impl ByPuzzle {
    pub const CAPTION: &str = "% of the test boards solved, as the mean over any seeds. An untrained network has the \
        same shape and procedure, and gets only the first few boards";

    /// Adds a column for the runs on one puzzle, and the shares that the references solve.
    pub fn add<'a>(&mut self, runs: &[&Assessment], references: impl Iterator<Item = (&'a str, f64)>) {
        self.puzzles.push(runs[0].config.puzzle.clone());
        for (name, seeds) in study::groups(runs) {
            for run in seeds {
                let evaluation = &run.examined.evaluation;
                let Some(score) = TESTS.iter().find_map(|set| evaluation.set(set)) else { continue };
                let checked = Some(score.solved.checked).filter(|_| !score.by_loops.is_empty()).unwrap_or(f64::NAN);
                self.add_modes(&name, Modes { network: score.solved.network, checked }, &run.warnings);
                if let Some(control) = &evaluation.control {
                    self.add_modes(&format!("untrained {name}"), control.solved, &[]);
                }
            }
        }
        references.for_each(|(name, share)| self.add_share(name, share, &[]).is_reference = true);
    }

    fn add_modes(&mut self, name: &str, solved: Modes<f64>, warnings: &[String]) {
        for (mode, share) in [("network", solved.network), ("checked", solved.checked)] {
            if !share.is_nan() {
                self.add_share(&format!("{name}, {mode}"), share, warnings);
            }
        }
    }

    fn add_share(&mut self, name: &str, share: f64, warnings: &[String]) -> &mut Row {
        let place = self.rows.iter().position(|row| row.name == name).unwrap_or(self.rows.len());
        if place == self.rows.len() {
            self.rows.push(Row { name: name.into(), is_reference: false, shares: Vec::new(), warnings: Vec::new() });
        }
        let row = &mut self.rows[place];
        row.shares.resize(self.puzzles.len(), Vec::new());
        row.shares[self.puzzles.len() - 1].push(share);
        add_new(&mut row.warnings, warnings.iter().cloned());
        row
    }

    /// A row's share on each puzzle, and last their mean, if it has them all.
    fn shares(&self, row: &Row) -> Vec<Option<f64>> {
        let mean = |shares: &Vec<f64>| (!shares.is_empty()).then(|| shares.iter().sum::<f64>() / shares.len() as f64);
        let mut shares: Vec<Option<f64>> = (0..self.puzzles.len()).map(|at| mean(row.shares.get(at)?)).collect();
        shares.push(shares.iter().copied().collect::<Option<Vec<f64>>>().and_then(|all| mean(&all)));
        shares
    }

    pub fn table(&self) -> Marked {
        let mut table = vec![[&["model and mode".into()], &self.puzzles[..], &["mean".into()]].concat()];
        for row in &self.rows {
            let text = |share: Option<f64>| share.map_or("-".into(), |share| format!("{:.1}", 100.0 * share));
            table.push([row.name.clone()].into_iter().chain(self.shares(row).into_iter().map(text)).collect());
        }
        Marked::new(table, self.rows.iter().map(|row| row.warnings.clone()))
    }

    /// As SVG.
    pub fn picture(&self) -> String {
        let Marked { table, footnotes } = self.table();
        let bar =
            |(row, cells): (&Row, &Vec<String>)| Some((cells[0].clone(), self.shares(row).pop()??, row.is_reference));
        let bars: Vec<_> = self.rows.iter().zip(&table[1..]).filter_map(bar).collect();
        let title = format!("Boards solved, as the mean over {} puzzles", self.puzzles.len());
        plot::with_footnotes(plot::bars(&title, &bars), &footnotes)
    }
}
