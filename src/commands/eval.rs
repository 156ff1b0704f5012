use crate::console::{Console, say_beside, table};
use crate::exit::Exit;
use crate::flags::DeviceFlag;
use anyhow::{Result, ensure};
use gridsmith_data::files::{self, Existing};
use gridsmith_eval::report::scores;
use gridsmith_eval::{Assessment, Exam};
use gridsmith_models::Model;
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
    exam: Exam,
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
        let model = Model::load(&self.run, self.exam.weights)?;
        let names: Vec<&str> = model.examined_puzzles(&self.exam)?.iter().map(|puzzle| puzzle.facts().name).collect();
        ensure!(names.len() == 1, "{}: choose one with --puzzle, of {}", self.run.display(), names.join(", "));
        let assess = || model.assess(&self.exam, device, &Console).map(|mut each| each.remove(0));
        let assessment = match &self.rows {
            // The file is begun first, so that a bad path is refused before the work.
            Some(path) => files::write_with(path, Existing::Refuse, |out| {
                let assessment = assess()?;
                assessment.evaluation.write_rows(out, path).map(|()| assessment)
            })?,
            None => assess()?,
        };
        let evaluation = &assessment.evaluation;
        ensure!(!evaluation.sets.is_empty(), "there are no boards to score");
        let text = if self.json { serde_json::to_string_pretty(&assessment)? } else { text(&assessment) };
        say_beside(self.rows.as_deref(), &text)?;
        Ok(Exit::after(evaluation.invalid_records))
    }
}

fn text(assessment: &Assessment) -> String {
    let evaluation = &assessment.evaluation;
    let model = gridsmith_puzzles::text::printable(&evaluation.model);
    let step = assessment.weights_step.map_or(String::new(), |step| format!(", the weights of step {step}"));
    let mut parts = vec![format!("{model} on {}, {} parameters{step}", evaluation.puzzle, evaluation.parameters)];
    parts.push(table(&scores::of_sets(&evaluation.scores())));
    for set in evaluation.sets.iter().filter(|set| set.is_a_test()) {
        parts.push(format!("Solved in the set '{}':", set.name));
        parts
            .extend(scores::breakdowns(&set.score).iter().chain(&scores::mistakes(&set.score)).map(|rows| table(rows)));
    }
    parts.extend(evaluation.control.iter().map(scores::control));
    parts.extend(assessment.verdict.iter().map(|verdict| verdict.text.clone()));
    parts.join("\n\n")
}
