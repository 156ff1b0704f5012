//! Released items that the product has moved on from.
#![allow(deprecated)]

pub use crate::lightup::Walls;
pub use crate::sudoku::Clues;
use crate::{
    BoardKind, Generator, Grade, Grid, OwnSettings, Puzzle, Size, Sizes, Span, Style, Symmetry, lightup, sudoku,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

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

pub(crate) fn complete_settings<P: Puzzle + ?Sized>(
    puzzle: &P,
    settings: &mut BoardSettings,
    size: Size,
) -> Result<(), String> {
    let mut style = Style::from(&*settings);
    style.own.check_belongs_to(puzzle)?;
    puzzle.complete_style(&mut style, size).map(|()| *settings = (&style).into())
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
