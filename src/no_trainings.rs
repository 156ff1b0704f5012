//! Stands in for `trainings` in a build without libtorch.

use crate::networks::ABSENT;
use crate::recipe::Recipe;
use anyhow::{Result, bail};
use gridsmith_eval::report::{Assessment, FailedRun};
use std::path::Path;

pub(crate) struct Trainings;

pub(crate) fn plan(recipe: &Recipe, _: &Path, _: Option<f64>, _: &str) -> Result<Trainings> {
    if recipe.trainings.is_empty() { Ok(Trainings) } else { bail!("the recipe trains a model, but {ABSENT}") }
}

impl Trainings {
    pub fn check(&self) -> Result<()> {
        Ok(())
    }

    pub fn run(&self) -> Result<(Vec<Assessment>, Vec<FailedRun>)> {
        Ok(Default::default())
    }
}
