//! A puzzle of the user's own.

use crate::convert::{Array, Warnings, exception};
use crate::one_board::Statement;
use crate::work;
use anyhow::Error;
use gridsmith::AnswererFlags;
use gridsmith_data::parse_flags;
use gridsmith_puzzles::own_rules;
use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pyclass(module = "gridsmith._native")]
pub struct Rules(own_rules::Rules);

#[derive(IntoPyObject)]
pub struct Found<'py> {
    status: &'static str,
    values: Option<Array<'py, bool>>,
    evaluations: u64,
    warnings: Vec<String>,
}

#[pymethods]
impl Rules {
    #[new]
    fn new() -> Rules {
        Rules(own_rules::Rules::default())
    }

    fn copy(&self) -> Rules {
        Rules(self.0.clone())
    }

    fn to_json(&self) -> PyResult<String> {
        serde_json::to_string(&self.0).map_err(exception)
    }

    #[staticmethod]
    fn from_json(text: &str) -> PyResult<Rules> {
        serde_json::from_str(text).map(Rules).map_err(exception)
    }

    fn check(&self, values: Vec<bool>) -> PyResult<Vec<&str>> {
        self.0.check(&values).map_err(PyValueError::new_err)
    }

    fn statement<'py>(&self, py: Python<'py>) -> Statement<'py> {
        Statement::new(py, self.0.bare_graph())
    }

    fn variables(&mut self, count: usize, helper: bool) -> PyResult<Vec<i64>> {
        Ok(self.0.variables(count, helper).map_err(PyValueError::new_err)?.collect())
    }

    fn count(&mut self, literals: Vec<i64>, least: usize, most: usize, name: &str) -> PyResult<()> {
        self.0.count(&literals, least, most, name).map_err(PyValueError::new_err)
    }

    fn connected(&mut self, rows: Vec<Vec<i64>>, name: &str) -> PyResult<()> {
        self.0.connected(&rows, name).map_err(PyValueError::new_err)
    }

    fn solve<'py>(&self, py: Python<'py>, flags: Vec<String>) -> PyResult<Found<'py>> {
        let (rules, flags): (_, AnswererFlags) = (self.0.clone(), parse_flags(flags).map_err(exception)?);
        let (answer, warnings) = work::run(py, 0, move |_| {
            let warnings = Warnings::default();
            Ok((flags.answer_rules(&rules, &warnings)?, warnings.into_list()))
        })?;
        let values = answer.values.map(|values| values.into_pyarray(py));
        Ok(Found { status: answer.status.name(), values, evaluations: answer.evaluations, warnings })
    }

    /// The steps as JSON, and whether there is just one solution.
    fn explain(&self, py: Python) -> PyResult<(String, bool)> {
        let rules = self.0.clone();
        work::run(py, 0, move |_| {
            let (steps, is_unique) = rules.explain().map_err(Error::msg)?;
            Ok((serde_json::to_string(&steps)?, is_unique))
        })
    }

    fn difficulty(&self, py: Python) -> PyResult<(&'static str, u32)> {
        let rules = self.0.clone();
        let difficulty = work::run(py, 0, move |_| rules.grade().map_err(Error::msg))?;
        Ok((difficulty.grade.name(), difficulty.effort))
    }
}
