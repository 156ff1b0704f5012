use super::{DeviceFlag, status};
use crate::Recipe;
use crate::cli::Exit;
use crate::console::{note, say, table};
use anyhow::Result;
use gridsmith_models::Placement;
use std::path::{Path, PathBuf};

/// Do a recipe: generate, train, evaluate and report
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridsmith run\n  gridsmith run sudoku --minutes 10\n  gridsmith run my-recipe.toml --out runs/mine"
)]
pub struct Run {
    /// A TOML file, or any puzzle's name, lightup-best, sudoku-best, hitori-best, generalist, transfer, overfitting, generalisation, ablation, paper or baselines
    #[arg(default_value = "lightup")]
    recipe: PathBuf,
    /// [default: runs/RECIPE]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The training time of all its models together
    #[arg(long, value_name = "M")]
    minutes: Option<f64>,
    #[command(flatten)]
    device: DeviceFlag,
}

impl Run {
    pub fn run(self) -> Result<Exit> {
        let recipe = Recipe::load_path(&self.recipe)?;
        let out = self.out.unwrap_or_else(|| Path::new("runs").join(self.recipe.file_stem().unwrap_or_default()));
        Placement::set_working_megabytes(self.device.device_memory);
        let results = crate::run_recipe(&recipe, &out, self.minutes, &self.device.device)?;
        note(format!("Wrote {}", out.join("report.html").display()));
        for (name, figures) in &results.studies {
            say(format!("\n{name}"))?;
            figures.tables.iter().try_for_each(|rows| say(table(rows) + "\n"))?;
        }
        for run in &results.runs {
            run.verdicts().try_for_each(|verdict| say(format!("\n{}. {}", run.name, verdict.in_study())))?;
        }
        if !results.summary.is_empty() {
            let marked = results.summary.marked_table();
            say(format!("\n{}\n\n{}", results.summary.notes().join("\n"), table(&marked.table)))?;
            marked.footnotes.iter().try_for_each(say)?;
        }
        if let Some((caption, marked)) = results.summary.by_puzzle() {
            say(format!("\n{caption}.\n\n{}", table(&marked.table)))?;
            marked.footnotes.iter().try_for_each(say)?;
        }
        Ok(status(results.failed.len()))
    }
}
