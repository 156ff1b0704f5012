//! Stands in for `trainings` in a build without libtorch.

use crate::networks::ABSENT;
use crate::recipe::Recipe;
use anyhow::{Result, bail};
use gridsmith_eval::report::Assessment;
use std::path::Path;

pub(crate) struct Trainings;

pub(crate) fn plan(recipe: &Recipe, _: Option<f64>, _: &str) -> Result<Trainings> {
    if recipe.trainings.is_empty() { Ok(Trainings) } else { bail!("the recipe trains a model, but {ABSENT}") }
}

impl Trainings {
    pub fn check(&self, _: &Path) -> Result<()> {
        Ok(())
    }

    pub fn run(&self, _: &Path) -> Result<Vec<Assessment>> {
        Ok(Vec::new())
    }
}
