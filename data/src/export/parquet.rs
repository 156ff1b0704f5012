//! Writing rows as a Parquet file.

use crate::{Failure, InFile};
use gridsmith_puzzles::Grid;
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, Int32Type, Int64Type};
use parquet::errors::Result as ParquetResult;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use serde_json::json;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

/// By split.
pub(crate) const FILES: [&str; 3] = ["train.parquet", "validation.parquet", "test.parquet"];

/// A role, and what it says.
pub(super) type Message = (&'static str, String);

/// How a column's value is taken from a row. One that is optional may be null.
pub(super) enum Column<Row> {
    Text(fn(&Row) -> Option<String>),
    Number(fn(&Row) -> Option<u32>),
    Grid(fn(&Row) -> Option<&Grid>),
    Messages(fn(&Row) -> &[Message]),
    /// The bytes of a PNG file.
    Image(fn(&Row) -> &[u8]),
}

type Group<'a> = SerializedRowGroupWriter<'a, Vec<u8>>;

/// Writes the next leaf of the schema. Each place has a level of definition and, in a list, one of repetition.
fn write_leaf<T: DataType>(
    group: &mut Group,
    values: &[T::T],
    defined: &[i16],
    repeated: Option<&[i16]>,
) -> ParquetResult<()> {
    let mut leaf = group.next_column()?.expect("the schema has this column");
    leaf.typed::<T>().write_batch(values, Some(defined), repeated)?;
    leaf.close()
}

impl<Row> Column<Row> {
    fn schema(&self, name: &str) -> String {
        let list = |head: &str, element: &str| format!("{head} (LIST) {{ repeated group list {{ {element} }} }}");
        let text = |name: &str| format!("optional binary {name} (STRING);");
        let group = format!("optional group {name}");
        match self {
            Column::Text(_) => text(name),
            Column::Number(_) => format!("optional int64 {name};"),
            Column::Grid(_) => {
                list(&group, &list("optional group element", "optional int32 element (INTEGER(8,false));"))
            }
            Column::Messages(_) => {
                list(&group, &format!("optional group element {{ {} {} }}", text("role"), text("content")))
            }
            Column::Image(_) => format!("{group} {{ optional binary bytes; {} }}", text("path")),
        }
    }

    fn write(&self, rows: &[Row], group: &mut Group) -> ParquetResult<()> {
        /// These lie within so many optional or repeated levels.
        const CELL_DEFINED: i16 = 5;
        const MESSAGE_DEFINED: i16 = 4;
        const IMAGE_DEFINED: i16 = 2;
        match *self {
            Column::Text(get) => {
                let texts: Vec<Option<String>> = rows.iter().map(get).collect();
                let defined: Vec<i16> = texts.iter().map(|text| text.is_some().into()).collect();
                let values: Vec<ByteArray> = texts.into_iter().flatten().map(|text| text.into_bytes().into()).collect();
                write_leaf::<ByteArrayType>(group, &values, &defined, None)
            }
            Column::Number(get) => {
                let defined: Vec<i16> = rows.iter().map(|row| get(row).is_some().into()).collect();
                let values: Vec<i64> = rows.iter().filter_map(get).map(i64::from).collect();
                write_leaf::<Int64Type>(group, &values, &defined, None)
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
                write_leaf::<Int32Type>(group, &values, &defined, Some(&repeated))
            }
            Column::Messages(get) => {
                let places = rows.iter().flat_map(|row| 0..get(row).len());
                let repeated: Vec<i16> = places.map(|place| (place > 0).into()).collect();
                let bytes = |(role, content): &Message| (ByteArray::from(*role), ByteArray::from(&**content));
                let (roles, contents): (Vec<_>, Vec<_>) = rows.iter().flat_map(get).map(bytes).unzip();
                let defined = vec![MESSAGE_DEFINED; repeated.len()];
                write_leaf::<ByteArrayType>(group, &roles, &defined, Some(&repeated))?;
                write_leaf::<ByteArrayType>(group, &contents, &defined, Some(&repeated))
            }
            Column::Image(get) => {
                let files: Vec<ByteArray> = rows.iter().map(|row| get(row).to_vec().into()).collect();
                write_leaf::<ByteArrayType>(group, &files, &vec![IMAGE_DEFINED; rows.len()], None)?;
                // It has no path.
                write_leaf::<ByteArrayType>(group, &[], &vec![IMAGE_DEFINED - 1; rows.len()], None)
            }
        }
    }
}

/// Writes each batch of rows as a row group.
pub(super) fn write<Row>(
    columns: &[(&str, Column<Row>)],
    batches: impl Iterator<Item = Result<Vec<Row>, Failure>>,
    out: &mut dyn Write,
    path: &Path,
) -> Result<(), Failure> {
    let fields: String = columns.iter().map(|(name, column)| column.schema(name)).collect();
    let schema = parse_message_type(&format!("message boards {{ {fields} }}")).in_file(path)?;
    // With this, `datasets` gives a picture in place of its bytes.
    let image = columns.iter().find(|(_, column)| matches!(column, Column::Image(_)));
    let features = image.map(|&(name, _)| json!({"info": {"features": {name: {"_type": "Image"}}}}).to_string());
    let metadata = features.map(|features| vec![KeyValue::new("huggingface".into(), features)]);
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).set_key_value_metadata(metadata);
    // The writer wants a sink that can go to another thread, so its bytes are passed on after each row group.
    let mut writer =
        SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::new(properties.build())).in_file(path)?;
    for rows in batches {
        let (rows, mut group) = (rows?, writer.next_row_group().in_file(path)?);
        columns.iter().try_for_each(|(_, column)| column.write(&rows, &mut group)).in_file(path)?;
        group.close().in_file(path)?;
        out.write_all(&std::mem::take(writer.inner_mut())).in_file(path)?;
    }
    out.write_all(&writer.into_inner().in_file(path)?).in_file(path)
}
