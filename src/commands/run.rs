use super::{DeviceFlag, status};
use crate::cli::Exit;
use crate::console::{note, say, table};
use crate::{Recipe, RunOptions};
use anyhow::Result;
use gridsmith_data::Part;
use gridsmith_models::Placement;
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
    /// The training time of all its models together
    #[arg(long, value_name = "M")]
    minutes: Option<f64>,
    /// Let each plot of shares cover only the shares that it shows, and not 0 to 100%
    #[arg(long)]
    zoom: bool,
    /// The runs that train, and sit their exams, side by side. They share the threads and the GPUs [default: as many as fit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096), help_heading = "Machine")]
    jobs: Option<u16>,
    /// Train only this share of the runs. The same command without it then does what is left, and reports
    #[arg(long, value_name = "I/N", help_heading = "Machine")]
    part: Option<Part>,
    #[command(flatten)]
    device: DeviceFlag,
}

impl Run {
    pub fn run(self) -> Result<Exit> {
        let recipe = Recipe::load_path(&self.recipe)?;
        let out = self.out.unwrap_or_else(|| Path::new("runs").join(self.recipe.file_stem().unwrap_or_default()));
        Placement::set_working_megabytes(self.device.device_memory);
        let options = RunOptions {
            minutes: self.minutes,
            device: self.device.device,
            jobs: self.jobs.map(usize::from),
            zooms: self.zoom,
        };
        if let Some(part) = self.part {
            let (runs, failed) = crate::train_part(&recipe, &out, &options, part)?;
            say(format!("Trained {} of the {runs} runs of part {part} in {}", runs - failed, out.display()))?;
            return Ok(status(failed));
        }
        let results = crate::run_recipe_with(&recipe, &out, &options)?;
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
