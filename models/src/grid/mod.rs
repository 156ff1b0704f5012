//! The networks that see the grid, and no rules. They all run on libtorch.

mod block;
mod choices;
mod one_pass;
pub(crate) mod paper;
mod passes;
pub(crate) mod recurrent;
pub(crate) mod resnet;
pub(crate) mod transformer;
