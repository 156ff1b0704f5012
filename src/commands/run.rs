use crate::console::{Console, note, say, table};
use crate::exit::Exit;
use crate::flags::DeviceFlag;
use anyhow::Result;
use gridsmith_data::Part;
use gridsmith_models::Placement;
use gridsmith_recipes::{Recipe, RunOptions};
use std::path::{Path, PathBuf};

/// Do a recipe: generate, train, evaluate and report
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridsmith run\n  gridsmith run sudoku --minutes 10\n  gridsmith run my-recipe.toml --out runs/mine"
)]
pub struct Run {
    /// A TOML file, or any puzzle's name, ladder, lightup-best, sudoku-best, hitori-best, generalist, transfer, overfitting, generalisation, ablation, paper or baselines
    #[arg(default_value = "lightup")]
    recipe: PathBuf,
    /// [default: runs/RECIPE]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    options: RunOptions,
    /// Train only this share of the runs. The same command without it then does what is left, and reports
    #[arg(long, value_name = "I/N", help_heading = "Machine")]
    part: Option<Part>,
    #[command(flatten)]
    device: DeviceFlag,
}

impl Run {
    pub fn run(self) -> Result<Exit> {
        #[cfg(feature = "networks")]
        crate::signals::listen()?;
        let recipe = Recipe::load(&self.recipe)?;
        let out = self.out.unwrap_or_else(|| Path::new("runs").join(self.recipe.file_stem().unwrap_or_default()));
        Placement::set_working_megabytes(self.device.device_memory);
        let options = RunOptions { device: self.device.device, ..self.options };
        if let Some(part) = self.part {
            let (runs, failed) = recipe.train_part(&out, &options, part, &Console)?;
            say(format!("Trained {} of the {runs} runs of part {part} in {}", runs - failed, out.display()))?;
            return Ok(Exit::after(failed));
        }
        let results = recipe.run(&out, &options, &Console)?;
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
        Ok(Exit::after(results.failed.len()))
    }
}
