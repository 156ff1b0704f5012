//! Released items that the product has moved on from.

use crate::Grid;
use serde_json::Value;

/// A list of rows of whole numbers. Some programs write those as `1.0`.
#[deprecated(note = "use text::Row or text::read_answer, which read any form of grid")]
pub fn grid_from_json(value: &Value) -> Result<Grid, String> {
    let rows: Vec<Vec<f64>> = serde_json::from_value(value.clone())
        .map_err(|_| "a grid must be a list of rows, each a list of numbers".to_string())?;
    let code = |&number: &f64| crate::text::code_of(number).ok_or_else(|| format!("'{number}' is not a cell code"));
    rows.iter().map(|row| row.iter().map(code).collect()).collect::<Result<Vec<Vec<u8>>, _>>()?.try_into()
}
