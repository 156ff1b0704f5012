//! An axis whose labels are round numbers, and all differ.

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use std::ops::Range;

const MOST_TICKS: usize = 6;
const MARGIN: f64 = 0.04;
/// Over a narrower range, a logarithmic axis would have too few round numbers.
const LEAST_LOG_RATIO: f64 = 10.0;

pub(super) struct Axis {
    /// Of the logarithms, if it is logarithmic.
    range: Range<f64>,
    is_log: bool,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// For these values, which must be above 0 if it may be logarithmic.
    pub fn of(values: &[f64], may_be_log: bool) -> Axis {
        let [low, high] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or(0.0));
        if may_be_log && high >= LEAST_LOG_RATIO * low && low > 0.0 {
            return Axis::logarithmic(low, high);
        }
        // A flat line, such as 0% solved, lies near the bottom, where no impossible value gets a label.
        let is_flat = high - low <= 1e-6 * high.abs();
        let range = with_margin(low, if is_flat { low + 1.0 } else { high });
        let values = RangedCoordf64::from(range.clone()).key_points(MOST_TICKS);
        let step = values.windows(2).next().map_or(1.0, |pair| pair[1] - pair[0]);
        Axis { range, is_log: false, ticks: values.into_iter().map(|value| (value, label(value, step))).collect() }
    }

    fn logarithmic(low: f64, high: f64) -> Axis {
        let range = with_margin(low.log10(), high.log10());
        let decades = (range.end - range.start).ceil() as usize;
        let leads: &[f64] = if decades <= 2 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let powers = (range.start.floor() as i32..=range.end as i32).step_by(decades.div_ceil(MOST_TICKS));
        let values = powers.flat_map(|power| leads.iter().map(move |lead| lead * 10f64.powi(power)));
        let ticks = values.filter(|value| range.contains(&value.log10())).map(|value| (value, label(value, value)));
        Axis { ticks: ticks.collect(), range, is_log: true }
    }

    /// A logarithmic one however narrow its range, with labels at the values themselves, as many as fit.
    pub fn logarithmic_at(values: &[f64]) -> Axis {
        let mut values = values.to_vec();
        values.sort_by(f64::total_cmp);
        let (Some(&low), Some(&high)) = (values.first(), values.last()) else { return Axis::of(&[], false) };
        if low == high {
            return Axis::of(&values, false);
        }
        let range = with_margin(low.log10(), high.log10());
        let least_gap = (range.end - range.start) / (MOST_TICKS + 1) as f64;
        values.dedup_by(|next, kept| next.log10() - kept.log10() < least_gap);
        Axis { range, is_log: true, ticks: values.into_iter().map(|value| (value, value.to_string())).collect() }
    }

    /// With these names for 0, 1, 2 and so on, of which it shows as many as fit.
    pub fn named(names: &[String]) -> Axis {
        let ticks = names.iter().enumerate().step_by(names.len().div_ceil(MOST_TICKS + 2).max(1));
        let ticks = ticks.map(|(at, name)| (at as f64, gridsmith_puzzles::text::printable(name))).collect();
        Axis { range: -0.25..names.len() as f64 - 0.75, is_log: false, ticks }
    }

    fn unscaled(&self, place: f64) -> f64 {
        if self.is_log { 10f64.powf(place) } else { place }
    }
}

fn with_margin(low: f64, high: f64) -> Range<f64> {
    low - MARGIN * (high - low)..high + MARGIN * (high - low)
}

/// With the digits that it takes to tell it from a value that lies `step` away.
fn label(value: f64, step: f64) -> String {
    let decimals = (-step.log10() - 1e-6).ceil().max(0.0) as usize;
    match value {
        _ if value.abs() < step / 2.0 => "0".into(),
        _ if step >= 1e6 => format!("{:.0}M", value / 1e6),
        _ if step >= 1e4 => format!("{:.0}k", value / 1e3),
        _ => format!("{value:.decimals$}"),
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, &value: &f64, pixels: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range.clone()).map(&if self.is_log { value.log10() } else { value }, pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.iter().map(|tick| tick.0).collect()
    }

    fn range(&self) -> Range<f64> {
        self.unscaled(self.range.start)..self.unscaled(self.range.end)
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == *value).map_or_else(String::new, |tick| tick.1.clone())
    }
}

#[test]
fn no_two_labels_are_alike() {
    let ranges =
        [(2.288, 2.303), (0.0, 0.0), (0.0004, 2.3), (0.11, 1.2), (50.0, 4e7), (1e6, 1e6 + 3.0), (99.97, 100.0)];
    for ((low, high), may_be_log) in ranges.into_iter().flat_map(|range| [(range, false), (range, true)]) {
        let labels: Vec<String> = Axis::of(&[low, high], may_be_log).ticks.into_iter().map(|tick| tick.1).collect();
        assert!(labels.len() >= 2 && labels.windows(2).all(|pair| pair[0] != pair[1]), "{labels:?}");
    }
}
