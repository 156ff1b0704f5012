//! The reader's last layer: from any value to a sheet of tokens, and from that to a board.

mod board;
mod codes;
pub(super) mod drawn;
mod flattened;
pub(super) mod game_id;
pub(super) mod headings;
mod lists;
mod margins;
mod sheet;
pub(super) mod signs;
pub(super) mod spreadsheet;
pub(super) mod tokens;
pub(super) mod url;

pub use board::are_flattened;
pub(super) use board::{CODES_OR_CLUES, SPREADSHEET, pack, read_board, sheet_of};
pub(super) use codes::read_codes;
pub use codes::write_codes;
pub(super) use drawn::Source;
pub(super) use flattened::{PROBE_ROWS, folded_size, has_one_solution};
pub(super) use lists::{as_list, list_of_codes};
pub(super) use margins::margin_number;
pub(super) use sheet::{Sheet, have_spaces_for_blanks};
pub(super) use signs::sign_of;
pub use url::write_url;
