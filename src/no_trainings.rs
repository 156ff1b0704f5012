//! Stands in for `trainings` in a build without libtorch.

use crate::RunOptions;
use crate::networks::ABSENT;
use crate::recipe::Recipe;
use anyhow::{Result, bail};
use gridsmith_data::Part;
use gridsmith_eval::report::{Assessment, FailedRun};
use std::marker::PhantomData;
use std::path::Path;

pub(crate) struct Trainings<'a>(PhantomData<&'a Recipe>);

#[derive(Default)]
pub(crate) struct Share {
    pub runs: Vec<usize>,
}

pub(crate) fn plan<'a>(recipe: &'a Recipe, _: &Path, _: &RunOptions) -> Result<Trainings<'a>> {
    if recipe.trainings.is_empty() {
        Ok(Trainings(PhantomData))
    } else {
        bail!("the recipe trains a model, but {ABSENT}")
    }
}

impl Trainings<'_> {
    pub fn share(&self, _: Option<Part>, _: Option<usize>) -> Result<Share> {
        Ok(Share::default())
    }

    pub fn data_of(&self, _: &Share) -> Result<Vec<&str>> {
        Ok(Vec::new())
    }

    pub fn train(&self, _: &Share) -> Result<Vec<FailedRun>> {
        Ok(Vec::new())
    }

    pub fn run(&self, _: &Share) -> Result<(Vec<Assessment>, Vec<FailedRun>)> {
        Ok(Default::default())
    }
}
