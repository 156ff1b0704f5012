//! A bar for each of some shares.

use super::{COLOURS, FONT};
use crate::percent;
use gridsmith_puzzles::text::printable;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const ROW: i32 = 24;
const WHOLE_BAR: i32 = 420;
const LETTER: i32 = 8;
const GREY: RGBColor = RGBColor(150, 155, 165);

/// Each bar has a name, a share, and whether it is only there to measure the others by.
pub(crate) fn bars(title: &str, bars: &[(String, f64, bool)]) -> String {
    let mut svg = String::new();
    draw(&mut svg, title, bars).expect("drawing into a string cannot fail");
    svg
}

fn draw(svg: &mut String, title: &str, bars: &[(String, f64, bool)]) -> Result<(), Box<dyn std::error::Error>> {
    let left = LETTER * (2 + bars.iter().map(|bar| bar.0.chars().count()).max().unwrap_or(0) as i32);
    let (width, height) = (left + WHOLE_BAR + 10 * LETTER, ROW * (bars.len() as i32 + 1) + ROW / 2);
    let area = SVGBackend::with_string(svg, (width as u32, height as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let aligned = |side| TextStyle::from(FONT).pos(Pos::new(side, VPos::Center));
    area.draw_text(title, &aligned(HPos::Left), (left, ROW / 2))?;
    for ((name, share, is_reference), row) in bars.iter().zip(1..) {
        let (top, middle, bottom) = (ROW * row + 3, ROW * row + ROW / 2, ROW * (row + 1) - 3);
        let end = left + (share * f64::from(WHOLE_BAR)).round() as i32;
        area.draw(&Rectangle::new([(left, top), (left + WHOLE_BAR, bottom)], BLACK.mix(0.05).filled()))?;
        area.draw(&Rectangle::new(
            [(left, top), (end, bottom)],
            if *is_reference { GREY } else { COLOURS[0] }.filled(),
        ))?;
        area.draw_text(&printable(name), &aligned(HPos::Right), (left - LETTER, middle))?;
        area.draw_text(&percent(*share), &aligned(HPos::Left), (left + WHOLE_BAR + LETTER, middle))?;
    }
    Ok(area.present()?)
}
