use super::{DeviceFlag, say_beside, status};
use crate::cli::Exit;
use crate::console::note;
use crate::networks;
use anyhow::{Context, Result, bail, ensure};
use gridsmith_data::{Input, InputFile};
use gridsmith_eval::outside::{self, Boards, Coding, Event, Scored};
use gridsmith_eval::report::{self, Summary};
use gridsmith_eval::{ExamOptions, study};
use gridsmith_puzzles::Puzzle;
use gridsmith_puzzles::text::ReadOptions;
use std::path::{Path, PathBuf};

/// Evaluate runs, and write one self-contained HTML page about them
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gridsmith report runs/cnn runs/looped --fresh 1000 --out report.html\n  \
    gridsmith report builtin:sudoku --boards test.jsonl --answers mine=answers.npy --figures figures --out report.html")]
pub struct Report {
    /// Runs' folders, builtin:PUZZLE or builtin:generalist
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    /// Answers to --boards that were made elsewhere, as `score` reads them. May be given again
    #[arg(long, value_name = "NAME=FILE", requires = "boards", value_parser = named_file)]
    answers: Vec<(String, PathBuf)>,
    /// The column, or the keys joined by dots, that holds those answers
    #[arg(long, value_name = "PATH", requires = "answers")]
    answer_field: Option<String>,
    /// The same for the id that joins an answer to its board
    #[arg(long, value_name = "PATH", requires = "answers")]
    id_field: Option<String>,
    /// What their numbers mean
    #[arg(long, value_enum, default_value_t, requires = "answers")]
    coding: Coding,
    /// Also write each table as CSV and LaTeX, and each plot as SVG, into this folder
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    #[command(flatten)]
    exam: ExamOptions,
    #[command(flatten)]
    device: DeviceFlag,
}

fn named_file(text: &str) -> Result<(String, PathBuf)> {
    match text.split_once('=') {
        Some((name, file)) if !name.is_empty() && !file.is_empty() => Ok((name.into(), file.into())),
        _ => bail!("give a name and a file, such as mine=answers.jsonl"),
    }
}

impl Report {
    pub fn run(self) -> Result<Exit> {
        report::check_path(&self.out)?;
        if let Some(folder) = &self.figures {
            ensure!(folder != Path::new("-"), "--figures writes a folder, which cannot go to standard output");
            std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        }
        let device = self.device.place()?;
        let mut outside = Vec::new();
        let mut invalid = 0;
        for (name, file) in &self.answers {
            let scored = self.score(networks::examined_puzzles(&self.runs[0], false, &self.exam)?[0], file)?;
            invalid += scored.invalid_records;
            outside.push((name.clone(), scored));
        }
        let mut runs = Vec::new();
        for run in &self.runs {
            runs.extend(networks::assess_each(run, false, &self.exam, device)?);
        }
        invalid += runs.iter().map(|run| run.examined.evaluation.invalid_records).sum::<usize>();

        let summary = Summary::with_scored(&runs, outside)?;
        report::write_page(&self.out, &runs, &summary, &[])?;
        self.figures.iter().try_for_each(|folder| study::write_figures(folder, &runs, &summary))?;
        say_beside(Some(&self.out), &format!("Wrote {}", self.out.display()))?;
        Ok(status(invalid))
    }

    fn score(&self, puzzle: &'static dyn Puzzle, file: &Path) -> Result<Scored> {
        let boards = self.exam.exam.boards.as_deref().filter(|&boards| boards != "-");
        let boards = boards.context("--answers needs --boards in a file or a dataset, since they are read again")?;
        let mut options = ReadOptions::new(self.exam.exam.format, self.exam.board_field.clone());
        options.id_field.clone_from(&self.id_field);
        let boards = Boards::open(puzzle, InputFile::from_argument(boards, &options)?, None)?;
        options.format = Default::default();
        options.answer_field.clone_from(&self.answer_field);
        let mut warn = |event| {
            if let Event::Warning(warning) = event {
                note(format!("warning: {warning}"));
            }
            Ok(())
        };
        let scored =
            outside::score(&boards, InputFile::new(Input::Path(file.into()), &options), self.coding, &mut warn)?;
        note(format!("{}: scored {}", file.display(), scored.method()));
        Ok(scored)
    }
}
