//! The reader's second layer: a row as a board's named parts, and all that came with them.

mod doubt;
mod fields;
pub(super) mod names;
mod parts;
mod row;

pub use doubt::{PROBED_RECORDS, records, settle_coding};
pub use fields::Record;
pub use names::REPLY_FIELDS;
pub(super) use parts::{names_part, part_names};
pub use row::Row;
