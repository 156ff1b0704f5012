//! Where the commands meet the networks. Only training needs libtorch.

mod answering;
mod machine;
#[cfg(feature = "networks")]
mod out_of_memory;
#[cfg(feature = "networks")]
mod signals;
#[cfg(feature = "networks")]
mod training;

#[cfg(feature = "networks")]
#[allow(deprecated)]
pub use crate::compat::{evaluate, take_device, train};
pub use answering::{answerers, answerers_on, assess, load};
pub(crate) use answering::{assess_each, examined_puzzles, load_for, of_net};
pub(crate) use machine::try_each;
pub use machine::{ABSENT, describe, place};
#[cfg(feature = "networks")]
pub(crate) use out_of_memory::as_error;
#[cfg(feature = "networks")]
pub(crate) use signals::{stop_trainings, while_training};
#[cfg(feature = "networks")]
pub(crate) use training::train_on_several;
#[cfg(feature = "networks")]
pub use training::{Interrupted, train_with_progress};
