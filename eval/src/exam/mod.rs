//! Evaluating a run on its training, validation and fresh boards, and on any others that the user names.

use crate::run::{Config, Seen};
use crate::score::{slice, solved};
use crate::{Modes, Score, Slice, Verdict, answer_all, outside};
use clap::Args;
use gridsmith_data::{Dataset, Example, Input, Result, Rows, Settings, Split, fresh};
use gridsmith_puzzles::text::Format;
use gridsmith_puzzles::{Answer, Answerer, Grade, Grid, Puzzle, Sizes, Span};
use serde::Serialize;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const CONTROL_BOARDS: usize = 20;
/// A barely trained looped model uses all its loops on every board. So unless a number of fresh boards is asked for, a
/// few are tried first, and their number is cut to what takes this many loops of one variable.
const VARIABLE_LOOPS: u64 = 100_000_000;
const PROBE_BOARDS: usize = 20;
const FEWEST_BOARDS: usize = 50;
const DEFAULT_LOOPS: [u64; 6] = [4, 16, 64, 256, 1024, 4096];

/// A model, as far as an exam needs to know it.
pub trait Subject {
    /// The model in each mode, within `loops` for a board.
    fn answerers(&self, loops: u64) -> Modes<Box<dyn Answerer>>;
    /// Whether mode `checked` asks the rule check after just this many loops.
    fn checks_after(&self, loops: u64) -> bool;
    /// The same model with untrained weights, if it is one that loops and retries.
    fn control(&self) -> Option<Box<dyn Subject>>;
}

#[derive(Args, Clone, Debug, Default)]
pub struct Exam {
    /// Fresh boards to make [default: 10000 up to 8x8, 1000 up to 20x20, 200 for larger or graded ones; fewer for a looped model that fails many]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=10_000_000))]
    pub fresh: Option<u64>,
    /// The size of the fresh boards [default: the dataset's]
    #[arg(long)]
    pub size: Option<Sizes>,
    /// The grades of the fresh boards [default: the dataset's]
    #[arg(long)]
    pub difficulty: Option<Span<Grade>>,
    /// The seed of the fresh boards and of the guesses
    #[arg(long, default_value_t = 0, value_name = "K")]
    pub seed: u64,
    /// Boards to sample from train and from val [default: as many as the fresh ones, up to 2000]
    #[arg(long, value_name = "N")]
    pub sample: Option<u64>,
    /// Also score the test split of this dataset
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Also score the boards of this file
    #[arg(long, value_name = "FILE")]
    pub boards: Option<String>,
    /// The format of that file
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Limits on the loops for a board. The scores are those of the largest [default: 4,16,64,256,1024,4096]
    #[arg(long, value_name = "N,N,...", value_delimiter = ',', value_parser = clap::value_parser!(u64).range(1..))]
    pub loops: Vec<u64>,
}

/// The most boards of a test split that are scored.
const TEST_BOARDS: u64 = 100_000;

#[derive(Serialize)]
pub struct Evaluation {
    pub puzzle: String,
    pub model: String,
    pub parameters: usize,
    #[serde(serialize_with = "as_map")]
    pub sets: Vec<(&'static str, Score)>,
    /// The same procedure with untrained weights, on the first few boards of the set that it is named for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub control: Option<Slice>,
    pub verdict: Option<Verdict>,
    /// Records of the user's file that are not boards.
    pub invalid_records: usize,
    /// The boards of the last set, and the answers in mode `network`.
    #[serde(skip)]
    pub answered: Vec<(Example, Answer)>,
}

pub(crate) fn as_map<S: serde::Serializer>(
    pairs: &[(impl Serialize, impl Serialize)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}

impl Evaluation {
    pub fn set(&self, name: &str) -> Option<&Score> {
        self.sets.iter().find(|set| set.0 == name).map(|set| &set.1)
    }
}

impl Exam {
    /// `run` is the folder that `config` came from. `tell` hears of progress, and of whatever had to be left out.
    pub fn evaluate(
        &self,
        run: &Path,
        config: &Config,
        subject: &dyn Subject,
        tell: &dyn Fn(String),
    ) -> Result<Evaluation> {
        let puzzle = config.puzzle()?;
        let lineage: Vec<&Seen> = [&config.dataset].into_iter().chain(&config.inherited).collect();
        let found: Vec<Option<Dataset>> = lineage.iter().map(|seen| seen.find(run, self.data.as_deref())).collect();
        let all_found = found.iter().all(Option::is_some);
        if !all_found {
            let left_out =
                if found[0].is_none() { "train, val and seen_in_training are" } else { "seen_in_training is" };
            tell(format!("The training data is not at hand, so {left_out} left out."));
        }
        let settings = self.fresh_settings(puzzle, &config.dataset)?;
        let takes = subject.answerers(1).network;
        if settings.count > 0 {
            settings.style.sizes(puzzle)?.into_iter().try_for_each(|size| takes.check(&Grid::filled(size, 0)))?;
        }

        let mut sets: Vec<(&str, Vec<Example>)> = Vec::new();
        if let Some(dataset) = &found[0] {
            let sample = self.sample.unwrap_or(settings.count.clamp(200, 2000));
            sets.push(("train", Rows::new(dataset, Split::Train, config.dataset.limit).sample(sample)?));
            sets.push(("val", Rows::new(dataset, Split::Val, None).sample(sample)?));
        }
        let (mut others, mut invalid_records, mut places) = (Vec::new(), 0, Vec::new());
        if let Some(folder) = &self.data {
            others.push(("test", test_boards(puzzle, folder, &*takes)?));
        }
        if let Some(file) = &self.boards {
            let read = outside::read_boards(
                puzzle,
                &Input::from_argument(file)?,
                self.format,
                &|board| takes.check(board),
                tell,
            )?;
            invalid_records = read.iter().filter(|entry| entry.example.is_none()).count();
            let examples;
            (places, examples) = read.into_iter().filter_map(|entry| Some((entry.place, entry.example?))).unzip();
            others.push(("boards", examples));
        }
        if settings.count > 0 {
            sets.push(("fresh", fresh_boards(puzzle, &settings, &lineage, &found, tell)?));
        }
        let control = subject.control();
        if let (None, Some(_), Some((_, fresh))) = (self.fresh, &control, sets.last()) {
            let count = self.affordable(puzzle, subject, fresh);
            if count < fresh.len() {
                tell(format!("This model needs many loops, so only {count} are scored. --fresh asks for more."));
                let chosen = sets.iter_mut().filter(|set| set.0 == "fresh" || self.sample.is_none());
                chosen.for_each(|(_, examples)| examples.truncate(count));
            }
        }
        sets.extend(others);
        sets.retain(|(_, examples)| !examples.is_empty());

        let prints: HashSet<u64> = sets.iter().flat_map(|set| &set.1).map(|example| example.fingerprint).collect();
        let mut seen = HashSet::new();
        for (trained, dataset) in
            lineage.iter().zip(&found).filter_map(|(trained, dataset)| Some((trained, dataset.as_ref()?)))
        {
            seen.extend(Rows::new(dataset, Split::Train, trained.limit).among(&prints)?);
        }

        let (puzzle_name, model) = (config.puzzle.clone(), config.model.clone());
        let mut evaluation = Evaluation {
            puzzle: puzzle_name,
            model,
            parameters: config.parameters,
            sets: Vec::new(),
            control: None,
            verdict: None,
            invalid_records,
            answered: Vec::new(),
        };
        for (name, examples) in &sets {
            tell(format!("Scoring {} boards: {name}", examples.len()));
            let is_seen = |example: &Example| seen.contains(&example.fingerprint);
            for (place, _) in places.iter().zip(examples).filter(|(_, example)| *name == "boards" && is_seen(example)) {
                tell(format!("warning: {place}: the model was trained on this board"));
            }
            let (mut score, answers) = self.score(puzzle, subject, control.is_some(), examples);
            score.seen_in_training = all_found.then(|| examples.iter().filter(|example| is_seen(example)).count());
            evaluation.sets.push((name, score));
            evaluation.answered = examples.iter().cloned().zip(answers).collect();
        }
        if let (Some(control), Some((name, examples))) = (control, sets.last()) {
            let examples = &examples[..examples.len().min(CONTROL_BOARDS)];
            let solved = self.score(puzzle, &*control, true, examples).0.solved;
            evaluation.control = Some(Slice { name: name.to_string(), boards: examples.len(), solved });
        }
        let same_kind = config.dataset.settings.imported.is_none() && settings.style == config.dataset.settings.style;
        let train = evaluation.set("train").filter(|_| same_kind);
        evaluation.verdict = evaluation.set("fresh").map(|fresh| Verdict::of(train, fresh));
        Ok(evaluation)
    }

    /// The dataset's settings with the flags applied. A count of 0 means that none are wanted.
    fn fresh_settings(&self, puzzle: &'static dyn Puzzle, trained: &Seen) -> Result<Settings> {
        let mut settings = Settings { seed: self.seed, imported: None, ..trained.settings.clone() };
        let style = &mut settings.style;
        // An import has no size setting, so its boards' own sizes stand in.
        let of_boards = match trained.sizes[..] {
            [size] => Some(Sizes::One(size)),
            ref sizes => sizes
                .first()
                .zip(sizes.last())
                .map(|(first, last)| Sizes::Sides(Span { low: first.rows, high: last.rows.max(first.rows) })),
        };
        if self.size.is_some() && self.size != style.size {
            // The default number of clues depends on the size.
            style.clues.take_if(|clues| *clues == gridsmith_puzzles::Clues::Minimal);
        }
        style.size = self.size.or(style.size).or(of_boards);
        if self.difficulty.is_some() && self.difficulty != style.difficulty {
            (style.difficulty, style.climb) = (self.difficulty, 0);
        }
        *style = style.clone().resolved(puzzle)?;
        let searched = style.difficulty.is_some_and(|grades| grades.high > Grade::Easy);
        settings.count = self.fresh.unwrap_or(match style.sizes(puzzle)?.iter().map(|size| size.cells()).max() {
            Some(..=64) if !searched => 10_000,
            Some(..=400) if !searched => 1000,
            _ => 200,
        });
        Ok(settings)
    }

    /// How many boards like these can be scored in about a minute. It counts loops and not time, so it never varies.
    fn affordable(&self, puzzle: &dyn Puzzle, subject: &dyn Subject, examples: &[Example]) -> usize {
        let boards: Vec<Grid> = examples.iter().take(PROBE_BOARDS).map(|example| example.board.clone()).collect();
        let loops = self.loops.iter().max().unwrap_or(&DEFAULT_LOOPS[DEFAULT_LOOPS.len() - 1]);
        let answers = answer_all(&*subject.answerers(*loops).checked, &boards).answers;
        let cost =
            |(board, answer): (&Grid, &Answer)| puzzle.graph(board).variables.len() as u64 * answer.work.evaluations;
        let total: u64 = boards.iter().zip(&answers).map(cost).sum();
        ((VARIABLE_LOOPS * boards.len() as u64 / total.max(1)) as usize).max(FEWEST_BOARDS)
    }

    /// The score under the largest limit of loops, and the answers in mode `network`.
    fn score(
        &self,
        puzzle: &'static dyn Puzzle,
        subject: &dyn Subject,
        loops: bool,
        examples: &[Example],
    ) -> (Score, Vec<Answer>) {
        let mut limits = if self.loops.is_empty() { DEFAULT_LOOPS.to_vec() } else { self.loops.clone() };
        limits.sort_unstable();
        limits.dedup();
        let boards: Vec<Grid> = examples.iter().map(|example| example.board.clone()).collect();
        let answerers = subject.answerers(limits[limits.len() - 1]);
        let network = answer_all(&*answerers.network, &boards);
        let checked = loops.then(|| answer_all(&*answerers.checked, &boards));
        let answered = Modes { network: &network, checked: checked.as_ref().unwrap_or(&network) };

        let mut score = Score::of(puzzle, examples, &network.answers, &answered.checked.answers);
        score.seconds_per_board = Some(answered.map(|answered| answered.seconds / boards.len() as f64));
        for &limit in limits.iter().filter(|_| loops) {
            // A board that finished within the limit would end the same way under it. The others are run again.
            let under = |answerer: &dyn Answerer, answers: &[Answer]| {
                let cut: Vec<usize> = (0..boards.len()).filter(|&at| answers[at].work.evaluations > limit).collect();
                let again = answer_all(answerer, &cut.iter().map(|&at| boards[at].clone()).collect::<Vec<_>>());
                let mut answers = answers.to_vec();
                cut.into_iter().zip(again.answers).for_each(|(at, answer)| answers[at] = answer);
                solved(puzzle, examples, &answers)
            };
            let answerers = subject.answerers(limit);
            let checked = &answered.checked.answers;
            // Unless the limit falls where the rule check has already said "try again".
            let in_time = |(passed, answer): (bool, &Answer)| passed && answer.work.evaluations <= limit;
            let passed = [
                under(&*answerers.network, &network.answers),
                match subject.checks_after(limit) {
                    true => solved(puzzle, examples, checked).into_iter().zip(checked).map(in_time).collect(),
                    false => under(&*answerers.checked, checked),
                },
            ];
            score.by_loops.push(slice(
                limit.to_string(),
                0..boards.len(),
                Modes { network: &passed[0], checked: &passed[1] },
            ));
        }
        (score, network.answers)
    }
}

fn test_boards(puzzle: &dyn Puzzle, folder: &Path, takes: &dyn Answerer) -> Result<Vec<Example>> {
    use gridsmith_data::Context;
    let dataset = Dataset::open(folder)?;
    dataset.expect_puzzle(puzzle)?;
    let examples = Rows::new(&dataset, Split::Test, None).sample(TEST_BOARDS)?;
    examples.first().ok_or("it has no test boards").at(folder)?;
    examples.iter().try_for_each(|example| takes.check(&example.board)).at(folder).map(|()| examples)
}

/// Boards from the test share, which no training board is in. Where that does not hold, the datasets are excluded.
fn fresh_boards(
    puzzle: &'static dyn Puzzle,
    settings: &Settings,
    lineage: &[&Seen],
    found: &[Option<Dataset>],
    tell: &dyn Fn(String),
) -> Result<Vec<Example>> {
    let test_share = settings.split.share(Split::Test);
    let mut excluded = Vec::new();
    for (trained, dataset) in lineage.iter().zip(found) {
        let by_fingerprint = trained.settings.imported.as_ref().is_none_or(|imported| imported.as_split.is_none());
        if test_share == 0.0 || !by_fingerprint || trained.settings.split.share(Split::Train) + test_share > 1.0 + 1e-9
        {
            match dataset {
                Some(dataset) => excluded.push(Dataset::open(&dataset.folder)?),
                None => tell("warning: without the training data, fresh boards cannot be kept apart from it".into()),
            }
        }
    }
    tell(format!("Making {} fresh boards", settings.count));
    let examples =
        fresh(puzzle, Settings { only: (test_share > 0.0).then_some(Split::Test), ..settings.clone() }, &excluded)?;
    if (examples.len() as u64) < settings.count {
        tell(format!(
            "warning: fresh boards ran out: only {} of {} were found, and those are scored",
            examples.len(),
            settings.count
        ));
    }
    Ok(examples)
}
