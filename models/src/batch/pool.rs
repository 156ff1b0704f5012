//! A batch that lives on a device, beside a pool of enough boards for all the steps until the next wait.
//!
//! The device decides which boards stay, and takes the next ones of the pool in place of the others. So a step is the same
//! operations on the same buffers, and the host meanwhile prepares the boards that will fill the pool up.

use super::{Batch, STEPS_A_WAIT, SlotRecord};
use crate::learner::{DeviceNet, Drawn};
use crate::transfer::{download, upload};
use gridsmith_puzzles::{Puzzle, Rng};
use rayon::prelude::*;
use std::collections::VecDeque;
use tch::{Device, Kind, Tensor};

/// A board with its label, as a few fields of whole numbers.
pub(crate) type Row = Vec<Vec<i32>>;
/// Fills up a field that is shorter than those of other boards.
pub(crate) const PADDING: i32 = -1;
/// Fields are padded to one of so many lengths between two powers of two.
const LENGTHS_AN_OCTAVE: usize = 4;

/// A network's training step, with no part for the host. The boards come first in every tensor.
pub(crate) trait Lesson: Sync {
    fn row(&self, puzzle: &dyn Puzzle, drawn: &Drawn) -> Row;
    /// The length of each list of numbers that a board carries from step to step, if its fields have these lengths. All
    /// begin as zeros. With no list, no board stays.
    fn carries(&self, _puzzle: &dyn Puzzle, _lengths: &[usize]) -> Vec<usize> {
        Vec::new()
    }
    fn learn(&self, net: &DeviceNet, fields: &[Tensor], carried: &[Tensor], rng: &mut Rng) -> Outcome;

    /// What a checkpoint keeps of a board that stays. What it carries may be padded, and the lengths are not.
    fn record(&self, draw: u64, _lengths: &[usize], _carried: &[&[f32]]) -> (SlotRecord, Vec<f32>) {
        (SlotRecord { draw, fields: Default::default() }, Vec::new())
    }
    /// The way back, into lists of zeros. It takes the board's share of the numbers.
    fn resume(&self, _record: &SlotRecord, _numbers: &mut &[f32], _carried: &mut [Vec<f32>]) -> Result<(), String> {
        Ok(())
    }
}

pub(crate) struct Outcome {
    pub loss: Tensor,
    pub gradients: Vec<Tensor>,
    /// If any may: whether each board stays, and what it then carries.
    pub staying: Option<(Tensor, Vec<Tensor>)>,
}

/// What the host knows of a board on the device.
#[derive(Clone)]
struct Entry {
    draw: u64,
    lengths: Vec<usize>,
}

pub(crate) struct Pool<L> {
    lesson: L,
    batch_size: usize,
    /// The boards that wait on the host.
    ready: VecDeque<(u64, Row)>,
    /// Those on the device, and each field of theirs. The first `kept` were in the batch at the last wait.
    entries: Vec<Entry>,
    fields: Vec<Tensor>,
    kept: usize,
    steps_since_wait: usize,

    /// For each place of the batch, its board's entry, and what that carries.
    seated: Tensor,
    carried: Vec<Tensor>,
    /// How many boards stay, which have the first places, and the first entry that has not had one.
    staying: Tensor,
    next: Tensor,
    /// The sum since the last wait.
    loss: Tensor,
}

impl<L: Lesson> Pool<L> {
    pub fn new(lesson: L, batch_size: usize, device: Device) -> Pool<L> {
        let zeros = |length: usize, kind| Tensor::zeros([length as i64], (kind, device));
        Pool {
            lesson,
            batch_size,
            ready: VecDeque::new(),
            entries: Vec::new(),
            fields: Vec::new(),
            kept: 0,
            steps_since_wait: 0,
            seated: zeros(batch_size, Kind::Int64),
            carried: Vec::new(),
            staying: zeros(1, Kind::Int64),
            next: zeros(1, Kind::Int64),
            loss: zeros(1, Kind::Float),
        }
    }

    /// Enough, even if no board ever stays.
    fn capacity(&self) -> usize {
        STEPS_A_WAIT as usize * self.batch_size
    }

    /// Puts these boards on the device, after those that are there.
    fn add(&mut self, puzzle: &dyn Puzzle, boards: Vec<(u64, Row)>) {
        let (device, earlier) = (self.seated.device(), self.entries.len() as i64);
        let entry = |(draw, row): &(u64, Row)| Entry { draw: *draw, lengths: row.iter().map(Vec::len).collect() };
        self.entries.extend(boards.iter().map(entry));
        let of_field = |field: usize| common_length(self.entries.iter().map(|entry| entry.lengths[field]));
        let lengths: Vec<usize> = (0..self.entries[0].lengths.len()).map(of_field).collect();

        for (field, &length) in lengths.iter().enumerate() {
            let mut numbers = vec![PADDING; boards.len() * length];
            let padded_rows = numbers.par_chunks_mut(length).zip(&boards);
            padded_rows.for_each(|(padded, (_, row))| padded[..row[field].len()].copy_from_slice(&row[field]));
            let new = upload(&numbers, device).view([-1, length as i64]);
            let old = self.fields.get(field).map(|old| with_length(&old.narrow(0, 0, earlier), length, PADDING));
            let all = Tensor::cat(&old.into_iter().chain([new]).collect::<Vec<_>>(), 0);
            store(&mut self.fields, field, all);
        }
        for (list, length) in self.lesson.carries(puzzle, &lengths).into_iter().enumerate() {
            let all = match self.carried.get(list) {
                Some(old) => with_length(old, length, 0),
                None => Tensor::zeros([self.batch_size as i64, length as i64], (Kind::Float, device)),
            };
            store(&mut self.carried, list, all);
        }
        self.seated.copy_(&self.places());
        _ = self.staying.fill_(self.kept as i64);
        _ = self.next.fill_(self.kept as i64);
    }

    fn places(&self) -> Tensor {
        Tensor::arange(self.batch_size as i64, (Kind::Int64, self.seated.device()))
    }

    /// Gives each free place the pool's next board.
    fn seat_new_boards(&mut self) {
        let among_new = self.places() - &self.staying;
        self.seated.copy_(&self.seated.where_self(&among_new.lt(0), &(among_new + &self.next)));
        self.next += self.batch_size as i64 - &self.staying;
    }

    /// Moves the boards that stay to the first places, in their order, and clears the others.
    fn keep(&mut self, stays: &Tensor, carried: &[Tensor]) {
        let leaves = stays.logical_not().view([-1, 1]);
        let order = leaves.view(-1).to_kind(Kind::Uint8).argsort_stable(true, 0, false);
        for (buffer, numbers) in self.carried.iter_mut().zip(carried) {
            buffer.copy_(&numbers.reshape_as(buffer).masked_fill(&leaves, 0).index_select(0, &order));
        }
        self.seated.copy_(&self.seated.index_select(0, &order));
        self.staying.copy_(&stays.sum(Kind::Int64));
    }
}

/// Lengths that differ are rounded up, so that a run meets only a few.
fn common_length(lengths: impl Iterator<Item = usize> + Clone) -> usize {
    let longest = lengths.clone().max().unwrap_or(0).max(1);
    let are_alike = lengths.min() == Some(longest);
    let unit = (longest.next_power_of_two() / 2).div_ceil(LENGTHS_AN_OCTAVE).max(1);
    if are_alike { longest } else { longest.next_multiple_of(unit) }
}

/// Cuts each row short, or pads it.
fn with_length(rows: &Tensor, length: usize, padding: i32) -> Tensor {
    let (length, shape) = (length as i64, rows.size());
    let longer = Tensor::full([shape[0], (length - shape[1]).max(0)], i64::from(padding), (rows.kind(), rows.device()));
    Tensor::cat(&[rows.narrow(1, 0, length.min(shape[1])), longer], 1)
}

/// A buffer keeps its address for as long as it keeps its shape.
fn store(buffers: &mut Vec<Tensor>, at: usize, tensor: Tensor) {
    match buffers.get_mut(at) {
        Some(buffer) if buffer.size() == tensor.size() => buffer.copy_(&tensor),
        Some(buffer) => *buffer = tensor,
        None => buffers.push(tensor),
    }
}

impl<L: Lesson> Batch for Pool<L> {
    /// A batch at each step, so that the boards for the next filling are prepared while the device works.
    fn wanted(&self) -> usize {
        let missing = (self.capacity() - self.entries.len()).saturating_sub(self.ready.len());
        missing.max(self.capacity().saturating_sub(self.ready.len()).min(self.batch_size))
    }

    fn step(&mut self, net: &DeviceNet, boards: Vec<Drawn>, rng: &mut Rng) -> Vec<Tensor> {
        let (lesson, puzzle) = (&self.lesson, net.puzzle);
        self.ready.par_extend(boards.par_iter().map(|drawn| (drawn.draw, lesson.row(puzzle, drawn))));
        if self.steps_since_wait == 0 {
            let boards = self.ready.drain(..self.capacity() - self.entries.len()).collect();
            self.add(puzzle, boards);
        }
        assert!(self.steps_since_wait < STEPS_A_WAIT as usize, "the pool may have run out");
        self.steps_since_wait += 1;

        self.seat_new_boards();
        let seated = |field: &Tensor| field.index_select(0, &self.seated).to_kind(Kind::Int64);
        let fields: Vec<Tensor> = self.fields.iter().map(seated).collect();
        let Outcome { loss, gradients, staying } = self.lesson.learn(net, &fields, &self.carried, rng);
        self.loss += loss.detach();
        if let Some((stays, carried)) = staying {
            self.keep(&stays, &carried);
        }
        gradients
    }

    fn settle(&mut self) -> bool {
        if std::mem::take(&mut self.steps_since_wait) == 0 {
            return true;
        }
        let all = [&self.loss, &self.staying, &self.next, &self.seated].map(|numbers| numbers.to_kind(Kind::Float));
        let all = download(&Tensor::cat(&all, 0));
        let [loss, staying, next, seated @ ..] = &all[..] else { unreachable!("there is a number of each") };
        _ = self.loss.zero_();

        self.kept = *staying as usize;
        let unused = *next as i64..self.entries.len() as i64;
        let left: Vec<i64> = seated[..self.kept].iter().map(|&entry| entry as i64).chain(unused).collect();
        self.entries = left.iter().map(|&at| self.entries[at as usize].clone()).collect();
        let rows = upload(&left, self.seated.device());
        for field in &self.fields {
            field.narrow(0, 0, left.len() as i64).copy_(&field.index_select(0, &rows));
        }
        loss.is_finite()
    }

    fn first_unused(&self) -> Option<u64> {
        let used = if self.carried.is_empty() { self.steps_since_wait * self.batch_size } else { self.kept };
        self.entries.get(used).map(|entry| entry.draw).or(self.ready.front().map(|&(draw, _)| draw))
    }

    fn save(&self) -> (Vec<SlotRecord>, Vec<f32>) {
        let lists: Vec<Vec<f32>> = self.carried.iter().map(download).collect();
        let record = |(place, Entry { draw, lengths }): (usize, &Entry)| {
            let own = lists.iter().filter_map(|list| list.chunks(list.len() / self.batch_size).nth(place));
            self.lesson.record(*draw, lengths, &own.collect::<Vec<_>>())
        };
        let (records, numbers): (_, Vec<Vec<f32>>) = self.entries[..self.kept].iter().enumerate().map(record).unzip();
        (records, numbers.concat())
    }

    fn restore(
        &mut self,
        net: &DeviceNet,
        slots: Vec<(SlotRecord, Drawn)>,
        numbers: &mut &[f32],
    ) -> Result<(), String> {
        if slots.len() > self.batch_size {
            return Err("it has more boards than a batch".into());
        }
        (self.kept, self.steps_since_wait) = (slots.len(), 0);
        (self.ready, self.entries, self.fields, self.carried) = Default::default();
        _ = self.loss.zero_();
        if slots.is_empty() {
            return Ok(());
        }
        let rows = slots.iter().map(|(record, drawn)| (record.draw, self.lesson.row(net.puzzle, drawn))).collect();
        self.add(net.puzzle, rows);
        for (place, ((record, _), entry)) in (0..).zip(slots.iter().zip(&self.entries)) {
            let lengths = self.lesson.carries(net.puzzle, &entry.lengths);
            let mut lists: Vec<Vec<f32>> = lengths.into_iter().map(|length| vec![0.0; length]).collect();
            self.lesson.resume(record, numbers, &mut lists)?;
            for (buffer, list) in self.carried.iter().zip(lists) {
                buffer.get(place).narrow(0, 0, list.len() as i64).copy_(&upload(&list, buffer.device()));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Arrays, Placement};
    use gridsmith_puzzles::{Grid, PUZZLES, Size, Stream, seeded};

    /// A board is its draw, some times over, and stays for as many steps as the last digit says.
    struct Ages;

    impl Lesson for Ages {
        fn row(&self, _: &dyn Puzzle, drawn: &Drawn) -> Row {
            vec![vec![drawn.draw as i32; 1 + drawn.draw as usize / 50]]
        }

        fn carries(&self, _: &dyn Puzzle, lengths: &[usize]) -> Vec<usize> {
            lengths.into()
        }

        fn learn(&self, _: &DeviceNet, fields: &[Tensor], carried: &[Tensor], _: &mut Rng) -> Outcome {
            let (draws, ages) = (fields[0].select(1, 0).to_kind(Kind::Float), &carried[0] + 1);
            let stays = ages.select(1, 0).lt_tensor(&draws.remainder(10));
            Outcome { loss: draws.sum(None), gradients: vec![draws], staying: Some((stays, vec![ages])) }
        }
    }

    #[test]
    fn the_device_seats_the_boards_that_the_host_would_and_keeps_its_buffers() {
        let (net, batch_size) = (DeviceNet::new(PUZZLES[0], &Arrays::default(), Placement::CPU), 5);
        let (mut pool, mut draws) = (Pool::new(Ages, batch_size, Device::Cpu), 0..);
        let (mut expected, mut expected_draws): (Vec<(u64, u64)>, _) = (Vec::new(), 0..);
        let (nothing, mut buffers) = (Grid::filled(Size::square(0), 0), Vec::new());
        for step in 1..=300 {
            let boards =
                draws.by_ref().take(pool.wanted()).map(|draw| Drawn::new(draw, nothing.clone(), nothing.clone()));
            let seated = pool.step(&net, boards.collect(), &mut seeded(0, Stream::Step, step));
            expected.extend(expected_draws.by_ref().take(batch_size - expected.len()).map(|draw| (draw, 0)));
            assert_eq!(download(&seated[0]), expected.iter().map(|&(draw, _)| draw as f32).collect::<Vec<_>>());
            expected.iter_mut().for_each(|(_, age)| *age += 1);
            expected.retain(|&(draw, age)| age < draw % 10);
            if step % STEPS_A_WAIT == 0 || step == 37 {
                assert!(pool.settle());
                assert_eq!(pool.first_unused(), Some(expected_draws.start));
            }
            buffers.push((pool.fields[0].size(), pool.fields[0].data_ptr(), pool.carried[0].data_ptr()));
        }
        assert!(buffers.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0] == pair[1]));
        buffers.dedup();
        assert!((2..10).contains(&buffers.len()), "{buffers:?}");
    }
}
