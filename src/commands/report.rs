use crate::console::{Console, say_beside};
use crate::exit::Exit;
use crate::flags::DeviceFlag;
use anyhow::{Context, Result, ensure};
use gridsmith_data::overlap;
use gridsmith_eval::answers::{Entries, Questions, named};
use gridsmith_eval::report::{self, Summary};
use gridsmith_eval::{Assessment, Exam, Sitting};
use gridsmith_models::Model;
use std::path::{Path, PathBuf};

/// Evaluate runs, score answers from elsewhere, and write one self-contained HTML page about them
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gridsmith report runs/cnn runs/looped --fresh 1000 --out report.html\n  \
    gridsmith report builtin:sudoku --boards test.jsonl --answers mine=answers.npy --figures figures --out report.html\n  \
    gridsmith report --boards benchmark --only test --answers big=big.jsonl small=small.jsonl --out report.html")]
pub struct Report {
    /// Folders of runs or of gs.evaluate, builtin:PUZZLE or builtin:generalist
    #[arg(required_unless_present = "answers", value_name = "RUN")]
    runs: Vec<PathBuf>,
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    #[command(flatten)]
    entries: Entries,
    /// Also write results.csv, each table as CSV and LaTeX, and each plot as SVG and PDF, into this folder
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    /// Let each plot of shares cover only the shares that it shows, and not 0 to 100%
    #[arg(long)]
    zoom: bool,
    #[command(flatten)]
    exam: Exam,
    #[command(flatten)]
    device: DeviceFlag,
}

impl Report {
    pub fn run(mut self) -> Result<Exit> {
        self.sort_arguments();
        report::check_path(&self.out)?;
        if let Some(folder) = &self.figures {
            ensure!(folder != Path::new("-"), "--figures writes a folder, which cannot go to standard output");
            std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        }
        let (sittings, runs): (Vec<_>, Vec<_>) = self.runs.iter().partition(|run| Sitting::is_in(run));
        let models = runs.iter().map(|run| Model::load(run, self.exam.weights)).collect::<Result<Vec<_>, _>>()?;
        let own_models = sittings.iter().map(|folder| Sitting::assess(folder)).collect::<Result<Vec<_>, _>>()?;
        let outside = self.assess_answers(models.first())?;
        let mut runs = Vec::new();
        if !models.is_empty() {
            let device = self.device.place()?;
            for model in models {
                runs.extend(model.assess(&self.exam, device, &Console)?);
            }
        }
        runs.extend(own_models);
        runs.extend(outside);

        let summary = Summary::new(&runs, &[], self.zoom)?;
        report::write_page(&self.out, &runs, &summary, &[])?;
        if let Some(folder) = &self.figures {
            report::write_results(&folder.join("results.csv"), &runs, &[])?;
            report::write_figures(folder, &runs, &summary)?;
        }
        say_beside(Some(&self.out), &format!("Wrote {}", self.out.display()))?;
        Ok(Exit::after(runs.iter().map(|run| run.evaluation.invalid_records).sum()))
    }

    /// Words after an `--answers` that are `NAME=FILE` too, and no run's folder, are further answers.
    fn sort_arguments(&mut self) {
        for word in std::mem::take(&mut self.runs) {
            match word.to_str().filter(|_| !self.entries.answers.is_empty() && !word.exists()).map(named) {
                Some(Ok(answers)) => self.entries.answers.push(answers),
                _ => self.runs.push(word),
            }
        }
    }

    /// Where neither the flags nor the boards name a puzzle, the answers are to that of the first run.
    fn assess_answers(&self, first_run: Option<&Model>) -> Result<Vec<Assessment>> {
        if self.entries.answers.is_empty() {
            return Ok(Vec::new());
        }
        let exam = &self.exam;
        let questions =
            Questions::of(exam.boards.as_ref().map(Path::new), exam.data.as_deref(), exam.read.clone(), exam.only)?;
        let input = questions.input()?;
        let puzzles = match first_run.filter(|_| input.exported_puzzles().is_empty()) {
            _ if !exam.puzzles.is_empty() => exam
                .puzzles
                .iter()
                .map(|name| gridsmith_puzzles::by_name(name).map_err(anyhow::Error::msg))
                .collect::<Result<_>>()?,
            Some(model) => model.examined_puzzles(exam)?,
            None => overlap::puzzles_in(&input)?,
        };
        Ok(self.entries.assess(&puzzles, &questions, &Console)?)
    }
}
