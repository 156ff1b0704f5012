//! Line plots and bar charts as SVG.

mod axis;
mod bars;
mod footnotes;

use axis::Axis;
pub(crate) use bars::bars;
pub(crate) use footnotes::with_footnotes;
use gridsmith_puzzles::text::printable;
use plotters::prelude::*;
use serde::{Deserialize, Serialize};

/// Okabe and Ito's colours, which colour-blind readers can tell apart, with grey for their faint yellow.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(128, 128, 128),
];
const SIZE: (u32, u32) = (440, 290);
const FONT: (&str, u32) = ("sans-serif", 16);
/// Two names of this length fit in a line of the legend.
const SHORT_NAME: usize = 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Series {
    name: String,
    points: Vec<(f64, f64)>,
    /// For each point, if they have any: how far its bar reaches up and down.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    spreads: Vec<f64>,
}

impl Series {
    pub fn new(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        Series { name: printable(name), points, spreads: Vec::new() }
    }

    /// Each point is a finite x, y and spread.
    pub(crate) fn with_spreads(name: &str, points: &[[f64; 3]]) -> Series {
        let spreads = points.iter().map(|&[_, _, spread]| spread).collect();
        Series { spreads, ..Series::new(name, points.iter().map(|&[x, y, _]| (x, y))) }
    }

    /// The x, the foot and the head of each bar.
    fn bars(&self) -> impl Iterator<Item = [f64; 3]> {
        self.points.iter().zip(&self.spreads).map(|(&(x, y), spread)| [x, y - spread, y + spread])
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
        ys.extend(self.series.iter().flat_map(Series::bars).flat_map(|[_, foot, head]| [foot, head]));
        let x_axis = if self.ticks.is_empty() { Axis::of(&xs, self.log_x) } else { Axis::named(&self.ticks) };
        let y_axis = Axis::of(&ys, self.log_y);

        // The legend goes above the plot, so that it never hides a curve.
        let is_short = |series: &Series| series.name.chars().count() <= SHORT_NAME;
        let columns = if self.series.iter().all(is_short) { 2 } else { 1 };
        let legend_height = 18 * self.series.len().div_ceil(columns) as u32;
        let area = SVGBackend::with_string(svg, (SIZE.0, SIZE.1 + legend_height)).into_drawing_area();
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
        for (at, (series, line)) in self.series.iter().zip(lines).enumerate() {
            let colour = COLOURS[at % COLOURS.len()];
            // Once the colours run out, they come again in thin lines.
            let style = colour.filled().stroke_width(if at < COLOURS.len() { 2 } else { 1 });
            let dot = if line.len() <= 12 { 3 } else { 0 };
            chart.draw_series(LineSeries::new(line, style).point_size(dot))?;
            chart.draw_series(series.bars().map(|[x, foot, head]| PathElement::new([(x, foot), (x, head)], colour)))?;
            let (x, y) = (80 + 175 * (at % columns) as i32, 12 + 18 * (at / columns) as i32);
            area.draw(&PathElement::new([(x, y), (x + 16, y)], style))?;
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
