//! The shards that random access keeps open, within bounds on maps and on memory.

use crate::{Dataset, Example, Result, Shard};
use std::collections::{BTreeMap, BTreeSet};

/// Reading one number from a map brings in about this much around it.
const BYTES_A_TOUCH: usize = 64 << 10;

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub maps: usize,
    /// For the small arrays that are held, and again for the mapped pages that have been read.
    pub bytes: usize,
}

impl Default for Bounds {
    fn default() -> Bounds {
        // The system allows some 65,000 maps.
        Bounds { maps: 30_000, bytes: 128 << 20 }
    }
}

#[derive(Clone, Copy, Default)]
struct Cost {
    maps: usize,
    mapped_bytes: usize,
    held_bytes: usize,
}

impl Cost {
    fn of(shard: &Shard) -> Cost {
        let mut cost = Cost::default();
        for array in shard.arrays() {
            cost.maps += usize::from(array.is_mapped());
            let bytes = if array.is_mapped() { &mut cost.mapped_bytes } else { &mut cost.held_bytes };
            *bytes += array.file_bytes().len();
        }
        cost
    }

    fn change(&mut self, by: Cost, operation: fn(usize, usize) -> usize) {
        self.maps = operation(self.maps, by.maps);
        self.mapped_bytes = operation(self.mapped_bytes, by.mapped_bytes);
        self.held_bytes = operation(self.held_bytes, by.held_bytes);
    }
}

#[derive(Default)]
pub(crate) struct OpenShards {
    pub bounds: Bounds,
    /// By their numbers.
    pub shards: BTreeMap<usize, Shard>,
    cost: Cost,
    /// The shards that were read since their pages were last released, and the most memory that this can have taken.
    touched: BTreeSet<usize>,
    touched_bytes: usize,
}

impl OpenShards {
    pub fn example(&mut self, dataset: &Dataset, number: usize, row: usize) -> Result<Example> {
        if !self.shards.contains_key(&number) {
            self.open(dataset, number)?;
        }
        let shard = &self.shards[&number];
        let example = shard.example(row);
        if self.cost.mapped_bytes > self.bounds.bytes {
            self.touched.insert(number);
            self.touched_bytes += Cost::of(shard).maps * BYTES_A_TOUCH;
        }
        if self.touched_bytes > self.bounds.bytes {
            let touched = std::mem::take(&mut self.touched).into_iter().filter_map(|number| self.shards.get(&number));
            touched.flat_map(Shard::arrays).for_each(|array| array.release_pages());
            self.touched_bytes = 0;
        }
        Ok(example)
    }

    /// Under random access no shard is a better one to close than another, so the lowest goes.
    fn open(&mut self, dataset: &Dataset, number: usize) -> Result<()> {
        let shard = dataset.shard(number)?;
        // Checking a shard has read all of it.
        shard.arrays().into_iter().for_each(|array| array.release_pages());
        self.cost.change(Cost::of(&shard), usize::saturating_add);
        while (self.cost.maps > self.bounds.maps || self.cost.held_bytes > self.bounds.bytes)
            && let Some((_, closed)) = self.shards.pop_first()
        {
            self.cost.change(Cost::of(&closed), usize::saturating_sub);
        }
        self.shards.insert(number, shard);
        Ok(())
    }
}
