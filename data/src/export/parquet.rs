//! A folder for Hugging Face's `datasets`: a Parquet file for each split, and a dataset card.

use super::{Export, JsonRow, json_row};
use crate::files::{self, Existing, Lock};
use crate::{Example, Failure, InFile, Source, Split, readme};
use gridsmith_puzzles::Grid;
use gridsmith_puzzles::search::EXACT;
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, Int32Type, Int64Type};
use parquet::errors::Result as ParquetResult;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

/// A row group is built in memory.
const CELLS_A_GROUP: usize = 1 << 20;
/// By split.
const NAMES: [&str; 3] = ["train", "validation", "test"];
pub(crate) const FILES: [&str; 3] = ["train.parquet", "validation.parquet", "test.parquet"];
const CARD: &str = "README.md";

/// How a column's value is taken from a row. Each may be null.
#[derive(Clone, Copy)]
enum Column {
    Text(fn(&JsonRow) -> Option<String>),
    Number(fn(&JsonRow) -> Option<u32>),
    Grid(for<'a> fn(&JsonRow<'a>) -> Option<&'a Grid>),
}

impl Column {
    fn schema(self, name: &str) -> String {
        let list = |head: &str, element: &str| format!("{head} (LIST) {{ repeated group list {{ {element} }} }}");
        match self {
            Column::Text(_) => format!("optional binary {name} (STRING);"),
            Column::Number(_) => format!("optional int64 {name};"),
            Column::Grid(_) => {
                let row = list("optional group element", "optional int32 element (INTEGER(8,false));");
                list(&format!("optional group {name}"), &row)
            }
        }
    }

    fn write(self, rows: &[JsonRow], out: &mut SerializedColumnWriter) -> ParquetResult<usize> {
        /// A cell lies within this many optional or repeated levels.
        const CELL_DEFINED: i16 = 5;
        match self {
            Column::Text(get) => {
                let defined: Vec<i16> = rows.iter().map(|row| get(row).is_some().into()).collect();
                let values: Vec<ByteArray> = rows.iter().filter_map(get).map(|text| text.into_bytes().into()).collect();
                out.typed::<ByteArrayType>().write_batch(&values, Some(&defined), None)
            }
            Column::Number(get) => {
                let defined: Vec<i16> = rows.iter().map(|row| get(row).is_some().into()).collect();
                let values: Vec<i64> = rows.iter().filter_map(get).map(i64::from).collect();
                out.typed::<Int64Type>().write_batch(&values, Some(&defined), None)
            }
            Column::Grid(get) => {
                let (mut values, mut defined, mut repeated) = (Vec::new(), Vec::new(), Vec::new());
                for grid in rows.iter().map(get) {
                    let Some(grid) = grid else {
                        defined.push(0);
                        repeated.push(0);
                        continue;
                    };
                    values.extend(grid.cells.iter().copied().map(i32::from));
                    defined.extend(grid.cells.iter().map(|_| CELL_DEFINED));
                    // A cell begins a grid (0), begins a row (1), or goes on with one (2).
                    repeated.extend(grid.size.places().map(|(row, col)| if col > 0 { 2 } else { i16::from(row > 0) }));
                }
                out.typed::<Int32Type>().write_batch(&values, Some(&defined), Some(&repeated))
            }
        }
    }
}

impl Export<'_> {
    pub(super) fn write_parquet(&self, folder: &Path) -> Result<(), Failure> {
        let _lock = Lock::folder(folder, &FILES)?;
        let splits: Vec<Split> = self.splits().filter(|&split| self.dataset.count(Some(split)) > 0).collect();
        let card = self.card(&splits);
        if std::fs::read_to_string(folder.join(CARD)).is_ok_and(|earlier| earlier != card) {
            return Err(Failure::new(folder, "it holds another export: choose a new or empty folder"));
        }
        for split in splits {
            let path = folder.join(FILES[split as usize]);
            files::write_and_return(&path, Existing::Refuse, |out| self.write_split(split, out, &path))?;
        }
        Ok(files::write(&folder.join(CARD), Existing::Refuse, card.as_bytes())?)
    }

    /// Those of the JSON Lines export.
    fn columns(&self) -> Vec<(&'static str, Column)> {
        let settings = &self.dataset.contents.settings;
        let mut columns = vec![
            ("id", Column::Text(|row| Some(row.id.into()))),
            ("board", Column::Grid(|row| Some(row.board))),
            ("solution", Column::Grid(|row| row.solution)),
            ("split", Column::Text(|row| Some(row.split.to_string()))),
            ("grade", Column::Text(|row| row.grade.map(|grade| grade.to_string()))),
            ("effort", Column::Number(|row| row.effort)),
        ];
        if settings.labeler != EXACT {
            columns.push(("attempt", Column::Grid(|row| row.attempt)));
        }
        if settings.imported.is_some() {
            columns.push(("rating", Column::Text(|row| row.rating.map(String::from))));
        }
        columns
    }

    fn write_split(&self, split: Split, out: &mut dyn Write, path: &Path) -> Result<(), Failure> {
        let columns = self.columns();
        let fields: String = columns.iter().map(|(name, column)| column.schema(name)).collect();
        let schema = parse_message_type(&format!("message boards {{ {fields} }}")).in_file(path)?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        // The writer wants a sink that can go to another thread, so its bytes are passed on after each row group.
        let mut writer = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties)).in_file(path)?;

        let largest = self.dataset.sizes().into_iter().map(|size| size.cells()).max().unwrap_or(1);
        let mut fault = Ok(());
        let mut examples = self.rows(split, &mut fault);
        while let group @ [_, ..] = &examples.by_ref().take(CELLS_A_GROUP / largest).collect::<Vec<_>>()[..] {
            write_group(&mut writer, &columns, split, group).in_file(path)?;
            out.write_all(&std::mem::take(writer.inner_mut())).in_file(path)?;
        }
        drop(examples);
        fault?;
        out.write_all(&writer.into_inner().in_file(path)?).in_file(path)
    }

    fn card(&self, splits: &[Split]) -> String {
        let (contents, puzzle) = (&self.dataset.contents, self.dataset.puzzle);
        let (name, title, generator) = (puzzle.facts().name, puzzle.facts().title, contents.generator);
        let (mut data_files, mut counts) = (String::new(), Vec::new());
        for &split in splits {
            let (name, file) = (NAMES[split as usize], FILES[split as usize]);
            data_files += &format!("  - split: {name}\n    path: {file}\n");
            counts.push(format!("{} in `{name}`", self.dataset.count(Some(split)) * self.copies(split)));
        }
        let (counts, codes, make) = (counts.join(", "), readme::cell_codes(puzzle), readme::command(contents));
        let mut flags = self.options.only.map_or(String::new(), |split| format!(" --only {split}"));
        if self.options.augment > 0 {
            flags += &format!(" --augment {} --seed {}", self.options.augment, self.options.seed);
        }
        format!(
            r#"---
pretty_name: {title} puzzles
tags:
- gridsmith
- {name}
configs:
- config_name: default
  data_files:
{data_files}---

# {title} puzzles

The rows: {counts}. No puzzle is in two splits, even in disguise.

| Column | Content |
|---|---|
| `id` | The board's name. One that ends in `~N` is a disguise of the board before it |
| `board`, `solution` | Lists of rows of cell codes. `solution` is null where none is known |
| `split` | `train`, `val` or `test` |
| `grade` | `easy`, `medium`, `hard` or `expert`. Null unless the board has exactly one solution |
| `effort` | A finer measure of the deduction that the board needs |

{codes}

Make it again, with a gridsmith whose generator is version {generator}:

    {make}
    gridsmith export DIR --format parquet{flags} --out FOLDER
"#
        )
    }
}

fn write_group(
    writer: &mut SerializedFileWriter<Vec<u8>>,
    columns: &[(&str, Column)],
    split: Split,
    examples: &[(Source, Example)],
) -> ParquetResult<()> {
    let rows: Vec<JsonRow> = examples.iter().map(|(source, example)| json_row(split, source, example)).collect();
    let mut group = writer.next_row_group()?;
    for (_, column) in columns {
        let mut out = group.next_column()?.expect("the schema has these columns");
        column.write(&rows, &mut out)?;
        out.close()?;
    }
    group.close().map(drop)
}
