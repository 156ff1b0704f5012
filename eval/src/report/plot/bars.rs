//! A bar for each of some shares.

use super::canvas::{self, Area, Drawn, FONT};
use super::pen;
use crate::percent;
use crate::statistics::Estimate;
use gridsmith_puzzles::text::printable;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const ROW: i32 = 24;
const WHOLE_BAR: i32 = 420;
const THIN_BAR: i32 = 4;
const LETTER: i32 = 8;
/// The room for a share in words.
const SHARE: i32 = 8 * LETTER;
const GREY: RGBColor = RGBColor(150, 155, 165);

pub(crate) struct Bar {
    pub name: String,
    pub share: f64,
    pub interval: Option<Estimate>,
    /// Its place among the models of a report, unless it is only there to measure them by.
    pub model: Option<usize>,
    /// The share of its training boards, which gets a thin bar below, and how many of those it had.
    pub training: Option<(f64, Option<u64>)>,
}

impl Bar {
    fn training_note(&self) -> String {
        match self.training {
            Some((share, Some(boards))) => format!("thin bar: {} in training, on {boards} boards", percent(share)),
            Some((share, None)) => format!("thin bar: {} in training", percent(share)),
            None => String::new(),
        }
    }
}

pub(crate) fn bars(title: &str, bars: &[Bar], footnotes: &[String]) -> String {
    let left = LETTER * (2 + bars.iter().map(|bar| bar.name.chars().count()).max().unwrap_or(0) as i32);
    let notes = LETTER * (2 + bars.iter().map(|bar| bar.training_note().len()).max().unwrap_or(0) as i32);
    let (width, height) = (left + WHOLE_BAR + SHARE + notes, ROW * (bars.len() as i32 + 1) + ROW / 2);
    canvas::svg((width as u32, height as u32), footnotes, |area| draw(area, left, title, bars))
}

fn draw(area: &Area, left: i32, title: &str, bars: &[Bar]) -> Drawn {
    let aligned = |side| TextStyle::from(FONT).pos(Pos::new(side, VPos::Center));
    let x_of = |share: f64| left + (share * f64::from(WHOLE_BAR)).round() as i32;
    area.draw_text(title, &aligned(HPos::Left), (left, ROW / 2))?;
    for (bar @ Bar { name, share, interval, model, training }, row) in bars.iter().zip(1..) {
        let (top, middle, bottom) = (ROW * row + 3, ROW * row + ROW / 2, ROW * (row + 1) - 3);
        area.draw(&Rectangle::new([(left, top), (left + WHOLE_BAR, bottom)], BLACK.mix(0.05).filled()))?;
        let colour = model.map_or(GREY, pen::colour);
        let split = bottom - if training.is_some() { THIN_BAR } else { 0 };
        area.draw(&Rectangle::new([(left, top), (x_of(*share), split)], colour.mix(0.75).filled()))?;
        if let Some((share, _)) = *training {
            area.draw(&Rectangle::new([(left, split + 1), (x_of(share), bottom)], BLACK.mix(0.7).filled()))?;
            area.draw_text(&bar.training_note(), &aligned(HPos::Left), (left + WHOLE_BAR + SHARE + LETTER, middle))?;
        }
        if let Some(Estimate { low, high, .. }) = *interval {
            area.draw(&PathElement::new([(x_of(low), middle), (x_of(high), middle)], BLACK))?;
            for end in [low, high].map(x_of) {
                area.draw(&PathElement::new([(end, middle - 4), (end, middle + 4)], BLACK))?;
            }
        }
        area.draw_text(&printable(name), &aligned(HPos::Right), (left - LETTER, middle))?;
        area.draw_text(&percent(*share), &aligned(HPos::Left), (left + WHOLE_BAR + LETTER, middle))?;
    }
    Ok(())
}
