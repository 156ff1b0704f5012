//! Boards in memory, as the arrays of a shard.

use crate::Example;
use crate::dataset::example::NOTHING;
use gridsmith_puzzles::Size;

/// Each has an entry for each board, but for `boards` and `labels`, which hold all their cells end to end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    pub sizes: Vec<Size>,
    pub boards: Vec<u8>,
    pub labels: Vec<u8>,
    pub grades: Vec<u8>,
    pub effort: Vec<u32>,
    pub flags: Vec<u8>,
    pub fingerprints: Vec<u64>,
}

impl Columns {
    /// The most cells of all the boards that are asked for at once.
    pub const MOST_CELLS: u64 = 1 << 30;

    pub(crate) fn check_count(name: &str, count: u64, sizes: &[Size]) -> Result<(), String> {
        /// A board's other arrays take about as much room as this many cells.
        const LEAST_CELLS: usize = 32;
        let cells = sizes.iter().map(|size| size.cells()).fold(LEAST_CELLS, usize::max);
        let most = Columns::MOST_CELLS / cells as u64;
        if (1..=most).contains(&count) {
            return Ok(());
        }
        Err(format!("{name} must lie between 1 and {most} for boards of this size in memory, and is {count}"))
    }
}

impl FromIterator<Example> for Columns {
    fn from_iter<I: IntoIterator<Item = Example>>(examples: I) -> Columns {
        let mut columns = Columns::default();
        for example in examples {
            columns.sizes.push(example.board.size);
            columns.boards.extend_from_slice(&example.board.cells);
            columns.labels.extend_from_slice(&example.label.cells);
            columns.grades.push(example.grade().map_or(NOTHING, |grade| grade as u8));
            columns.effort.push(example.difficulty.map_or(0, |difficulty| difficulty.effort));
            columns.flags.push(example.flags.0);
            columns.fingerprints.push(example.fingerprint);
        }
        columns
    }
}
