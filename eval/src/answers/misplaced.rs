//! Notices answers that were taken to be in board order, and are not.

use super::join::hash;
use gridsmith_puzzles::Grid;
use std::collections::HashSet;
use std::num::NonZeroU64;

/// Only the first boards and failures are compared, which bounds the memory.
const MOST_KEPT: usize = 100_000;

#[derive(Default)]
pub(super) struct Misplaced {
    labels: HashSet<NonZeroU64>,
    failed: Vec<NonZeroU64>,
}

impl Misplaced {
    pub fn note<'a>(&mut self, label: &Grid, failed: impl Iterator<Item = &'a Grid>) {
        if self.labels.len() < MOST_KEPT {
            self.labels.insert(hash(label));
        }
        let room = MOST_KEPT - self.failed.len();
        self.failed.extend(failed.filter(|&answer| answer != label).take(room).map(hash));
    }

    /// A refusal, if more answers are right for another board than for their own.
    pub fn refusal(&self, solved: usize) -> Option<String> {
        let distinct: HashSet<_> = self.failed.iter().filter(|answer| self.labels.contains(answer)).collect();
        (distinct.len() > solved.max(1)).then(|| {
            format!(
                "{} answers solve another board than the one in their place, so they may be out of order: give each \
                 its board's id, and name that field with --id-field, or insist with --id-field order",
                distinct.len()
            )
        })
    }
}
