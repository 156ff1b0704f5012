//! Line plots and bar charts as SVG.

mod bars;
mod canvas;
mod pen;

pub(crate) use bars::{Bar, bars};
use canvas::{Area, Drawn, FONT};
use gridsmith_puzzles::text::printable;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use serde::{Deserialize, Serialize};
use std::ops::Range;

const SIZE: (u32, u32) = (440, 290);
const MOST_LABELS: usize = 7;
/// Around the values, as a share of their range.
const MARGIN: f64 = 0.04;
/// Over a narrower range, a logarithmic axis would have too few round numbers.
const LEAST_LOG_RATIO: f64 = 10.0;
const LEGEND_LINE: u32 = 18;
/// Two names of this length fit in a line of the legend.
const SHORT_NAME: usize = 18;
/// A longer line has markers on only so many of its points.
const MOST_MARKERS: usize = 12;
/// The error bars of several lines stand side by side, within so many pixels of their place.
const BAR_REACH: i32 = 6;
/// In pixels: where a name in the legend begins, and the room for each of its letters.
const LEGEND_INDENT: u32 = 71;
const LETTER: u32 = 8;
const DASH: u32 = 5;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Series {
    name: String,
    points: Vec<(f64, f64)>,
    /// For each point, if they have any: the foot and the head of its error bar.
    intervals: Vec<[f64; 2]>,
    /// The place of its model among those of a report. Without one, it has its place in the plot.
    model: Option<usize>,
    is_dashed: bool,
    /// Values that the y axis must reach.
    y_reach: Vec<f64>,
}

impl Series {
    pub fn new(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        Series { name: printable(name), points, ..Series::default() }
    }

    /// Each point is a finite x and y, and the two ends of its interval.
    pub(crate) fn with_intervals(name: &str, points: &[[f64; 4]]) -> Series {
        let intervals = points.iter().map(|&[_, _, low, high]| [low, high]).collect();
        Series { intervals, ..Series::new(name, points.iter().map(|&[x, y, ..]| (x, y))) }
    }

    pub(crate) fn of_model(self, model: usize) -> Series {
        Series { model: Some(model), ..self }
    }

    /// For a model's second line in one plot.
    pub(crate) fn dashed(self) -> Series {
        Series { is_dashed: true, ..self }
    }

    /// Makes the y axis run from 0 to this.
    pub(crate) fn out_of(self, whole: f64) -> Series {
        Series { y_reach: vec![0.0, whole], ..self }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Plot {
    pub x_label: String,
    pub y_label: String,
    pub series: Vec<Series>,
    pub log_x: bool,
    pub log_y: bool,
    /// Names for x = 0, 1, 2 and so on, where x is not a number.
    pub ticks: Vec<String>,
}

impl Plot {
    pub fn new(x_label: &str, y_label: &str, series: impl IntoIterator<Item = Series>) -> Plot {
        let series = series.into_iter().filter(|series| !series.points.is_empty()).collect();
        Plot { x_label: x_label.into(), y_label: y_label.into(), series, log_x: false, log_y: false, ticks: Vec::new() }
    }

    /// Whether it has more than one x. A plot of one point says less than its table.
    pub(crate) fn has_a_line(&self) -> bool {
        let mut xs = self.series.iter().flat_map(|series| &series.points).map(|point| point.0);
        xs.next().is_some_and(|first| xs.any(|x| x != first))
    }

    pub fn svg(&self) -> String {
        self.svg_with(&[])
    }

    pub(crate) fn svg_with(&self, footnotes: &[String]) -> String {
        let points = || self.series.iter().flat_map(|series| self.line(series));
        let bounds = self.series.iter().flat_map(|series| series.intervals.iter().flatten().chain(&series.y_reach));
        let (xs, ys) = (extent(points().map(|(x, _)| x)), extent(points().map(|(_, y)| y).chain(bounds.copied())));
        let log_y = self.log_y && ys.start > 0.0 && ys.end >= LEAST_LOG_RATIO * ys.start;
        let logarithmic = |range: &Range<f64>| {
            let logarithms = with_margin(&(range.start.ln()..range.end.ln()));
            (logarithms.start.exp()..logarithms.end.exp()).log_scale()
        };
        let longest_name = self.series.iter().map(|series| series.name.chars().count()).max().unwrap_or(0);
        let size = (SIZE.0.max(LEGEND_INDENT + LETTER * longest_name as u32), SIZE.1 + self.legend_height());
        canvas::svg(size, footnotes, |area| match (self.log_x && xs.start > 0.0, log_y) {
            (true, _) => self.draw(area, logarithmic(&xs).base(2.0), with_margin(&ys)),
            (_, true) => self.draw(area, with_margin(&xs), logarithmic(&ys)),
            _ => self.draw(area, with_margin(&xs), with_margin(&ys)),
        })
    }

    fn line(&self, series: &Series) -> Vec<(f64, f64)> {
        series.points.iter().copied().filter(|&(x, y)| (x > 0.0 || !self.log_x) && (y > 0.0 || !self.log_y)).collect()
    }

    fn legend_columns(&self) -> usize {
        if self.series.iter().all(|series| series.name.chars().count() <= SHORT_NAME) { 2 } else { 1 }
    }

    fn legend_height(&self) -> u32 {
        LEGEND_LINE * self.series.len().div_ceil(self.legend_columns()) as u32
    }

    fn x_label(&self, x: f64) -> String {
        let name = self.ticks.get(x.round() as usize).filter(|_| (x - x.round()).abs() < 1e-6);
        if self.ticks.is_empty() { label(x) } else { name.map_or(String::new(), |name| printable(name)) }
    }

    fn draw<X, Y>(&self, area: &Area, x_axis: X, y_axis: Y) -> Drawn
    where
        X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
        Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    {
        // The legend goes above the plot, so that it never hides a curve.
        let (columns, legend_height) = (self.legend_columns(), self.legend_height());
        let mut chart = ChartBuilder::on(area)
            .margin(10)
            .margin_right(20)
            .margin_top(10 + legend_height)
            .x_label_area_size(42)
            .y_label_area_size(70)
            .build_cartesian_2d(x_axis, y_axis)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .x_labels(MOST_LABELS)
            .y_labels(MOST_LABELS)
            .x_label_formatter(&|&x| self.x_label(x))
            .y_label_formatter(&|&y| label(y))
            .bold_line_style(BLACK.mix(0.08))
            .label_style(FONT)
            .x_desc(printable(&self.x_label))
            .y_desc(printable(&self.y_label))
            .draw()?;
        let lines_count = self.series.len() as i32;
        for (at, series) in self.series.iter().enumerate() {
            let model = series.model.unwrap_or(at);
            let colour = pen::colour(model);
            let stroke = |pixels: Vec<(i32, i32)>| match series.is_dashed {
                true => area.draw(&DashedPathElement::new(pixels, DASH, DASH, colour.stroke_width(2))),
                false => area.draw(&PathElement::new(pixels, colour.stroke_width(2))),
            };
            let mark = |pixel| area.draw(&Polygon::new(pen::marker(model, pixel), colour));
            let place_among_bars = if series.intervals.is_empty() { 0 } else { 2 * at as i32 + 1 - lines_count };
            let pixel = |x: f64, y: f64| {
                let (right, down) = chart.backend_coord(&(x, y));
                (right + BAR_REACH * place_among_bars / lines_count, down)
            };
            for (&(x, _), &[low, high]) in series.points.iter().zip(&series.intervals) {
                area.draw(&PathElement::new([pixel(x, low), pixel(x, high)], colour))?;
            }
            let pixels: Vec<(i32, i32)> = self.line(series).into_iter().map(|(x, y)| pixel(x, y)).collect();
            pixels.iter().step_by(pixels.len().div_ceil(MOST_MARKERS).max(1)).copied().try_for_each(mark)?;
            stroke(pixels)?;

            let (x, y) = (50 + 195 * (at % columns) as i32, 12 + LEGEND_LINE as i32 * (at / columns) as i32);
            stroke(vec![(x - 14, y), (x + 16, y)])?;
            mark((x + 1, y))?;
            area.draw(&Text::new(series.name.clone(), (x + 21, y - 5), FONT))?;
        }
        Ok(())
    }
}

/// A flat line, such as 0% solved, lies near the bottom, where no impossible value gets a label.
fn extent(values: impl Iterator<Item = f64>) -> Range<f64> {
    let values: Vec<f64> = values.collect();
    let [low, high] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or(0.0));
    low..if high - low <= 1e-6 * high.abs() { low + 1.0 } else { high }
}

fn with_margin(&Range { start, end }: &Range<f64>) -> Range<f64> {
    start - MARGIN * (end - start)..end + MARGIN * (end - start)
}

/// As a single float it loses the error of the axis's sums, and so has its shortest form.
fn label(value: f64) -> String {
    match value {
        1e6.. => format!("{}M", (value / 1e6) as f32),
        1e4.. => format!("{}k", (value / 1e3) as f32),
        _ if value.abs() < 1e-12 => "0".into(),
        _ => (value as f32).to_string(),
    }
}

#[test]
fn no_text_makes_a_picture_ill_formed() {
    let text = "a\u{1}\u{ffff}";
    let svg = Plot { ticks: vec![text.into()], ..Plot::new(text, text, [Series::new(text, [(0.0, 1.0)])]) }.svg();
    assert!(!svg.contains(['\u{1}', '\u{ffff}']));
}
