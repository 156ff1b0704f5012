//! People's files, and what is done with them.

pub(crate) mod hub_folder;
pub mod import;
pub(crate) mod input;
pub mod overlap;
mod parquet_rows;
