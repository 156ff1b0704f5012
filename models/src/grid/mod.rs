//! The networks that see the grid, and no rules. They all run on libtorch.

mod choices;
mod one_pass;
pub(crate) mod paper;
pub(crate) mod resnet;
pub(crate) mod transformer;
