//! What the user sees. Results go to standard output; progress and warnings go to standard error.

use comfy_table::{CellAlignment, Table, presets};
use gridsmith_data::files::is_standard_output;
use gridsmith_data::{Meter, Watcher};
use gridsmith_puzzles::text::{printable, write_grid};
use gridsmith_puzzles::{Grid, Puzzle};
use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

const TICK: Duration = Duration::from_millis(200);

/// The bars that are showing, which make way for a note.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Prints a result. Unlike `println!`, it reports a closed pipe or a full disk as an error.
pub fn say(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", defused(text.to_string()))
}

/// Spells out whatever would steer a terminal, but for line ends, in a form that also keeps JSON's meaning.
fn defused(text: String) -> String {
    if text.bytes().all(|byte| byte == b'\n' || (b' '..=b'~').contains(&byte)) {
        return text;
    }
    let spelt = |symbol: char| match symbol.to_string() {
        plain if symbol == '\n' || printable(&plain) == plain => plain,
        _ => format!("\\u{:04x}", u32::from(symbol)),
    };
    text.chars().map(spelt).collect()
}

/// Prints a result, unless standard output is taken by a file that was named `-`.
pub fn say_beside(file: Option<&Path>, text: &str) -> io::Result<()> {
    if file.is_some_and(is_standard_output) {
        text.lines().for_each(note);
        return Ok(());
    }
    say(text)
}

pub fn say_json(value: &impl serde::Serialize) -> io::Result<()> {
    say(serde_json::to_string_pretty(value)?)
}

/// Prints progress or a warning, in which a user's text cannot steer the terminal.
pub fn note(text: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = BARS.suspend(|| writeln!(io::stderr(), "{}", printable(&text.to_string())));
}

/// Shows what the crates tell of their work.
pub struct Console;

impl Watcher for Console {
    fn note(&self, text: String) {
        note(text);
    }

    fn meter(&self, label: &str, length: Option<u64>) -> Meter {
        let bar = bar(label, length);
        Box::new(move |done| bar.set_position(done))
    }
}

/// A progress bar, drawn only on a terminal, that goes when it is dropped.
pub fn bar(label: &str, length: Option<u64>) -> ProgressBar {
    let left = |state: &ProgressState, out: &mut dyn fmt::Write| {
        // Until something is done, nothing can be said of the rest.
        if state.eta() >= Duration::from_secs(1) {
            _ = write!(out, ", about {:#} left", HumanDuration(state.eta()));
        }
    };
    let (bar, template) = match length {
        Some(length) => (ProgressBar::new(length), "{prefix} {spinner} {bar:30} {percent}% in {elapsed}{left} {msg}"),
        None => (ProgressBar::no_length(), "{prefix} {spinner} {human_pos} in {elapsed}"),
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid").with_key("left", left);
    let bar = BARS.add(bar.with_style(style).with_prefix(printable(label)).with_finish(ProgressFinish::AndClear));
    if !bar.is_hidden() {
        // On a busy machine, the work may be over before the ticking thread first draws.
        bar.tick();
        bar.enable_steady_tick(TICK);
    }
    bar
}

/// Rows of cells in columns: the first to the left, the others to the right.
pub fn table(rows: &[Vec<String>]) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).add_rows(rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
    for column in table.column_iter_mut() {
        let (padding, alignment) = if column.index == 0 { (0, CellAlignment::Left) } else { (2, CellAlignment::Right) };
        column.set_padding((padding, 0)).set_cell_alignment(alignment);
    }
    table.to_string()
}

/// A board, and beside it an answer if there is one.
pub fn beside(puzzle: &dyn Puzzle, board: &Grid, answer: Option<&Grid>) -> String {
    let mut rows = write_grid(puzzle, board, None);
    let answer = answer.map_or_else(Vec::new, |answer| write_grid(puzzle, board, Some(answer)));
    // An answer has no heading and no margin, so it begins beside the first blank, if it has room there.
    let spare = rows.len() - answer.len();
    let above = rows.iter().position(|row| row.contains('.')).map_or(spare, |first| first.min(spare));
    let width = rows.iter().map(String::len).max().unwrap_or(0);
    for (row, more) in rows.iter_mut().skip(above).zip(answer) {
        *row = format!("{row:width$}    {more}");
    }
    rows.join("\n")
}
