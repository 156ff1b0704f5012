//! Where boards and answers come from: a file, standard input, a dataset, or the command line itself.

use crate::dataset::npy;
use crate::read::{hub_folder, parquet_rows};
use crate::{Dataset, Error, InFile, Origin, Result, Split};
use flate2::read::MultiGzDecoder;
use gridsmith_puzzles::text::{self, Format, ReadOptions, Record, Row, Rows, printable};
use gridsmith_puzzles::{BoardKind, Puzzle, Size};
use std::collections::HashSet;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Of a file's name, as in `.parquet`.
const LONGEST_ENDING: usize = 7;
const GZIP: &[u8] = b"\x1f\x8b";
/// How the files begin that people may bring and that are not read, and what to do about each.
const UNREAD: [(&[u8], &str); 5] = [
    (b"PK\x03\x04", "this is a zip archive, as .npz and .xlsx files are: unzip it, or save it as .npy or CSV"),
    (b"BZh9", "this is compressed with bzip2: unpack it, or use gzip"),
    (b"\xfd7zXZ", "this is compressed with xz: unpack it, or use gzip"),
    (b"\x28\xb5\x2f\xfd", "this is compressed with zstd: unpack it, or use gzip"),
    (b"\x80\x04\x95", "this is a Python pickle: save it as .npy or JSON Lines"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// A text, `.npy` or Parquet file, or the folder of a dataset or of its Parquet export.
    Path(PathBuf),
    Stdin,
    Text(Vec<u8>),
}

pub(crate) type Records = Box<dyn Iterator<Item = Record>>;
type Answers = Box<dyn Iterator<Item = Row>>;

impl Input {
    /// An argument is a file if there is one of that name, `-`, or else a puzzle, unless it looks like a file's name.
    pub fn from_argument(argument: &str) -> Result<Input> {
        let path = Path::new(argument);
        if argument == "-" {
            return Ok(Input::Stdin);
        }
        if path.exists() {
            return Ok(Input::Path(path.into()));
        }
        let has_word = argument
            .split(|c: char| !c.is_alphabetic() || c == 'x')
            .any(|word| word.len() >= 3 && word != word.to_uppercase());
        match has_word && !argument.contains([':', '?', '#', '{', '\n']) || argument.is_empty() {
            true => Err(Error::new(path, "there is no such file")),
            false => Ok(Input::Text(argument.into())),
        }
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        match self {
            Input::Path(path) => printable(&path.to_string_lossy()),
            Input::Stdin => "standard input".into(),
            Input::Text(_) => "the input".into(),
        }
    }
}

/// An input, and how to read it.
pub struct InputFile {
    input: Input,
    options: ReadOptions,
    /// What a pipe held.
    copy: Option<NamedTempFile>,
    /// The files that are read of an export, if not all.
    chosen: Option<Vec<PathBuf>>,
}

enum Opened {
    Text(Box<dyn Read>),
    Array(npy::Numbers),
    Parquet(Box<dyn Iterator<Item = Row>>),
}

impl InputFile {
    pub fn new(input: Input, options: &ReadOptions) -> InputFile {
        InputFile { input, options: options.clone(), copy: None, chosen: None }
    }

    /// See [`Input::from_argument`].
    pub fn from_argument(argument: impl AsRef<Path>, options: &ReadOptions) -> Result<InputFile> {
        let path = argument.as_ref();
        let input = path.to_str().map_or_else(|| Ok(Input::Path(path.into())), Input::from_argument)?;
        Ok(InputFile::new(input, options))
    }

    /// The same input, whose boards are to be of this kind.
    pub(crate) fn of_kind(mut self, kind: BoardKind) -> InputFile {
        self.options.need_not_be_unique = kind != BoardKind::Unique;
        self
    }

    pub fn name(&self) -> String {
        self.input.name()
    }

    pub fn options(&self) -> &ReadOptions {
        &self.options
    }

    /// The path of the file or the folder that it is. A pipe has none.
    pub fn path(&self) -> Option<&Path> {
        match &self.input {
            Input::Path(path) if path.is_file() || path.is_dir() => Some(path),
            _ => None,
        }
    }

    /// The folder, if it is a dataset's.
    pub fn folder(&self) -> Option<&Path> {
        self.path().filter(|path| {
            path.is_dir() && self.exported_files().is_empty() && hub_folder::check_whole(path, None).is_ok()
        })
    }

    /// What made its boards, if it is a dataset.
    pub fn origin(&self) -> Result<Option<Origin>> {
        self.folder().map(|folder| Ok(Dataset::open(folder)?.contents.origin())).transpose()
    }

    fn exported_files(&self) -> Vec<PathBuf> {
        self.path().map_or(Vec::new(), |folder| hub_folder::files(folder, None, None))
    }

    /// If this is the folder of a Parquet export of several datasets, their puzzles.
    pub fn exported_puzzles(&self) -> Vec<&'static dyn Puzzle> {
        let configurations = self.path().into_iter().flat_map(hub_folder::configurations);
        let mut puzzles: Vec<&dyn Puzzle> = configurations.map(|(puzzle, _)| puzzle).collect();
        puzzles.dedup_by_key(|puzzle| puzzle.facts().name);
        puzzles
    }

    /// One puzzle's rows, of one split or of all, if this is the folder of a Parquet export that has any.
    pub fn exported(&self, puzzle: &dyn Puzzle, only: Option<Split>) -> Result<Option<InputFile>> {
        let Some(folder) = self.path() else { return Ok(None) };
        hub_folder::check_whole(folder, only)?;
        let files = hub_folder::files(folder, Some(puzzle), only);
        let whole = InputFile::new(self.input.clone(), &self.options);
        Ok((!files.is_empty()).then_some(InputFile { chosen: Some(files), ..whole }))
    }

    /// The file at `path`, or those of the export there.
    fn files(&self, path: &Path) -> Result<Vec<File>> {
        let paths = match &self.chosen {
            Some(chosen) => chosen.clone(),
            None if path.is_dir() => hub_folder::check_whole(path, None).map(|()| self.exported_files())?,
            None => vec![path.into()],
        };
        paths.iter().map(|path| File::open(path).in_file(path)).collect()
    }

    /// The same input, fit to be read more than once: a pipe is copied into a temporary file.
    pub fn rereadable(mut self) -> Result<InputFile> {
        if self.path().is_none() && !matches!(self.input, Input::Text(_)) && self.copy.is_none() {
            self.copy = Some(spooled(self.bytes()?, Path::new(&self.name()))?);
        }
        Ok(self)
    }

    pub(crate) fn bytes(&self) -> Result<Box<dyn Read>> {
        Ok(match (&self.copy, &self.input) {
            (Some(copy), _) => Box::new(copy.reopen().in_file(copy.path())?),
            (None, Input::Path(path)) => {
                let nothing: Box<dyn Read> = Box::new(io::empty());
                self.files(path)?.into_iter().fold(nothing, |earlier, file| Box::new(earlier.chain(file)))
            }
            (None, Input::Stdin) => Box::new(io::stdin()),
            (None, Input::Text(text)) => Box::new(Cursor::new(text.clone())),
        })
    }

    fn open(&self) -> Result<Opened> {
        let name = PathBuf::from(self.name());
        let (mut start, mut bytes) = peek(self.bytes()?).in_file(&name)?;
        let plain_file = self.path().filter(|_| !start.starts_with(GZIP));
        if start.starts_with(GZIP) {
            (start, bytes) = peek(Box::new(MultiGzDecoder::new(bytes))).in_file(&name)?;
        } else if let Some(path) = self.path().filter(|_| start == npy::MAGIC) {
            // A plain file shows at once whether it is cut short.
            npy::Array::open(path)?;
        }
        if let Some((_, cause)) = UNREAD.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(Error::new(&name, *cause));
        }
        if start.starts_with(parquet_rows::MAGIC) {
            // Parquet is read from its end, which a stream does not allow.
            let files = match plain_file {
                Some(path) => self.files(path)?,
                None => vec![spooled(bytes, &name)?.into_file()],
            };
            return Ok(Opened::Parquet(Box::new(parquet_rows::read(files, &name)?)));
        }
        Ok(if start == npy::MAGIC {
            Opened::Array(npy::Numbers::read(bytes).in_file(&name)?)
        } else {
            Opened::Text(bytes)
        })
    }

    /// Streams its boards. In an array or a dataset, a record's line is its number, counted from 1.
    pub fn boards(&self, puzzle: &'static dyn Puzzle) -> Result<Records> {
        self.boards_unless_in_doubt(puzzle)?.in_file(Path::new(&self.name()))
    }

    /// The same. The outer error is a failure to read the input at all.
    pub(crate) fn boards_unless_in_doubt(&self, puzzle: &'static dyn Puzzle) -> Result<Result<Records, String>> {
        if let Some(folder) = self.folder() {
            return dataset_records(puzzle, folder).map(Ok);
        }
        if self.chosen.is_none() && !self.exported_puzzles().is_empty() {
            let cause = format!("this export has no {} boards", puzzle.facts().title);
            return self
                .exported(puzzle, None)?
                .ok_or(cause)
                .in_file(Path::new(&self.name()))?
                .boards_unless_in_doubt(puzzle);
        }
        let name = PathBuf::from(self.name());
        let rows: Answers = match self.open()? {
            Opened::Text(bytes) => Box::new(Rows::of_boards(puzzle, bytes, &self.options)),
            Opened::Parquet(rows) => rows,
            Opened::Array(mut numbers) => {
                let is_flat = match self.options.format {
                    Format::Line => true,
                    Format::Grid => false,
                    _ => text::are_flattened(puzzle, &numbers.first_rows(), &self.options),
                };
                Box::new(numbers.into_rows(is_flat).in_file(&name)?)
            }
        };
        match text::records(puzzle, rows, self.options.clone()) {
            Ok(records) => self.unless_a_missing_file(self.each_once(records)).map(Ok),
            Err(doubt) => Ok(Err(doubt)),
        }
    }

    /// A short name such as `1.txt` has the look of a board. If it is none, it was meant as a file's.
    fn unless_a_missing_file(&self, records: Records) -> Result<Records> {
        let Input::Text(text) = &self.input else { return Ok(records) };
        let (text, mut records) = (String::from_utf8_lossy(text), records.peekable());
        let path = Path::new(&*text);
        let ending = path.extension().unwrap_or_default().to_string_lossy();
        let is_ending = ending.len() <= LONGEST_ENDING && ending.starts_with(char::is_alphabetic);
        match records.peek() {
            Some(Record { board: Err(cause), .. }) if is_ending && !text.contains([':', '\n']) => {
                Err(Error::new(path, format!("there is no such file, and it is no board either: {cause}")))
            }
            _ => Ok(Box::new(records)),
        }
    }

    /// The configurations of an earlier release's export may share boards, which must not count twice.
    fn each_once(&self, records: impl Iterator<Item = Record> + 'static) -> Records {
        let folders = self.chosen.iter().flatten().map(|file| file.parent());
        if folders.collect::<HashSet<_>>().len() < 2 {
            return Box::new(records);
        }
        let (hasher, mut seen) = (RandomState::new(), HashSet::new());
        Box::new(records.filter(move |record| seen.insert(hasher.hash_one((&record.id, &record.board)))))
    }

    /// Streams its answers to boards of these sizes. Where there is known to be one board, a text file may be one whole
    /// reply.
    pub fn answers(&self, puzzle: &'static dyn Puzzle, sizes: &[Size], boards: Option<usize>) -> Result<Answers> {
        let name = PathBuf::from(self.name());
        if self.folder().is_some() {
            return Err(Error::new(&name, "this is a folder, where a file of answers is wanted"));
        }
        Ok(match self.open()? {
            Opened::Text(bytes) => {
                let rows = Rows::of_answers(puzzle, bytes, &self.options, sizes);
                Box::new(if boards == Some(1) { rows.for_one_board() } else { rows })
            }
            Opened::Parquet(rows) => rows,
            Opened::Array(numbers) => {
                let is_one_grid = sizes.iter().any(|size| numbers.shape() == [size.rows, size.cols]);
                Box::new(numbers.into_rows(!is_one_grid).in_file(&name)?)
            }
        })
    }
}

fn spooled(mut stream: Box<dyn Read>, name: &Path) -> Result<NamedTempFile> {
    let mut copy = NamedTempFile::new().in_file(&std::env::temp_dir())?;
    io::copy(&mut stream, &mut copy).in_file(name)?;
    Ok(copy)
}

/// The first few bytes of a stream, and the whole stream.
fn peek(mut stream: Box<dyn Read>) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let mut start = Vec::new();
    stream.by_ref().take(npy::MAGIC.len() as u64).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

fn dataset_records(puzzle: &'static dyn Puzzle, folder: &Path) -> Result<Records> {
    let dataset = Dataset::open(folder)?;
    dataset.expect_puzzle(puzzle)?;
    dataset.check(None)?;
    let rows = (0..dataset.contents.shards.len()).flat_map(move |number| -> Records {
        match dataset.named_examples(number) {
            Ok(rows) => Box::new(rows.map(|(source, example)| Record {
                id: Some(source.id),
                rating: source.rating,
                ..Record::new(0, Ok(example.board))
            })),
            Err(error) => Box::new([Record::new(0, Err(error.in_full()))].into_iter()),
        }
    });
    Ok(Box::new(rows.zip(1..).map(|(record, line)| Record { line, ..record })))
}
