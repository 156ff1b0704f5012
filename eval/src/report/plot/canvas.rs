//! A white picture, with any footnotes under it.

use gridsmith_puzzles::text::printable;
use plotters::coord::Shift;
use plotters::prelude::*;

pub(super) const FONT: (&str, u32) = ("sans-serif", 16);
const FOOTNOTE_FONT: (&str, u32) = ("sans-serif", 15);
const FOOTNOTE_COLOUR: RGBColor = RGBColor(179, 18, 42);
const LINE_HEIGHT: u32 = 15;
const LETTER_WIDTH: u32 = 7;
const INDENT: i32 = 8;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn = Result<(), Box<dyn std::error::Error>>;

pub(super) fn svg((width, height): (u32, u32), footnotes: &[String], draw: impl FnOnce(&Area) -> Drawn) -> String {
    let footnotes: Vec<String> = footnotes.iter().map(|footnote| printable(footnote)).collect();
    let lines: Vec<_> =
        footnotes.iter().flat_map(|text| textwrap::wrap(text, (width / LETTER_WIDTH) as usize)).collect();
    let mut svg = String::new();
    let draw_all = || -> Drawn {
        let size = (width, height + LINE_HEIGHT * lines.len() as u32);
        let whole = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        whole.fill(&WHITE)?;
        let (picture, foot) = whole.split_vertically(height);
        draw(&picture)?;
        for (line, top) in lines.iter().zip((0..).step_by(LINE_HEIGHT as usize)) {
            foot.draw_text(line, &TextStyle::from(FOOTNOTE_FONT).color(&FOOTNOTE_COLOUR), (INDENT, top))?;
        }
        Ok(whole.present()?)
    };
    draw_all().expect("drawing into a string cannot fail");
    svg
}
