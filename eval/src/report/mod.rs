//! What is shown of some runs: one page, and its tables and plots as files.

pub mod draw;
mod overview;
mod page;
pub(crate) mod plot;
mod reasons;
pub mod render;
pub(crate) mod tables;

pub use page::{check_path, write_page};
pub use tables::files::{RESULTS_MARK, remove_figures, write_figures, write_results};
pub use tables::scores;
pub use tables::summary::Summary;
