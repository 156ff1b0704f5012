//! Choosing a dataset from the candidates: the first different ones that fill each grade's quota.

use crate::dataset::example::Packed;
use crate::generate::candidates::{Batch, Candidates};
use crate::{Error, Result};
use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::Range;
use std::time::{Duration, Instant};

/// Batches grow until one takes about this long. Their size never affects the result.
const BATCH_TIME: Duration = Duration::from_millis(500);
const BATCH_BYTES: u64 = 16 << 20;
const FEWEST_FAILURES: u64 = 24;

/// Fingerprints are uniform already, so they serve as their own hashes.
#[derive(Default)]
pub(crate) struct Unhashed(u64);

impl Hasher for Unhashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = u64::from_ne_bytes(bytes.try_into().expect("only fingerprints are hashed"));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub(crate) type Fingerprints = HashSet<u64, BuildHasherDefault<Unhashed>>;

/// The state of one wanted grade.
#[derive(Clone, Default)]
struct Quota {
    left: u64,
    /// Candidates in a row that gave no board, and boards in a row that were not new.
    failures: u64,
    repeats: u64,
}

/// Where the chosen boards go.
pub(crate) trait Sink: Send {
    fn keep(&mut self, example: Packed) -> Result<()>;
    /// All candidates before `next` are dealt with, and `kept` boards are chosen.
    fn reached(&mut self, next: u64, kept: u64) -> Result<()>;
}

pub(crate) struct Selector<'a> {
    candidates: &'a Candidates,
    /// A part keeps every candidate of its range, and leaves the choice to `merge`.
    part: Option<Range<u64>>,
    quotas: Vec<Quota>,
    pub seen: Fingerprints,
    pub kept: u64,
    /// The failures and the repeats in a row after which a request is given up.
    limits: (u64, u64),
    /// The failures after which it is given up if there is no board at all yet.
    first_failures: u64,
}

impl<'a> Selector<'a> {
    pub fn new(candidates: &'a Candidates, part: Option<Range<u64>>) -> Self {
        let (settings, grades) = (&candidates.settings, candidates.grades.len() as u64);
        let share_of = |turn| if part.is_some() { u64::MAX / 4 } else { (settings.count + grades - 1 - turn) / grades };
        let quotas = (0..grades).map(|turn| Quota { left: share_of(turn), ..Quota::default() }).collect();
        // A candidate costs more on a larger board, and far more when it is a search for a hard one.
        let cells = candidates.sizes[0].cells() as u64;
        let searched = settings.style.is_searched() || candidates.puzzle.needs_search(&settings.style);
        let (failures, repeats) = if searched { ((20_000 / cells).min(400), 3_000) } else { (100_000 / cells, 30_000) };
        let share = settings.only.map_or(1.0, |split| settings.split.share(split));
        let limits = ((failures.max(FEWEST_FAILURES) as f64 / share) as u64, (repeats as f64 * share.max(0.1)) as u64);
        // A search for an effort takes long to fail.
        let first_failures =
            if settings.style.effort.is_some() { (FEWEST_FAILURES as f64 / share) as u64 } else { limits.0 };
        Selector { candidates, part, quotas, seen: Fingerprints::default(), kept: 0, limits, first_failures }
    }

    /// Counts a board as chosen.
    pub fn count(&mut self, fingerprint: u64, grade: u8) -> bool {
        if self.part.is_none() && !self.seen.insert(fingerprint) {
            return false;
        }
        let turn = self.candidates.grades[0].map_or(0, |easiest| usize::from(grade) - easiest as usize);
        self.quotas[turn].left -= 1;
        self.kept += 1;
        true
    }

    fn left(&self) -> u64 {
        self.quotas.iter().map(|quota| quota.left).max().unwrap_or(0)
    }

    /// Chooses from the candidates from `start` on, which `make` supplies, until the request is met.
    /// One batch is made while the one before it is chosen from and written.
    pub fn run(
        &mut self,
        start: u64,
        mut make: impl FnMut(Range<u64>, &[bool]) -> Result<Batch> + Send,
        sink: &mut impl Sink,
    ) -> Result<()> {
        let end = self.part.as_ref().map_or(u64::MAX, |part| part.end);
        let largest = self.candidates.sizes.iter().map(|&size| Packed::length(size)).max().unwrap_or(1) as u64;
        let mut length = 2 * rayon::current_num_threads() as u64;
        let (mut range, mut batch) = (start..start, Batch::new());
        while self.left() > 0 && range.start < end {
            let needed: Vec<bool> = self.quotas.iter().map(|quota| quota.left > 0).collect();
            // Near the end, make only about as many as are still wanted, at the yield so far.
            let per_board = ((range.start + 1) as f64 / (self.kept + 1) as f64).max(1.0);
            let wanted = (self.left() as f64 * needed.len() as f64 * per_board) as u64;
            let next_length = length.min(wanted.saturating_sub(range.end - range.start));
            let (next, started) = (range.end..end.min(range.end + next_length), Instant::now());
            let (chosen, made) =
                rayon::join(|| self.choose(range.clone(), &batch, sink), || make(next.clone(), &needed));
            chosen?;
            if started.elapsed() < BATCH_TIME / 2 && next_length == length {
                length = (2 * length).min(length.max(BATCH_BYTES / largest));
            }
            (range, batch) = (next, made?);
        }
        Ok(())
    }

    fn choose(&mut self, range: Range<u64>, batch: &Batch, sink: &mut impl Sink) -> Result<()> {
        let mut made = batch.iter().flat_map(|packed| Packed::all(packed)).peekable();
        for index in range.clone() {
            let example = made.next_if(|example| example.candidate() == index);
            let turn = self.candidates.turn(index);
            if self.quotas[turn].left == 0 {
                continue;
            }
            let is_new = example.is_some_and(|example| self.count(example.fingerprint(), example.grade()));
            let Quota { failures, repeats, .. } = &mut self.quotas[turn];
            match example {
                Some(example) if is_new => {
                    (*failures, *repeats) = (0, 0);
                    sink.keep(example)?;
                }
                Some(_) => (*failures, *repeats) = (0, *repeats + 1),
                None => *failures += 1,
            }
            let most_failures = if self.kept == 0 { self.first_failures } else { self.limits.0 };
            if *failures == most_failures || *repeats == self.limits.1 {
                return Err(self.exhausted(turn));
            }
        }
        sink.reached(range.end, self.kept)
    }

    fn exhausted(&self, turn: usize) -> Error {
        let (Quota { failures, repeats, .. }, settings) = (&self.quotas[turn], &self.candidates.settings);
        let grade = self.candidates.grades[turn].map_or(String::new(), |grade| format!("{grade} "));
        let split = settings.only.map_or(String::new(), |split| format!(" in the {split} split"));
        let (kept, count) = (self.kept, settings.count);
        let relax = settings.to_relax();
        Error::Exhausted(if *repeats == self.limits.1 {
            format!(
                "only {kept} different boards were found{split}, of the {count} asked for: the last {repeats} {grade}boards \
                 were all repeats, so there seem to be no more. Lower --count, or change {relax}"
            )
        } else {
            format!(
                "{failures} tries in a row gave no {grade}board{split} with these settings, after {kept} of the {count} \
                 boards asked for. Change {relax}"
            )
        })
    }
}
