use super::{DeviceFlag, status};
use anyhow::{Result, ensure};
use gridsmith::console::{say, say_json, table};
use gridsmith::networks;
use gridsmith_eval::ExamOptions;
use gridsmith_eval::report::tables;
use std::process::ExitCode;

/// Score a run on its training, validation and fresh boards
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridsmith eval runs/looped\n  gridsmith eval runs/looped --size 14 --difficulty hard --loops 64,4096\n  \
    gridsmith eval builtin:sudoku --fresh 0 --boards top95.txt"
)]
pub struct Eval {
    /// A run's folder, or builtin:PUZZLE
    run: String,
    #[command(flatten)]
    exam: ExamOptions,
    /// best has the lowest validation loss, and so hides overfitting
    #[arg(long, default_value = "last", value_parser = ["last", "best"])]
    weights: String,
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    device: DeviceFlag,
}

impl Eval {
    pub fn run(self) -> Result<ExitCode> {
        let device = networks::place(&self.device.device)?;
        let assessment = networks::assess(&self.run, self.weights == "best", &self.exam, device)?;
        let evaluation = &assessment.evaluation;
        ensure!(!evaluation.sets.is_empty(), "there are no boards to score");
        if self.json {
            say_json(&assessment)?;
            return Ok(status(evaluation.invalid_records));
        }
        let model = gridsmith_puzzles::text::printable(&evaluation.model);
        let step = assessment.weights_step.map_or(String::new(), |step| format!(", the weights of step {step}"));
        say(format!(
            "{model} on {}, {} parameters{step}\n\n{}",
            evaluation.puzzle,
            evaluation.parameters,
            table(&tables::scores(&evaluation.sets))
        ))?;
        for (name, score) in evaluation.sets.iter().filter(|(name, _)| !["train", "val"].contains(name)) {
            say(format!("\nSolved in the set '{name}':"))?;
            tables::breakdowns(score).iter().try_for_each(|rows| say(table(rows) + "\n"))?;
        }
        evaluation.control.iter().try_for_each(|control| say(tables::control(control)))?;
        evaluation.verdict.iter().try_for_each(|verdict| say(&verdict.text))?;
        Ok(status(evaluation.invalid_records))
    }
}
