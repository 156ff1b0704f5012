//! Where the commands meet the networks. Only training needs libtorch.

mod answering;
mod machine;
#[cfg(feature = "networks")]
mod training;

#[cfg(feature = "networks")]
#[allow(deprecated)]
pub use crate::compat::{evaluate, take_device, train};
pub use answering::{answerers, answerers_on, assess, load};
pub use machine::{ABSENT, describe, place};
#[cfg(feature = "networks")]
pub use training::{Interrupted, train_with_progress};
