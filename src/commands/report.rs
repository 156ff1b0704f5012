use super::{DeviceFlag, say_beside, status};
use crate::answers::{AnswerFormat, Questions, entrant, named};
use crate::cli::Exit;
use crate::networks;
use anyhow::{Context, Result, ensure};
use gridsmith_data::{Split, overlap};
use gridsmith_eval::outside::{Entrant, Submission};
use gridsmith_eval::report::{self, Assessment, Summary};
use gridsmith_eval::{ExamOptions, study};
use gridsmith_puzzles::text::ReadOptions;
use gridsmith_puzzles::{Puzzle, by_name};
use std::path::{Path, PathBuf};

/// Evaluate runs, score answers from elsewhere, and write one self-contained HTML page about them
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gridsmith report runs/cnn runs/looped --fresh 1000 --out report.html\n  \
    gridsmith report builtin:sudoku --boards test.jsonl --answers mine=answers.npy --figures figures --out report.html\n  \
    gridsmith report --boards benchmark --only test --answers big=big.jsonl small=small.jsonl --out report.html")]
pub struct Report {
    /// Runs' folders, builtin:PUZZLE or builtin:generalist
    #[arg(required_unless_present = "answers", value_name = "RUN")]
    runs: Vec<PathBuf>,
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    /// Answers to --boards or --data that were made elsewhere, as `score` reads them. Files under one name are its seeds
    #[arg(long, value_name = "NAME=FILE", value_parser = named::<PathBuf>)]
    answers: Vec<(String, PathBuf)>,
    /// What such a model was given besides the board
    #[arg(long, value_name = "NAME=TEXT", requires = "answers", value_parser = named::<String>)]
    given: Vec<(String, String)>,
    /// How many parameters it has
    #[arg(long, value_name = "NAME=N", requires = "answers", value_parser = named::<u64>)]
    parameters: Vec<(String, u64)>,
    #[command(flatten)]
    answer_format: AnswerFormat,
    /// Also write results.csv, each table as CSV and LaTeX, and each plot as SVG and PDF, into this folder
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    /// Let each plot of shares cover only the shares that it shows, and not 0 to 100%
    #[arg(long)]
    zoom: bool,
    #[command(flatten)]
    exam: ExamOptions,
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
        let outside = if self.answers.is_empty() { Vec::new() } else { self.assess_answers()? };
        let mut runs = Vec::new();
        if !self.runs.is_empty() {
            let device = self.device.place()?;
            for run in &self.runs {
                runs.extend(networks::assess_each(run, false, &self.exam, device)?);
            }
        }
        runs.extend(outside);

        let mut summary = Summary::new(&runs, Vec::new())?;
        if self.zoom {
            summary.zoom();
        }
        report::write_page(&self.out, &runs, &summary, &[])?;
        if let Some(folder) = &self.figures {
            study::write_results(&folder.join("results.csv"), &runs)?;
            study::write_figures(folder, &runs, &summary)?;
        }
        say_beside(Some(&self.out), &format!("Wrote {}", self.out.display()))?;
        Ok(status(runs.iter().map(|run| run.examined.evaluation.invalid_records).sum()))
    }

    /// Words after an `--answers` that are `NAME=FILE` too, and no run's folder, are further answers.
    fn sort_arguments(&mut self) {
        for word in std::mem::take(&mut self.runs) {
            match word.to_str().filter(|_| !self.answers.is_empty() && !word.exists()).map(named) {
                Some(Ok(answers)) => self.answers.push(answers),
                _ => self.runs.push(word),
            }
        }
    }

    /// The set that the answers are to, and its boards.
    fn questions(&self) -> Result<(&'static str, Questions<'_>)> {
        let exam = &self.exam.exam;
        let read = ReadOptions::new(exam.format, self.exam.board_field.clone());
        if let Some(boards) = &exam.boards {
            return Ok(("boards", Questions { path: Path::new(boards), read, only: self.exam.only }));
        }
        let path =
            exam.data.as_deref().context("--answers needs the boards that they are to: give --boards or --data")?;
        Ok(("test", Questions { path, read, only: Some(Split::Test) }))
    }

    fn puzzles_of(&self, questions: &Questions) -> Result<Vec<&'static dyn Puzzle>> {
        let input = questions.input()?;
        if !self.exam.puzzles.is_empty() {
            return self.exam.puzzles.iter().map(|name| by_name(name).map_err(anyhow::Error::msg)).collect();
        }
        match self.runs.first().filter(|_| input.exported_puzzles().is_empty()) {
            Some(run) => networks::examined_puzzles(run, false, &self.exam),
            None => Ok(overlap::puzzles_in(&input)?),
        }
    }

    fn assess_answers(&self) -> Result<Vec<Assessment>> {
        for name in self.given.iter().map(|(name, _)| name).chain(self.parameters.iter().map(|(name, _)| name)) {
            ensure!(
                self.answers.iter().any(|(own, _)| entrant(own).name == *name),
                "no --answers has the name '{name}'"
            );
        }
        let (set, questions) = self.questions()?;
        let puzzles = self.puzzles_of(&questions)?;
        let mut judged: Vec<(Entrant, Submission)> = Vec::new();
        for (name, file) in &self.answers {
            let mut entrant = entrant(name);
            entrant.given = self.given.iter().find(|of| of.0 == entrant.name).map(|of| of.1.clone());
            entrant.parameters = self.parameters.iter().find(|of| of.0 == entrant.name).map(|of| of.1);
            let submissions = self.answer_format.judge_each(&puzzles, &questions, file)?;
            judged.extend(submissions.into_iter().map(|submission| (entrant.clone(), submission)));
        }
        number_seeds(&mut judged)?;
        Ok(judged.into_iter().map(|(entrant, submission)| Assessment::of_answers(entrant, submission, set)).collect())
    }
}

/// Where a model has several files for one puzzle, those that state no seed are numbered in their order.
fn number_seeds(judged: &mut [(Entrant, Submission)]) -> Result<()> {
    let key = |(entrant, submission): &(Entrant, Submission)| (entrant.name.clone(), submission.puzzle().facts().name);
    let keys: Vec<_> = judged.iter().map(key).collect();
    for at in 0..judged.len() {
        let siblings: Vec<usize> = (0..keys.len()).filter(|&other| keys[other] == keys[at]).collect();
        let earlier = &siblings[..siblings.partition_point(|&other| other < at)];
        if siblings.len() > 1 {
            let seed = *judged[at].0.seed.get_or_insert(earlier.len() as u64);
            let is_taken = earlier.iter().any(|&other| judged[other].0.seed == Some(seed));
            ensure!(!is_taken, "--answers has the seed {seed} of '{}' twice", keys[at].0);
        }
    }
    Ok(())
}
