//! What the user sees. Results go to standard output; progress and warnings go to standard error.

use gridsmith_puzzles::text::printable;
use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// How long a command may work without a word.
pub const QUIET_TIME: Duration = Duration::from_secs(5);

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

pub fn say_json(value: &impl serde::Serialize) -> io::Result<()> {
    say(serde_json::to_string_pretty(value)?)
}

/// Prints progress or a warning, in which a user's text cannot steer the terminal.
pub fn note(text: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = BARS.suspend(|| writeln!(io::stderr(), "{}", printable(&text.to_string())));
}

/// A progress bar, drawn only on a terminal, that goes when it is dropped.
pub fn bar(label: &'static str, length: u64) -> ProgressBar {
    let left = |state: &ProgressState, out: &mut dyn fmt::Write| {
        // Until something is done, nothing can be said of the rest.
        if state.eta() >= Duration::from_secs(1) {
            _ = write!(out, ", about {:#} left", HumanDuration(state.eta()));
        }
    };
    let style = ProgressStyle::with_template("{prefix} {spinner} {bar:30} {percent}% in {elapsed}{left} {msg}");
    let style = style.expect("the template is valid").with_key("left", left);
    shown(ProgressBar::new(length).with_style(style).with_prefix(label))
}

/// The same for work of unknown length, of which it counts the `things` that are done.
pub fn counter(label: &'static str, things: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {spinner} {human_pos} {msg} in {elapsed}");
    let style = style.expect("the template is valid");
    shown(ProgressBar::no_length().with_style(style).with_prefix(label).with_message(things))
}

fn shown(bar: ProgressBar) -> ProgressBar {
    let bar = BARS.add(bar.with_finish(ProgressFinish::AndClear));
    if !bar.is_hidden() {
        // On a busy machine, the work may be over before the ticking thread first draws.
        bar.tick();
        bar.enable_steady_tick(TICK);
    }
    bar
}

/// Does the work. If it is still going on after some seconds, notes what `remark` then has to say.
pub fn unless_quick<T>(remark: impl FnOnce() -> Option<String> + Send, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            if ended.recv_timeout(QUIET_TIME) == Err(RecvTimeoutError::Timeout) {
                remark().into_iter().for_each(note);
            }
        });
        work()
    })
}

/// Rows of cells in columns: the first to the left, the others to the right.
pub fn table(rows: &[Vec<String>]) -> String {
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate();
        cells
            .map(
                |(column, (cell, &width))| {
                    if column == 0 { format!("{cell:width$}") } else { format!("  {cell:>width$}") }
                },
            )
            .collect::<String>()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// A board, and beside it an answer if there is one.
pub fn beside(
    puzzle: &dyn gridsmith_puzzles::Puzzle,
    board: &gridsmith_puzzles::Grid,
    answer: Option<&gridsmith_puzzles::Grid>,
) -> String {
    use gridsmith_puzzles::text::write_grid;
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
