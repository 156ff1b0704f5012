//! Released items that the product has moved on from.
#![allow(deprecated)]

pub use crate::lightup::Walls;
pub use crate::sudoku::Clues;
use crate::{
    BoardKind, Generated, Generator, Grade, Grid, OwnSettings, Puzzle, Rng, Size, Sizes, Span, Style, Symmetry,
    lightup, sudoku,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::cell::RefCell;

/// A list of rows of whole numbers. Some programs write those as `1.0`.
#[deprecated(note = "use text::Row or text::read_answer, which read any form of grid")]
pub fn grid_from_json(value: &Value) -> Result<Grid, String> {
    let rows: Vec<Vec<f64>> = serde_json::from_value(value.clone())
        .map_err(|_| "a grid must be a list of rows, each a list of numbers".to_string())?;
    let code = |&number: &f64| crate::text::code_of(number).ok_or_else(|| format!("'{number}' is not a cell code"));
    rows.iter().map(|row| row.iter().map(code).collect()).collect::<Result<Vec<Vec<u8>>, _>>()?.try_into()
}

#[deprecated(note = "use Style")]
#[derive(clap::Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BoardSettings {
    #[arg(long)]
    pub size: Option<Sizes>,
    #[arg(long)]
    pub difficulty: Option<Span<Grade>>,
    #[arg(long, default_value_t = 0, requires = "difficulty")]
    pub climb: u32,
    #[arg(long, value_enum, default_value_t)]
    pub symmetry: Symmetry,
    #[arg(long)]
    pub walls: Option<Walls>,
    #[arg(long)]
    pub clues: Option<Clues>,
    #[arg(long, value_enum, default_value_t)]
    pub boards: BoardKind,
}

impl From<&BoardSettings> for Style {
    fn from(&BoardSettings { size, difficulty, climb, symmetry, walls, clues, boards }: &BoardSettings) -> Style {
        let mut own = OwnSettings::default();
        own.set(&lightup::WALLS, walls);
        own.set(&sudoku::CLUES, clues);
        Style { size, difficulty, effort: None, climb, symmetry, own, boards }
    }
}

impl From<&Style> for BoardSettings {
    fn from(&Style { size, difficulty, climb, symmetry, ref own, boards, .. }: &Style) -> BoardSettings {
        let (walls, clues) = (own.get(&lightup::WALLS), own.get(&sudoku::CLUES));
        BoardSettings { size, difficulty, climb, symmetry, walls, clues, boards }
    }
}

impl BoardSettings {
    pub fn resolved(self, puzzle: &dyn Puzzle) -> Result<BoardSettings, String> {
        Ok((&Style::from(&self).resolved(puzzle)?).into())
    }

    pub fn sizes(&self, puzzle: &dyn Puzzle) -> Result<Vec<Size>, String> {
        Style::from(self).sizes(puzzle)
    }
}

thread_local! {
    /// The puzzles whose default of a deprecated method is running, and that method.
    static ADAPTING: RefCell<Vec<(&'static str, &'static str)>> = RefCell::default();
}

/// Runs such a default. The newer method's default calls it back, which would go round for ever in a puzzle that has
/// neither.
fn adapt<T>(puzzle: &'static str, newer: &'static str, call: impl FnOnce() -> T) -> Result<T, String> {
    if ADAPTING.with_borrow(|running| running.contains(&(puzzle, newer))) {
        return Err(format!("the puzzle {puzzle} must implement Puzzle::{newer}"));
    }
    ADAPTING.with_borrow_mut(|running| running.push((puzzle, newer)));
    let result = call();
    ADAPTING.with_borrow_mut(Vec::pop);
    Ok(result)
}

pub(crate) fn generate<P: Puzzle + ?Sized>(
    puzzle: &P,
    settings: &BoardSettings,
    size: Size,
    grade: Option<Grade>,
    rng: &mut Rng,
) -> Option<Generated> {
    let made = adapt(puzzle.facts().name, "generator", || puzzle.generator(&settings.into(), size)(grade, rng));
    made.unwrap_or_else(|fault| panic!("{fault}"))
}

pub(crate) fn complete_settings<P: Puzzle + ?Sized>(
    puzzle: &P,
    settings: &mut BoardSettings,
    size: Size,
) -> Result<(), String> {
    let mut style = Style::from(&*settings);
    style.own.check_belongs_to(puzzle)?;
    adapt(puzzle.facts().name, "complete_style", || puzzle.complete_style(&mut style, size))??;
    *settings = (&style).into();
    Ok(())
}

pub(crate) fn complete_style<P: Puzzle + ?Sized>(puzzle: &P, style: &mut Style, size: Size) -> Result<(), String> {
    let mut settings = BoardSettings::from(&*style);
    puzzle
        .complete_settings(&mut settings, size)
        .map(|()| *style = Style { effort: style.effort, ..(&settings).into() })
}

pub(crate) fn generator<'a, P: Puzzle + ?Sized>(puzzle: &'a P, style: &Style, size: Size) -> Generator<'a> {
    let settings = BoardSettings::from(style);
    Box::new(move |grade, rng| puzzle.generate(&settings, size, grade, rng))
}

/// Stores each of these types as the text that it prints and parses.
#[deprecated(note = "derive serde_with's SerializeDisplay and DeserializeFromStr")]
#[macro_export]
macro_rules! serde_as_text {
    ($($name:ty),*) => {$(
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}
