//! The streaming reader, which tells the formats apart line by line.

use super::block::{self, Block, FENCE};
use super::table::{self, Columns};
use super::{Line, Lines, Record, excerpt, game_id, json, one_line, paper, url};
use crate::Puzzle;
use std::collections::VecDeque;
use std::io::Read;

/// The most lines of a save file, a pzprv3 file or a quoted CSV field that are kept.
const MAX_GATHERED_LINES: usize = 300;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Recognise each record by its content
    #[default]
    Auto,
    /// JSON Lines
    Jsonl,
    /// A table with a header, or a board and its solution on each line
    Csv,
    /// A board on each line
    Line,
    /// puzz.link and pzv.jp URLs
    Url,
    /// Simon Tatham's game IDs
    Tatham,
    /// A row on each line: text and token grids, .sdk, .ss, Project Euler
    #[value(aliases = ["sdk", "ss", "euler", "tokens"])]
    Grid,
    /// The same, under a line "rows columns"
    SizedGrid,
    /// The Light Up paper's board files
    Paper,
}

/// Yields a record for each board, and for each stretch of text that should be one but is not.
pub struct Reader<'a> {
    block: Block<'static>,
    lines: Lines<'a>,
    columns: Option<Columns>,
    /// Text that is a title if a board follows, and a fault if not.
    title: Option<Line>,
    ready: VecDeque<Record>,
    seen_record: bool,
}

impl<'a> Reader<'a> {
    pub fn new(puzzle: &'static dyn Puzzle, input: impl Read + 'a, format: Format) -> Self {
        let (block, lines) = (Block { puzzle, format }, Lines::new(input));
        Reader { block, lines, columns: None, title: None, ready: VecDeque::new(), seen_record: false }
    }

    fn allows(&self, formats: &[Format]) -> bool {
        self.block.format == Format::Auto || formats.contains(&self.block.format)
    }

    fn refuse_title(&mut self) {
        if let Some(line) = self.title.take() {
            let cause = format!(
                "{} is not a {} board in any known format",
                excerpt(line.trimmed()),
                self.block.puzzle.facts().title
            );
            self.ready.push_back(Record::new(line.number, Err(cause)));
        }
    }

    /// Adds a board of a list, in which only the top of the file may hold a title.
    fn push_listed(&mut self, mut record: Record) {
        match self.title.take_if(|_| !self.seen_record) {
            Some(title) if title.trimmed().contains(' ') => {
                record.warning.get_or_insert(format!("line {} was taken for a title", title.number));
            }
            _ => self.refuse_title(),
        }
        self.ready.push_back(record);
    }

    /// `first`, and the lines after it that pass `test`.
    fn gather(&mut self, first: &str, test: impl Fn(&str) -> bool) -> Vec<String> {
        let mut texts = vec![first.to_string()];
        while let Some(line) = self.lines.next_if(&test) {
            if texts.len() < MAX_GATHERED_LINES {
                texts.push(line.trimmed().to_string());
            }
        }
        texts
    }

    /// Reads whatever begins at `line`.
    fn read(&mut self, line: Line) {
        let Block { puzzle, format } = self.block;
        let (number, text) = (line.number, line.trimmed());
        let whole = match &line.text {
            Ok(whole) => whole,
            Err(cause) => return self.push_listed(Record::new(number, Err(cause.clone()))),
        };
        // A line of commas is a spreadsheet's empty row, unless it may be the first row of the first board.
        let no_content = has_no_field(text)
            && (self.columns.is_some() || self.seen_record || !text.contains([',', ';']) || self.header_follows());
        let section = text.to_lowercase();
        let is_comment = if self.columns.is_some() { text.starts_with("# ") } else { self.block.is_comment(text) };
        if no_content || is_comment || text.starts_with(FENCE) || section.starts_with("sep=") || section == "[puzzle]" {
            return;
        }
        if section == "[state]" {
            // The player's progress is not the puzzle.
            self.gather(text, |line| !line.starts_with('['));
        } else if self.allows(&[Format::Csv])
            && let Some(columns) = Columns::from_header(whole)
        {
            (self.columns, self.title) = (Some(columns), None);
        } else if let Some(columns) = self.columns {
            self.read_row(columns, number, whole.clone());
        } else if format == Format::Jsonl
            || (format == Format::Auto && text.starts_with(['{', '[']) && !block::is_word(text.trim_end_matches(']')))
        {
            self.refuse_title();
            self.ready.extend(json::read(puzzle, &line, &mut self.lines));
        } else if self.allows(&[Format::Tatham]) && text.starts_with("SAVEFILE:") {
            let texts = self.gather(text, |line| game_id::is_save_line(line) && !line.starts_with("SAVEFILE:"));
            self.push_listed(Record::from_reading(number, game_id::read_save_file(puzzle, &as_strs(&texts))));
        } else if self.allows(&[Format::Url]) && text.starts_with("pzprv3") {
            let mut texts = self.gather(text, |line| !line.starts_with("pzprv3"));
            texts.retain(|text| !text.is_empty());
            self.push_listed(Record::from_reading(number, url::read_file(puzzle, &as_strs(&texts))));
        } else if format == Format::Paper || (format == Format::Auto && paper::starts(text, &mut self.lines)) {
            let record = paper::read(puzzle, &line, &mut self.lines);
            self.push_listed(record);
        } else if self.block.is_decoration(text) && text.len() < 81 && !self.block.is_row(text) {
        } else if let Some(record) = self.read_listed(number, text) {
            self.push_listed(record);
        } else if block::is_prose(text) && !self.block.is_row(text) {
            if self.seen_record {
                self.refuse_title();
            }
            self.title = Some(line);
        } else if self.allows(&[Format::Grid, Format::SizedGrid]) && self.may_start_grid(text) {
            let id = self.title.take().map(|title| title.trimmed().to_string());
            self.ready.push_back(Record { id, ..self.block.read(line, &mut self.lines) });
        } else {
            self.push_listed(one_line::read_field(puzzle, number, text.split([',', ';', '\t']).next().unwrap_or(text)));
        }
    }

    fn header_follows(&mut self) -> bool {
        let texts = (0..8).map_while(|skip| self.lines.peek(skip).map(|line| line.trimmed().to_string()));
        texts.filter(|text| !has_no_field(text)).any(|text| Columns::from_header(&text).is_some())
    }

    fn read_row(&mut self, columns: Columns, number: usize, mut row: String) {
        if table::is_unfinished(columns, &row) {
            // A stray quote must not swallow the rows below it, so the closing one has to be in sight.
            let closes = |line: &Line| line.trimmed().matches('"').count() % 2 == 1;
            let end = (0..MAX_GATHERED_LINES / 10).find(|&skip| self.lines.peek(skip).is_some_and(closes));
            for line in self.lines.by_ref().take(end.map_or(0, |end| end + 1)) {
                row.extend(["\n", line.trimmed()]);
            }
        }
        let record = columns.read(self.block.puzzle, number, &row);
        if record.board.is_ok() || !row.starts_with('#') {
            self.ready.push_back(record);
        }
    }

    /// The board on this line, if the line is a whole board and not the first row of one.
    fn read_listed(&mut self, number: usize, text: &str) -> Option<Record> {
        let listed = self.allows(&[Format::Csv, Format::Line, Format::Url, Format::Tatham]);
        if !listed || (self.block.format == Format::Auto && self.starts_wide_grid(text)) {
            return None;
        }
        one_line::read_line(self.block.puzzle, number, text)
    }

    /// A line of 16 characters is a 4x4 board, or a row of a 16x16 one if it and the next 15 need the larger digits.
    fn starts_wide_grid(&mut self, text: &str) -> bool {
        let notation = self.block.puzzle.facts().notation;
        let Some(small) = notation.one_line_size(text.len()).filter(|_| notation.blocks(text.len()).is_some()) else {
            return false;
        };
        let mut rows = vec![text.to_string()];
        rows.extend((0..text.len() - 1).map_while(|skip| self.lines.peek(skip).map(|line| line.trimmed().to_string())));
        rows.retain(|row| row.len() == text.len() && row.is_ascii());
        let unfit = rows.iter().filter(|row| notation.read_cells(small, &block::characters(row)).is_err()).count();
        rows.len() >= 4 && 2 * unfit > rows.len()
    }

    /// In a list of one-line boards, a damaged line must not take the lines below it for further rows.
    fn may_start_grid(&mut self, text: &str) -> bool {
        let puzzle = self.block.puzzle;
        let next = self.lines.peek(0).map(|line| line.trimmed().to_string()).unwrap_or_default();
        let next_is_board = one_line::read_line(puzzle, 0, &next).is_some_and(|record| record.board.is_ok());
        self.block.format != Format::Auto || !next_is_board || self.starts_wide_grid(text)
    }
}

fn has_no_field(text: &str) -> bool {
    text.chars().all(|c| ",; \t\"".contains(c))
}

fn as_strs(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}

impl Iterator for Reader<'_> {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        while self.ready.is_empty() {
            let Some(line) = self.lines.next() else {
                self.refuse_title();
                break;
            };
            self.read(line);
        }
        self.seen_record = true;
        let mut record = self.ready.pop_front()?;
        record.board = record.board.and_then(|board| self.block.puzzle.check_board(&board).map(|()| board));
        Some(record)
    }
}
