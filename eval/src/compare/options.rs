//! The flags of `compare`, turned into contenders and boards.

use super::{Comparison, Contender, Point, Study, WithSeed};
use crate::answers::{AnswerFormat, Entrant, Questions, Submission, named};
use clap::Args;
use gridsmith_data::{InputFile, Request, Result, Split, Watcher, files, fresh_boards, memory};
use gridsmith_puzzles::search::{Solver, Tuning};
use gridsmith_puzzles::text::ReadOptions;
use gridsmith_puzzles::{Grid, Puzzle, Style};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const GENERATED_BOARDS: u64 = 10;
/// What is kept of one run on one board, and the figures that are worked out from it.
const BYTES_A_RUN: u64 = 100;

/// Makes a contender of a run's folder or of `builtin`, in mode `checked` or not, and within some loops.
pub type LoadModel = fn(&'static dyn Puzzle, &Path, bool, Option<u64>, &dyn Watcher) -> Result<WithSeed>;

type Points = Vec<(String, CompareOptions)>;

#[derive(Args, Clone, Debug)]
pub struct CompareOptions {
    /// Files of boards, -, or puzzles themselves. Without any, boards are generated
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Solvers, runs' folders, or builtin. Put network: before a model for that mode
    #[arg(long, required_unless_present = "answers", value_name = "A,B,...", value_delimiter = ',')]
    pub solvers: Vec<String>,
    #[command(flatten)]
    outside: OutsideFlags,
    /// Seeds for each board
    #[arg(long, default_value_t = 30, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub runs: u32,
    /// The budget of one run of a baseline. The exact solver keeps its own
    #[arg(long, default_value_t = 100_000, value_name = "N")]
    pub evaluations: u64,
    /// The budget of one run of a looped model [default: 4096]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub loops: Option<u64>,
    /// The first seed, which also makes the generated boards
    #[arg(long, default_value_t = 0, value_name = "K", value_parser = clap::value_parser!(u64).range(..1 << 63))]
    pub seed: u64,
    /// Compare at each value of a solver's parameter, evaluations, size, difficulty, or a puzzle's own setting such as walls or blanks
    #[arg(long, value_name = "NAME=A,B,...")]
    pub sweep: Option<String>,
    /// Boards to generate [default: 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    pub count: Option<u64>,
    #[command(flatten)]
    pub read: ReadOptions,
    #[command(flatten)]
    pub style: Style,
    #[command(flatten)]
    pub tuning: Tuning,
}

#[derive(Args, Clone, Debug, Default)]
pub(crate) struct OutsideFlags {
    /// A model's answers to the INPUT, as `score` reads them. May be given again, and files under one name count together
    #[arg(long, value_name = "NAME=FILE", value_parser = named::<PathBuf>, requires = "inputs", conflicts_with = "sweep")]
    answers: Vec<(String, PathBuf)>,
    /// The split of the dataset that was answered [default: all]
    #[arg(long, value_enum, requires = "answers")]
    only: Option<Split>,
    #[command(flatten)]
    format: AnswerFormat,
}

impl CompareOptions {
    /// Runs the study, and writes it into `folder` if there is one. Also returns the number of invalid records.
    pub fn run(
        &self,
        puzzle: &'static dyn Puzzle,
        folder: Option<&Path>,
        load: LoadModel,
        watcher: &dyn Watcher,
    ) -> Result<(Study, usize)> {
        let _lock = folder.map(Study::claim).transpose()?;
        let submissions = self.judge_answers(puzzle, watcher)?;
        let (given, invalid) = match submissions.first() {
            Some((_, first)) => (first.boards(), submissions.iter().map(|(_, of)| of.scored.invalid_records).sum()),
            None => self.read_boards(puzzle, watcher)?,
        };
        let settings = self.settings(puzzle, &given)?;
        folder.iter().try_for_each(|folder| Study::check_settings(folder, &settings))?;
        let compare = |options: &CompareOptions| options.compare(puzzle, &given, load, watcher);
        let point = |(value, options): (String, CompareOptions)| Ok(Point { value, comparison: compare(&options)? });
        let mut study = match self.points(puzzle)? {
            Some((name, points)) => {
                Study::Sweep { sweep: name.into(), points: points.into_iter().map(point).collect::<Result<_>>()? }
            }
            None => Study::Single(compare(self)?),
        };
        if let Study::Single(comparison) = &mut study {
            for (name, _) in &submissions {
                let seeds: Vec<&Submission> = submissions.iter().filter(|of| of.0 == *name).map(|of| &of.1).collect();
                if comparison.solvers.iter().all(|(added, _)| added != name) {
                    comparison.add_answers(puzzle, name, &seeds);
                }
            }
        }
        folder.iter().try_for_each(|folder| study.write(folder, &settings))?;
        Ok((study, invalid))
    }

    /// Each file of answers, with its model's name.
    fn judge_answers(&self, puzzle: &'static dyn Puzzle, watcher: &dyn Watcher) -> Result<Vec<(String, Submission)>> {
        let OutsideFlags { answers, only, format } = &self.outside;
        let judge = |(name, file): &(String, PathBuf)| {
            let [boards] = &self.inputs[..] else {
                return Err("--answers needs its boards in one INPUT. Each file needs its own --answers".into());
            };
            let name = Entrant::named(name).name;
            if self.solvers.contains(&name) {
                return Err(format!("--answers and --solvers both name {name}").into());
            }
            let questions = Questions::of(Some(boards), None, self.read.clone(), *only)?;
            Ok((name, format.judge(puzzle, &questions, file, watcher)?))
        };
        answers.iter().map(judge).collect()
    }

    /// Refuses all that can be refused before the work.
    pub fn check(&self, puzzle: &'static dyn Puzzle, load: LoadModel, watcher: &dyn Watcher) -> Result<()> {
        if !self.inputs.iter().any(|input| input == Path::new("-")) {
            self.read_boards(puzzle, watcher)?;
        }
        let points = self.points(puzzle)?.map_or(vec![(String::new(), self.clone())], |(_, points)| points);
        for (_, options) in points {
            options.contenders(puzzle, load, watcher)?;
            options.style.resolved(puzzle)?;
        }
        Ok(())
    }

    /// All that decides the results.
    fn settings(&self, puzzle: &dyn Puzzle, given: &[Grid]) -> Result<Value> {
        let CompareOptions { solvers, runs, evaluations, loops, seed, sweep, count, style, tuning, .. } = self;
        let boards = files::sha256(json!(given).to_string().as_bytes());
        let mut settings = json!({
            "puzzle": puzzle.facts().name, "solvers": solvers, "runs": runs, "evaluations": evaluations, "loops": loops,
            "seed": seed, "sweep": sweep, "count": count, "style": style, "tuning": tuning, "input": boards[..12],
        });
        for (at, (name, file)) in (1..).zip(&self.outside.answers) {
            settings[format!("answers {at}")] = format!("{name} {}", &files::sha256_of_file(file)?[..12]).into();
        }
        Ok(settings)
    }

    /// If there is a sweep: its name, and the flags at each value.
    fn points(&self, puzzle: &dyn Puzzle) -> Result<Option<(&str, Points)>> {
        let Some(sweep) = &self.sweep else { return Ok(None) };
        let (name, values) = sweep.split_once('=').ok_or("--sweep takes NAME=A,B,..., such as temperature=0.5,1,2")?;
        let at = |value: &str| {
            self.with(puzzle, name, value.trim()).map_err(|cause| format!("--sweep {name}={value}: {cause}"))
        };
        let points = values.split(',').map(|value| Ok((value.trim().to_string(), at(value)?)));
        Ok(Some((name, points.collect::<Result<_>>()?)))
    }

    fn with(&self, puzzle: &dyn Puzzle, name: &str, value: &str) -> Result<CompareOptions, String> {
        let mut options = self.clone();
        let style = &mut options.style;
        match name {
            "evaluations" => options.evaluations = value.parse().map_err(|_| "a whole number is wanted")?,
            "size" => style.size = Some(value.parse()?),
            "difficulty" => style.difficulty = Some(value.parse()?),
            _ => match puzzle.sweep(style, name, value) {
                Some(result) => result?,
                None => options.tuning = self.tuning.with(name, value)?,
            },
        }
        Ok(options)
    }

    fn read_boards(&self, puzzle: &'static dyn Puzzle, watcher: &dyn Watcher) -> Result<(Vec<Grid>, usize)> {
        let (mut boards, mut invalid) = (Vec::new(), 0);
        for argument in &self.inputs {
            let input = InputFile::from_argument(argument, &self.read)?;
            for record in input.boards(puzzle)? {
                let causes = record.warning.iter().chain(record.board.as_ref().err());
                causes.for_each(|cause| watcher.warn(&format!("{}: line {}: {cause}", input.name(), record.line)));
                invalid += usize::from(record.board.is_err());
                boards.extend(record.board);
            }
        }
        if !self.inputs.is_empty() && boards.is_empty() {
            return Err(format!("the input holds no {} board", puzzle.facts().title).into());
        }
        Ok((boards, invalid))
    }

    fn compare(
        &self,
        puzzle: &'static dyn Puzzle,
        given: &[Grid],
        load: LoadModel,
        watcher: &dyn Watcher,
    ) -> Result<Comparison> {
        let contenders = self.contenders(puzzle, load, watcher)?;
        let count = if given.is_empty() { self.count.unwrap_or(GENERATED_BOARDS) } else { given.len() as u64 };
        let runs_of =
            |contender: &Contender| if (contender.with_seed)(0).is_deterministic() { 1 } else { self.runs.into() };
        let runs = count * contenders.iter().map(runs_of).sum::<u64>();
        memory::check(runs * BYTES_A_RUN, &format!("the record of {runs} runs"), "--runs or --count")?;

        let meter = watcher.meter("Comparing", Some(contenders.len() as u64 * count * u64::from(self.runs)));
        let mut boards = given.to_vec();
        if given.is_empty() {
            let mut settings = Request::new(count);
            (settings.seed, settings.style) = (self.seed, self.style.clone());
            boards.extend(fresh_boards(puzzle, settings.clone(), &[])?.into_iter().map(|example| example.board));
            if boards.len() as u64 != count {
                return Err(
                    format!("only {} of {count} boards could be generated with these settings", boards.len()).into()
                );
            }
        } else if self.count.is_some() || self.style != Style::default() {
            return Err("settings and sweeps of generated boards do not apply to boards from an INPUT".into());
        }
        for contender in &contenders {
            let answerer = (contender.with_seed)(0);
            boards
                .iter()
                .try_for_each(|board| answerer.check(board))
                .map_err(|cause| format!("{}: {cause}", contender.name))?;
        }
        let seeds = self.seed..self.seed + u64::from(self.runs);
        Ok(Comparison::run(puzzle, &contenders, &boards, seeds, &meter))
    }

    fn contenders(
        &self,
        puzzle: &'static dyn Puzzle,
        load: LoadModel,
        watcher: &dyn Watcher,
    ) -> Result<Vec<Contender>> {
        let (mut contenders, mut solvers) = (Vec::<Contender>::new(), Vec::new());
        for name in &self.solvers {
            if contenders.iter().any(|other| other.name == *name) {
                return Err(format!("--solvers names {name} twice").into());
            }
            let model = name.trim_start_matches("network:").trim_start_matches("checked:");
            let is_model = !Solver::names(puzzle).contains(&&**name)
                && (model.split(':').next() == Some("builtin") || Path::new(model).is_dir());
            let with_seed = if is_model {
                load(puzzle, Path::new(model), !name.starts_with("network:"), self.loops, watcher)?
            } else {
                let budget = (name != gridsmith_puzzles::search::EXACT).then_some(self.evaluations);
                let solver = Solver::new(puzzle, name, &self.tuning, budget)?;
                solvers.push(solver.clone());
                Box::new(move |seed| Box::new(solver.clone().seeded(seed)) as _)
            };
            contenders.push(Contender { name: name.clone(), with_seed });
        }
        self.tuning.check_used(&solvers.iter().collect::<Vec<_>>())?;
        Ok(contenders)
    }
}
