use crate::console::{self, note, say_beside, table};
use crate::exit::Exit;
use crate::flags::{AnyPuzzle, puzzle_parser};
use anyhow::{Result, ensure};
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{InFile, Input, InputFile, Split};
use gridsmith_eval::answers::{self, Boards, Event, Scored};
use gridsmith_eval::report::scores;
use gridsmith_puzzles::text::ReadOptions;
use serde_json::json;
use std::io::Write;
use std::path::{Path, PathBuf};

/// Score answers that were made elsewhere, as `eval` would
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gridsmith score sudoku runs/data --only test --answers predictions.npy --coding zero-based\n  \
    gridsmith score hitori boards.jsonl --answers llm.jsonl --rows rows.jsonl"
)]
pub struct Score {
    #[arg(value_parser = puzzle_parser())]
    puzzle: AnyPuzzle,
    /// A dataset, or a file of boards
    #[arg(value_name = "DIR|FILE")]
    boards: PathBuf,
    /// .npy, JSON, CSV, text or -: in board order, or each with its board's id. A missing answer is a failure
    #[arg(long, value_name = "FILE")]
    answers: PathBuf,
    #[command(flatten)]
    answer_format: answers::AnswerFormat,
    /// The split of the dataset that was answered [default: all, in the order train, val, test]
    #[arg(long, value_enum)]
    only: Option<Split>,
    /// Also write a line of JSON for each answer to this new file, or to -
    #[arg(long, value_name = "FILE")]
    rows: Option<PathBuf>,
    #[command(flatten)]
    read: ReadOptions,
    #[arg(long)]
    json: bool,
}

impl Score {
    pub fn run(self) -> Result<Exit> {
        let [of_boards, options] = self.answer_format.read_options(&self.read);
        let is_piped = self.answers == Path::new("-");
        ensure!(
            !is_piped || self.boards != Path::new("-"),
            "the boards and the answers cannot both come from standard input"
        );
        let boards = Boards::open(self.puzzle, InputFile::from_argument(&self.boards, &of_boards)?, self.only)?;
        let answers = InputFile::new(if is_piped { Input::Stdin } else { Input::Path(self.answers.clone()) }, &options);

        let scored = match &self.rows {
            Some(path) => {
                files::write_with(path, Existing::Refuse, |out| self.score(&boards, answers, Some((out, path))))?
            }
            None => self.score(&boards, answers, None)?,
        };
        note(format!("Scored {}", scored.method()));
        let text = match self.json {
            true => serde_json::to_string_pretty(&scored)?,
            false => {
                let tables = [scores::of_answers(&scored)].into_iter().chain(scores::breakdowns(&scored.score));
                let tables = tables.chain(scores::mistakes(&scored.score));
                tables.map(|rows| table(&rows)).collect::<Vec<_>>().join("\n\n")
            }
        };
        say_beside(self.rows.as_deref(), &text)?;
        Ok(Exit::after(scored.invalid_records))
    }

    fn score(
        &self,
        boards: &Boards,
        answers: InputFile,
        mut rows: Option<(&mut dyn Write, &Path)>,
    ) -> gridsmith_data::Result<Scored> {
        let bar = console::bar("Scoring", Some(1));
        answers::score(boards, answers, &mut |event| {
            match (event, &mut rows) {
                (Event::Warning(warning), _) => note(format!("warning: {warning}")),
                (Event::Read(records), _) => bar.set_message(format!("({records} records read)")),
                (Event::Judged(done, all), _) => {
                    bar.set_length(all);
                    bar.set_position(done);
                }
                (Event::Judgement(row), Some((out, path))) => writeln!(out, "{}", json!(row)).in_file(path)?,
                _ => {}
            }
            Ok(())
        })
    }
}
