use crate::AnswererFlags;
use crate::console::{Console, beside, note, say, say_beside};
use crate::exit::Exit;
use crate::flags::{AnyPuzzle, DeviceFlag, puzzle_parser};
use anyhow::{Result, ensure};
use gridsmith_data::files::is_standard_output;
use gridsmith_data::{Input, InputFile, QUIET_TIME, unless_quick};
use gridsmith_eval::answer_all;
use gridsmith_eval::report::draw;
use gridsmith_puzzles::explain::{Detail, Proof, Step, Story};
use gridsmith_puzzles::text::{ReadOptions, Record, printable};
use gridsmith_puzzles::{Answer, Answerer, Grid, Size, Status, Work};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;
use std::io::IsTerminal;
use std::path::PathBuf;

/// Boards are read in batches that grow to this many cells, so the first answers come at once and memory stays flat.
const BATCH_CELLS: usize = 1 << 19;
/// Steps take about so many times the memory of their board.
const WEIGHT_OF_STEPS: usize = 64;
const MOST_PICTURES: usize = 100;
const SEVERAL: &str = "The board has several solutions. The direct rules show no more of what they have in common.";

/// Solve boards with the exact solver, a search baseline or a network
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gridsmith solve lightup 'https://puzz.link/p?akari/4/3/gci.bg'\n  \
    gridsmith solve sudoku puzzles.txt --model builtin --json\n  gridsmith solve hitori 221/212/232 --solver infer --svg board.svg")]
pub struct Solve {
    #[arg(value_parser = puzzle_parser())]
    puzzle: AnyPuzzle,
    /// Files, -, or puzzles themselves: a line, a URL, a game ID, or rows parted by / [default: -]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    read: ReadOptions,
    /// Print a line of JSON for each board
    #[arg(long)]
    json: bool,
    /// Also give the steps that lead to the solution, each with its reason
    #[arg(long, conflicts_with_all = ["model", "solver"])]
    explain: bool,
    /// Also draw the answers, or with --explain their waves, in up to about 100 pictures
    #[arg(long, value_name = "FILE.svg")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    who: AnswererFlags,
    #[command(flatten)]
    device: DeviceFlag,
}

#[derive(Serialize)]
struct Line {
    id: Value,
    board: Option<Grid>,
    status: Status,
    solution: Option<Grid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    attempt: Option<Grid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    line: usize,
    #[serde(flatten)]
    work: Option<Work>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<Vec<Step>>,
    #[serde(skip)]
    story: Option<Story>,
}

impl Solve {
    pub fn run(self) -> Result<Exit> {
        let mut inputs = self
            .inputs
            .iter()
            .map(|input| InputFile::from_argument(input, &self.read))
            .collect::<Result<Vec<_>, _>>()?;
        if inputs.is_empty() {
            ensure!(!std::io::stdin().is_terminal(), "name a file or a puzzle to solve, or - to type one");
            inputs.push(InputFile::new(Input::Stdin, &self.read));
        }
        let answerer = self.who.answerer(self.puzzle, || self.device.place(), &Console)?;
        let (mut failures, mut pictures, mut printed) = (0, Vec::new(), Ok(()));
        let most_cells = if self.explain { BATCH_CELLS / WEIGHT_OF_STEPS } else { BATCH_CELLS };
        'inputs: for input in &inputs {
            let (mut records, mut wanted) = (input.boards(self.puzzle)?, 1);
            while let Some(batch) = take_cells(&mut records, &mut wanted, most_cells) {
                let slow = still_working(input, &batch);
                let mut lines = unless_quick(|| note(slow), || self.answer(&*answerer, input, batch));
                if self.explain {
                    lines.par_iter_mut().for_each(|line| self.add_steps(input, line));
                }
                failures += lines.iter().filter(|line| !line.status.has_solution() || line.error.is_some()).count();
                let texts = lines.par_iter().map(|line| self.text(line)).collect::<Result<Vec<_>>>()?;
                printed = printed.and_then(|()| say_beside(self.svg.as_deref(), &texts.join("\n")));
                for line in &lines {
                    if self.svg.is_some() && pictures.len() < MOST_PICTURES {
                        pictures.extend(self.pictures(line));
                    }
                }
                // The picture is still wanted when the text has nowhere to go.
                if printed.is_err() && (self.svg.is_none() || pictures.len() >= MOST_PICTURES) {
                    break 'inputs;
                }
            }
            if wanted == 1 {
                ensure!(inputs.len() > 1, "{}: it holds no board", input.name());
                note(format!("{}: it holds no board", input.name()));
                failures += 1;
            }
        }
        if let Some(path) = self.svg.as_ref().filter(|_| !pictures.is_empty()) {
            let sheet = draw::sheet(&pictures);
            if is_standard_output(path) { say(sheet)? } else { draw::write_svg(path, &sheet)? }
        }
        printed?;
        if !self.json {
            let legend = self.puzzle.facts().notation.symbol_legend();
            say_beside(
                self.svg.as_deref(),
                &format!("The board is on the left, and its answer on the right: {legend}"),
            )?;
        }
        Ok(Exit::after(failures))
    }

    fn answer(&self, answerer: &dyn Answerer, input: &InputFile, mut records: Vec<Record>) -> Vec<Line> {
        for record in &mut records {
            if let Ok(board) = &record.board
                && let Err(cause) = answerer.check(board)
            {
                record.board = Err(cause);
            }
            if let Some(warning) = &record.warning {
                note(format!("warning: {}: line {}: {warning}", input.name(), record.line));
            }
            if let (Err(cause), true) = (&record.board, self.json) {
                note(format!("{}: line {}: {cause}", input.name(), record.line));
            }
        }
        let boards: Vec<Grid> = records.iter().filter_map(|record| record.board.clone().ok()).collect();
        let mut answers = answer_all(answerer, &boards).answers.into_iter();
        let line = |record: Record| {
            let number = record.id.as_ref().filter(|_| record.id_is_number).and_then(|id| id.parse().ok());
            let id = number.map_or(record.id.into(), Value::Number);
            let invalid = Line {
                id,
                board: None,
                status: Status::Invalid,
                solution: None,
                attempt: None,
                error: None,
                line: record.line,
                work: None,
                steps: None,
                story: None,
            };
            let board = match record.board {
                Ok(board) => board,
                Err(cause) => {
                    return Line { error: Some(format!("{}: line {}: {cause}", input.name(), record.line)), ..invalid };
                }
            };
            let answer: Answer = answers.next().expect("each board has an answer");
            let status = answer.status(self.puzzle, &board);
            let (solution, attempt) = if status.has_solution() { (answer.grid, None) } else { (None, answer.grid) };
            Line { board: Some(board), status, solution, attempt, work: Some(answer.work), ..invalid }
        };
        records.into_iter().map(line).collect()
    }

    fn add_steps(&self, input: &InputFile, line: &mut Line) {
        let Some(board) = line.board.as_ref().filter(|_| matches!(line.status, Status::Unique | Status::Multiple))
        else {
            return;
        };
        let solution = line.solution.as_ref().filter(|_| line.status == Status::Unique);
        match Proof::new(self.puzzle, board, solution, Detail::Words) {
            Ok(proof) => {
                let is_drawn = self.svg.is_some();
                line.steps = (self.json || is_drawn).then(|| proof.steps());
                line.story = (!self.json || is_drawn).then(|| proof.story(self.puzzle));
            }
            Err(cause) => line.error = Some(format!("{}: line {}: {cause}", input.name(), line.line)),
        }
    }

    fn pictures(&self, line: &Line) -> Vec<(Size, String)> {
        let answer = line.solution.as_ref().or(line.attempt.as_ref());
        match (&line.board, line.steps.as_deref().zip(line.story.as_ref())) {
            (None, _) => Vec::new(),
            (Some(board), Some((steps @ [_, ..], story))) => draw::waves(self.puzzle, board, steps, story),
            (Some(board), _) => vec![(board.size, draw::board_svg(self.puzzle, board, answer))],
        }
    }

    fn text(&self, line: &Line) -> Result<String> {
        if self.json {
            return Ok(serde_json::to_string(line)?);
        }
        let name = match &line.id {
            Value::Null => format!("line {}", line.line),
            id => printable(&id.as_str().map_or_else(|| id.to_string(), String::from)),
        };
        let Some(board) = &line.board else {
            return Ok(format!("invalid: {}\n", line.error.as_deref().unwrap_or_default()));
        };
        let work = line.work.unwrap_or_default();
        let detail = match line.status {
            Status::None => " (it has no solution)".into(),
            Status::Multiple => " (one of its solutions is shown)".into(),
            Status::Unique => String::new(),
            _ if self.who.model.is_some() => format!(" ({} loops)", work.evaluations),
            _ => format!(" ({} evaluations, {} moves, {} rollbacks)", work.evaluations, work.moves, work.rollbacks),
        };
        let steps = match (&line.story, &line.error) {
            (Some(story), _) if line.status == Status::Multiple => format!("\n{}{SEVERAL}\n", story.text),
            (Some(story), _) => format!("\n{}", story.text),
            (None, Some(cause)) => format!("\n{cause}\n"),
            (None, None) => String::new(),
        };
        Ok(format!(
            "{name}: {}{detail}\n{}\n{steps}",
            line.status.name(),
            beside(self.puzzle, board, line.solution.as_ref().or(line.attempt.as_ref()))
        ))
    }
}

fn still_working(input: &InputFile, batch: &[Record]) -> String {
    let (first, last) = (batch[0].line, batch[batch.len() - 1].line);
    let place = if first == last { format!("line {first}") } else { format!("lines {first} to {last}") };
    format!(
        "{}: {place}: still working after {} s. The search gives up at its budget, which --evaluations or --loops sets",
        input.name(),
        QUIET_TIME.as_secs()
    )
}

/// The next records, until they have `wanted` cells. The batch after is wanted twice as large, up to `most`.
fn take_cells(records: &mut dyn Iterator<Item = Record>, wanted: &mut usize, most: usize) -> Option<Vec<Record>> {
    let (mut batch, mut cells) = (Vec::new(), 0);
    while cells < *wanted
        && let Some(record) = records.next()
    {
        // A record weighs something even where its board is tiny or missing.
        cells +=
            64 + record.board.as_ref().map_or(0, |board| board.cells.len()) + record.id.as_ref().map_or(0, String::len);
        batch.push(record);
    }
    batch.first()?;
    *wanted = (2 * cells).min(most);
    Some(batch)
}
