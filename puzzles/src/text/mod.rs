//! The text that people keep puzzles and answers in. One reader serves all puzzles, in three layers:
//!
//! - the head of a file decides its `container`, which cuts it into rows;
//! - a `record` is the named parts of a row;
//! - any `value` becomes a sheet of tokens, and the puzzle's [`Notation`] says what a token means.
//!
//! What is still in doubt is refused, and asked for by a flag. `reply` finds an answer in free text.

mod coding;
mod container;
mod messages;
mod notation;
mod options;
mod prompt;
mod record;
mod reply;
mod reward;
mod value;

pub use coding::Coding;
pub use container::{MAX_LINE_BYTES, Rows, parse_json};
pub use messages::printable;
pub(crate) use messages::{Fault, excerpt, unexpected};
pub(crate) use notation::{CHANGED, Cells, Layout, covering, push_gap, two_digits};
pub use notation::{Look, Notation, Reading, write_grid};
pub use options::{Format, ReadOptions};
pub use prompt::{write_answer, write_board, write_picture_prompt, write_position, write_prompt};
pub use record::{PROBED_RECORDS, REPLY_FIELDS, Record, Row, records, settle_coding};
pub use reply::{Written, read_answer, read_cell_list, samples};
pub use reward::Reward;
pub(crate) use value::drawn::INNER_BORDERS;
pub use value::{are_flattened, write_codes, write_url};

/// The boards of a text file, unless the file as a whole is in doubt.
pub fn read_boards<'a, Input: std::io::Read + 'a>(
    puzzle: &'static dyn crate::Puzzle,
    input: Input,
    options: ReadOptions,
) -> Result<impl Iterator<Item = Record> + 'a, String> {
    records(puzzle, Rows::of_boards(puzzle, input, &options), options)
}
