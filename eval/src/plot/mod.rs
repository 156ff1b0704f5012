//! Line plots and bar charts as SVG.

mod axis;
mod bars;
mod footnotes;
mod pen;

use axis::Axis;
pub(crate) use bars::{Bar, bars};
pub(crate) use footnotes::with_footnotes;
use gridsmith_puzzles::text::printable;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use serde::{Deserialize, Serialize};

const SIZE: (u32, u32) = (440, 290);
const FONT: (&str, u32) = ("sans-serif", 16);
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
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing into a string cannot fail");
        svg
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
        let is_drawn = |&(x, y): &(f64, f64)| (x > 0.0 || !self.log_x) && (y > 0.0 || !self.log_y);
        let lines: Vec<Vec<(f64, f64)>> =
            self.series.iter().map(|series| series.points.iter().copied().filter(is_drawn).collect()).collect();
        let xs: Vec<f64> = lines.iter().flatten().map(|point| point.0).collect();
        let mut ys: Vec<f64> = lines.iter().flatten().map(|point| point.1).collect();
        ys.extend(self.series.iter().flat_map(|series| series.intervals.iter().flatten().chain(&series.y_reach)));
        let x_axis = match (self.ticks.is_empty(), self.log_x) {
            (false, _) => Axis::named(&self.ticks),
            (true, true) => Axis::logarithmic_at(&xs),
            (true, false) => Axis::of(&xs, false),
        };
        let y_axis = Axis::of(&ys, self.log_y);

        // The legend goes above the plot, so that it never hides a curve.
        let is_short = |series: &Series| series.name.chars().count() <= SHORT_NAME;
        let columns = if self.series.iter().all(is_short) { 2 } else { 1 };
        let legend_height = 18 * self.series.len().div_ceil(columns) as u32;
        let longest_name = self.series.iter().map(|series| series.name.chars().count()).max().unwrap_or(0);
        let width = SIZE.0.max(LEGEND_INDENT + LETTER * longest_name as u32);
        let area = SVGBackend::with_string(svg, (width, SIZE.1 + legend_height)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(10)
            .margin_right(20)
            .margin_top(10 + legend_height)
            .x_label_area_size(42)
            .y_label_area_size(70)
            .build_cartesian_2d(x_axis, y_axis)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(FONT)
            .x_desc(printable(&self.x_label))
            .y_desc(printable(&self.y_label))
            .draw()?;
        let lines_count = lines.len() as i32;
        for (at, (series, line)) in self.series.iter().zip(lines).enumerate() {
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
            let pixels: Vec<(i32, i32)> = line.iter().map(|&(x, y)| pixel(x, y)).collect();
            pixels.iter().step_by(pixels.len().div_ceil(MOST_MARKERS).max(1)).copied().try_for_each(mark)?;
            stroke(pixels)?;

            let (x, y) = (50 + 195 * (at % columns) as i32, 12 + 18 * (at / columns) as i32);
            stroke(vec![(x - 14, y), (x + 16, y)])?;
            mark((x + 1, y))?;
            area.draw(&Text::new(series.name.clone(), (x + 21, y - 5), FONT))?;
        }
        Ok(area.present()?)
    }
}

#[test]
fn no_text_makes_a_picture_ill_formed() {
    let text = "a\u{1}\u{ffff}";
    let svg = Plot { ticks: vec![text.into()], ..Plot::new(text, text, [Series::new(text, [(0.0, 1.0)])]) }.svg();
    assert!(!svg.contains(['\u{1}', '\u{ffff}']));
}
