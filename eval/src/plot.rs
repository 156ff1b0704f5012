//! Line plots as SVG.

use plotters::prelude::*;
use serde::{Deserialize, Serialize};

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];
const SIZE: (u32, u32) = (440, 290);

#[derive(Clone, Serialize, Deserialize)]
pub struct Series {
    name: String,
    points: Vec<(f64, f64)>,
}

impl Series {
    pub fn new(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Series {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        Series { name: gridsmith_puzzles::text::printable(name), points }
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

fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if !(0.001..1e6).contains(&size) => format!("{value:.1e}"),
        size => format!("{value:.*}", (3.0 - size.log10()).clamp(0.0, 4.0) as usize)
            .parse::<f64>()
            .unwrap_or(value)
            .to_string(),
    }
}

/// The range of some values, with a margin.
fn range(values: impl Iterator<Item = f64> + Clone) -> std::ops::Range<f64> {
    let [low, high] = [f64::min, f64::max].map(|pick| values.clone().reduce(pick).unwrap_or(0.0));
    // A flat line, such as 0% solved, lies near the bottom, where no impossible value gets a label.
    let span = if high > low { high - low } else { 1.0 };
    low - 0.04 * span..low + 1.04 * span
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
        let scaled = |value: f64, log: bool| if log { value.log10() } else { value };
        let place = |&(x, y): &(f64, f64)| {
            Some((scaled(x, self.log_x), scaled(y, self.log_y))).filter(|(x, y)| (x + y).is_finite())
        };
        let lines: Vec<Vec<(f64, f64)>> =
            self.series.iter().map(|series| series.points.iter().filter_map(place).collect()).collect();
        let label = |value: f64, log: bool| number(if log { 10f64.powf(value) } else { value });
        let x_label = |&x: &f64| match self.ticks.is_empty() {
            true => label(x, self.log_x),
            false => {
                self.ticks.get(x.round() as usize).filter(|_| (x - x.round()).abs() < 1e-6).cloned().unwrap_or_default()
            }
        };

        // The legend goes above the plot, two names to a line, so that it never hides a curve.
        let legend_height = 18 * self.series.len().div_ceil(2) as u32;
        let area = SVGBackend::with_string(svg, (SIZE.0, SIZE.1 + legend_height)).into_drawing_area();
        area.fill(&WHITE)?;
        let font = ("sans-serif", 16);
        let points = lines.iter().flatten();
        let mut chart = ChartBuilder::on(&area)
            .margin(10)
            .margin_top(10 + legend_height)
            .x_label_area_size(42)
            .y_label_area_size(70)
            .build_cartesian_2d(range(points.clone().map(|point| point.0)), range(points.map(|point| point.1)))?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .x_labels(self.ticks.len().max(6))
            .y_labels(6)
            .label_style(font)
            .x_label_formatter(&x_label)
            .y_label_formatter(&|&y| label(y, self.log_y))
            .x_desc(&self.x_label)
            .y_desc(&self.y_label)
            .draw()?;
        for (at, (series, line)) in self.series.iter().zip(lines).enumerate() {
            let style = COLOURS[at % COLOURS.len()].filled().stroke_width(2);
            let dot = if line.len() <= 12 { 3 } else { 0 };
            chart.draw_series(LineSeries::new(line, style).point_size(dot))?;
            let (x, y) = (80 + 175 * (at % 2) as i32, 12 + 18 * (at / 2) as i32);
            area.draw(&PathElement::new([(x, y), (x + 16, y)], style))?;
            area.draw(&Text::new(series.name.clone(), (x + 21, y - 5), font))?;
        }
        Ok(area.present()?)
    }
}
