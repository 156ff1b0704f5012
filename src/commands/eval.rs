use super::{DeviceFlag, WeightsFlag, say_beside, status};
use crate::cli::Exit;
use crate::console::table;
use crate::networks;
use anyhow::{Result, ensure};
use gridsmith_data::files::{self, Existing};
use gridsmith_eval::ExamOptions;
use gridsmith_eval::report::{Assessment, tables};
use std::path::PathBuf;

/// Score a run on its training, validation and fresh boards
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridsmith eval runs/looped\n  gridsmith eval runs/looped --size 14 --difficulty hard --loops 64,4096\n  \
    gridsmith eval builtin:sudoku --fresh 0 --boards top95.txt\n  gridsmith eval builtin:generalist --puzzle tents"
)]
pub struct Eval {
    /// A run's folder, builtin:PUZZLE or builtin:generalist
    run: PathBuf,
    #[command(flatten)]
    exam: ExamOptions,
    #[command(flatten)]
    weights: WeightsFlag,
    /// Also write a line of JSON for each board to this new file, or to -
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    device: DeviceFlag,
}

impl Eval {
    pub fn run(self) -> Result<Exit> {
        let device = self.device.place()?;
        let assess = || networks::assess(&self.run, self.weights.are_best(), &self.exam, device);
        let assessment = match &self.rows {
            // The file is begun first, so that a bad path is refused before the work.
            Some(path) => files::write_and_return(path, Existing::Refuse, |out| {
                let assessment = assess().map_err(|error| format!("{error:#}"))?;
                assessment.examined.write_rows(out, path).map(|()| assessment)
            })?,
            None => assess()?,
        };
        let evaluation = &assessment.examined.evaluation;
        ensure!(!evaluation.sets.is_empty(), "there are no boards to score");
        let text = if self.json { serde_json::to_string_pretty(&assessment)? } else { text(&assessment) };
        say_beside(self.rows.as_deref(), &text)?;
        Ok(status(evaluation.invalid_records))
    }
}

fn text(assessment: &Assessment) -> String {
    let evaluation = &assessment.examined.evaluation;
    let model = gridsmith_puzzles::text::printable(&evaluation.model);
    let step = assessment.weights_step.map_or(String::new(), |step| format!(", the weights of step {step}"));
    let mut parts = vec![format!("{model} on {}, {} parameters{step}", evaluation.puzzle, evaluation.parameters)];
    parts.push(table(&tables::scores(&evaluation.sets)));
    for (name, score) in evaluation.sets.iter().filter(|(name, _)| !["train", "val"].contains(name)) {
        parts.push(format!("Solved in the set '{name}':"));
        parts.extend(tables::breakdowns(score).iter().map(|rows| table(rows)));
        let mistakes = assessment.examined.mistakes(name).map_or_else(Vec::new, tables::mistakes);
        parts.extend(mistakes.iter().map(|rows| table(rows)));
    }
    parts.extend(evaluation.control.iter().map(tables::control));
    parts.extend(assessment.verdict.iter().map(|verdict| verdict.text.clone()));
    parts.join("\n\n")
}
