//! The rows of a configuration, as Parquet.

use super::configuration::{Configuration, File};
use super::options::{Extra, HubOptions};
use crate::{Dataset, Error, Example, InFile, Result, Source, Split};
use arrow_schema::{DataType, Field, FieldRef, Schema};
use gridsmith_puzzles::explain::Detail;
use gridsmith_puzzles::search::EXACT;
use gridsmith_puzzles::text::{write_answer, write_picture_prompt, write_prompt};
use gridsmith_puzzles::{Grade, Grid, Puzzle};
use parquet::arrow::arrow_writer::{ArrowWriter, ArrowWriterOptions};
use parquet::basic::Compression;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};
use std::io::Write;
use std::path::Path;

/// A row group is built in memory. Text and pictures take about a hundred times the room of a cell's code.
const CELLS_A_GROUP: usize = 1 << 20;
const CELLS_A_GROUP_WITH_EXTRAS: usize = 1 << 14;
/// With this, `datasets` gives a picture in place of its bytes.
const IMAGE_FEATURE: &str = r#"{"info":{"features":{"image":{"_type":"Image"}}}}"#;

/// Draws a board as PNG.
pub type Painter<'a> = &'a (dyn Fn(&dyn Puzzle, &Grid) -> Result<Vec<u8>, String> + Sync);

/// Every column that there may be. Only those of [`columns`] are written.
#[derive(Serialize)]
struct HubRow {
    id: String,
    board: Grid,
    solution: Option<Grid>,
    split: String,
    grade: Option<&'static str>,
    effort: Option<u32>,
    attempt: Option<Grid>,
    rating: Option<String>,
    puzzle: &'static str,
    prompt: Vec<Value>,
    answer: Option<String>,
    steps: Option<String>,
    reasoning: Option<String>,
    image: Option<Image>,
    messages: Option<Vec<Value>>,
}

#[derive(Serialize)]
struct Image {
    bytes: Vec<u8>,
}

/// Those of the JSON Lines export, and the extras. All the datasets have the same, so that they can be loaded as one.
fn columns(datasets: &[Dataset], extras: &HubOptions) -> Vec<FieldRef> {
    let field = |name: &str, kind| Field::new(name, kind, true);
    let list = |element| DataType::List(field("element", element).into());
    let record = |fields: Vec<Field>| DataType::Struct(fields.into());
    let text = |name| field(name, DataType::Utf8);
    let grid = |name| field(name, list(list(DataType::UInt8)));

    let effort = field("effort", DataType::Int64);
    let mut columns = vec![text("id"), grid("board"), grid("solution"), text("split"), text("grade"), effort];
    if datasets.iter().any(|dataset| dataset.contents.settings.labeler != EXACT) {
        columns.push(grid("attempt"));
    }
    if datasets.iter().any(|dataset| dataset.contents.settings.imported.is_some()) {
        columns.push(text("rating"));
    }
    if datasets.len() > 1 || !extras.with.is_empty() {
        columns.push(text("puzzle"));
    }
    let blocks = list(record(vec![text("type"), text("text")]));
    let content = if has_blocks(extras) { field("content", blocks) } else { text("content") };
    let chat = list(record(vec![text("role"), content]));
    if extras.has(Extra::Prompts) {
        columns.extend([field("prompt", chat.clone()), text("answer")]);
    }
    if extras.has(Extra::Messages) {
        columns.push(field("messages", chat));
    }
    if extras.has(Extra::Traces) {
        columns.extend([text("steps"), text("reasoning")]);
    }
    if extras.has(Extra::Images) {
        columns.push(field("image", record(vec![field("bytes", DataType::Binary), text("path")])));
    }
    columns.into_iter().map(FieldRef::new).collect()
}

/// Whether a message's content is a list of blocks, one of which says where the picture goes. Left to itself, a trainer
/// puts it into the first turn, which is an example's.
fn has_blocks(extras: &HubOptions) -> bool {
    extras.has(Extra::Images) && extras.examples > 0
}

/// What a model should answer to a solved board.
fn write_reply(puzzle: &dyn Puzzle, example: &Example, reasoning: Option<&str>) -> String {
    let answer = format!("<answer>\n{}\n</answer>", write_answer(puzzle, &example.board, &example.label));
    match reasoning {
        Some(reasoning) => format!("{reasoning}\n{answer}"),
        None => answer,
    }
}

pub(super) struct RowWriter<'a> {
    configuration: &'a Configuration<'a>,
    extras: &'a HubOptions,
    paint: Painter<'a>,
    columns: Vec<FieldRef>,
    /// One more than a prompt has, since a board is never its own example. Each has its fingerprint.
    examples: Vec<(u64, [Value; 2])>,
}

impl<'a> RowWriter<'a> {
    pub fn new(
        datasets: &[Dataset],
        configuration: &'a Configuration,
        extras: &'a HubOptions,
        paint: Painter<'a>,
    ) -> Result<Self> {
        let columns = columns(datasets, extras);
        let mut writer = RowWriter { configuration, extras, paint, columns, examples: Vec::new() };
        if extras.examples > 0 {
            writer.examples = writer.find_examples()?;
        }
        Ok(writer)
    }

    fn message(&self, role: &str, text: String, has_picture: bool) -> Value {
        let content = match (has_blocks(self.extras), has_picture) {
            (true, true) => json!([{"type": "image"}, {"type": "text", "text": text}]),
            (true, false) => json!([{"type": "text", "text": text}]),
            (false, _) => text.into(),
        };
        json!({"role": role, "content": content})
    }

    /// The first training boards that have one solution, as a question and its answer.
    fn find_examples(&self) -> Result<Vec<(u64, [Value; 2])>, Error> {
        let (dataset, wanted) = (self.configuration.export.dataset, usize::from(self.extras.examples));
        let puzzle = dataset.puzzle;
        let exchange = |example: Example| {
            let mut reasoning = None;
            if self.extras.worked {
                reasoning = Some(example.proof(puzzle, Detail::Words).ok()?.story(puzzle).text);
            }
            let reply = write_reply(puzzle, &example, reasoning.as_deref());
            let question = self.message("user", write_prompt(puzzle, &example.board), false);
            Some((example.fingerprint, [question, self.message("assistant", reply, false)]))
        };
        let mut examples = Vec::new();
        for shard in dataset.shards(Some(Split::Train)) {
            let shard = shard?;
            let solved =
                shard.examples().filter(|example| example.flags.is_unique() && example.flags.label_is_solution());
            examples.extend(solved.filter_map(exchange).take(wanted + 1 - examples.len()));
            if examples.len() > wanted {
                return Ok(examples);
            }
        }
        let cause = format!(
            "--examples {wanted} needs more than {wanted} solved training boards, and it has {}",
            examples.len()
        );
        Err(Error::new(&dataset.folder, cause))
    }

    /// `count` hears of the rows of each group.
    pub fn write(&self, file: &File, count: &mut dyn FnMut(usize), out: &mut dyn Write, path: &Path) -> Result<()> {
        let (configuration, export) = (self.configuration, &self.configuration.export);
        let largest = export.dataset.sizes().into_iter().map(|size| size.cells()).max().unwrap_or(1);
        let cells = if self.extras.with.is_empty() { CELLS_A_GROUP } else { CELLS_A_GROUP_WITH_EXTRAS };
        let mut writer = self.parquet_writer().in_file(path)?;
        let mut fault = Ok(());
        let boards = export.boards(file.split, &mut fault);
        let mut boards = boards.filter(|(_, example)| configuration.is_repeat(example) == file.holds_repeats).flat_map(
            |(Source { id, rating }, example)| {
                let source = Source { id: configuration.unique_id(id, &example), rating };
                export.with_disguises(file.split, source, example)
            },
        );
        loop {
            let group: Vec<(Source, Example)> = boards.by_ref().take((cells / largest).max(1)).collect();
            if group.is_empty() {
                break;
            }
            count(group.len());
            let rows = group.into_par_iter().map(|(source, example)| self.row(file.split, source, example));
            let rows = rows.collect::<Result<Vec<HubRow>, String>>().in_file(path)?;
            writer.write(&serde_arrow::to_record_batch(&self.columns, &rows).in_file(path)?).in_file(path)?;
            writer.flush().in_file(path)?;
            out.write_all(&std::mem::take(writer.inner_mut())).in_file(path)?;
        }
        drop(boards);
        fault?;
        out.write_all(&writer.into_inner().in_file(path)?).in_file(path)
    }

    /// It wants a sink that can go to another thread, so it gets a buffer, which is passed on after each row group.
    fn parquet_writer(&self) -> parquet::errors::Result<ArrowWriter<Vec<u8>>> {
        let features = vec![KeyValue::new("huggingface".into(), IMAGE_FEATURE.to_string())];
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_key_value_metadata(self.extras.has(Extra::Images).then_some(features));
        let options = ArrowWriterOptions::new().with_properties(properties.build()).with_skip_arrow_metadata(true);
        ArrowWriter::try_new_with_options(Vec::new(), Schema::new(self.columns.clone()).into(), options)
    }

    fn row(&self, split: Split, Source { id, rating }: Source, example: Example) -> Result<HubRow, String> {
        let (puzzle, extras, board) = (self.configuration.export.dataset.puzzle, self.extras, &example.board);
        let is_solved = example.flags.label_is_solution();
        let mut prompt = Vec::new();
        if extras.has_questions() {
            let others = self.examples.iter().filter(|(fingerprint, _)| *fingerprint != example.fingerprint);
            prompt.extend(others.take(extras.examples.into()).flat_map(|(_, exchange)| exchange.clone()));
            let write = if extras.board_in_image { write_picture_prompt } else { write_prompt };
            prompt.push(self.message("user", write(puzzle, board), true));
        }
        let answer = (is_solved && extras.has(Extra::Prompts)).then(|| write_answer(puzzle, board, &example.label));
        let is_explained = (extras.has(Extra::Traces) || extras.has(Extra::Messages)) && example.flags.is_unique();
        let proof = is_explained.then(|| example.proof(puzzle, Detail::Words).ok()).flatten();
        let reasoning = proof.as_ref().map(|proof| proof.story(puzzle).text);
        let steps = proof.filter(|_| extras.has(Extra::Traces)).map(|proof| proof.steps());
        let messages = (is_solved && extras.has(Extra::Messages)).then(|| {
            let reply = self.message("assistant", write_reply(puzzle, &example, reasoning.as_deref()), false);
            [&prompt[..], &[reply]].concat()
        });
        let image = extras.has(Extra::Images).then(|| (self.paint)(puzzle, board)).transpose()?;
        Ok(HubRow {
            id,
            split: split.to_string(),
            grade: example.grade().map(Grade::name),
            effort: example.difficulty.map(|difficulty| difficulty.effort),
            attempt: (!is_solved && example.has_label()).then(|| example.label.clone()),
            solution: is_solved.then_some(example.label),
            board: example.board,
            rating,
            puzzle: puzzle.facts().name,
            prompt,
            answer,
            messages,
            reasoning,
            steps: steps.as_ref().map(serde_json::to_string).transpose().map_err(|error| error.to_string())?,
            image: image.map(|bytes| Image { bytes }),
        })
    }
}
