//! Recipes, which chain gridsmith's stages from nothing to a scored model and a report.
//!
//! ```
//! use gridsmith_recipes::{Recipe, RunOptions};
//!
//! let recipe = Recipe::parse(
//!     r#"
//!     puzzle = "hitori"
//!     compare.baselines = { solvers = ["infer", "backtrack"], count = 3, runs = 1 }
//!     "#,
//! )?;
//! let folder = tempfile::tempdir()?;
//! recipe.run(folder.path(), &RunOptions::default(), &|note: String| eprintln!("{note}"))?;
//! assert!(folder.path().join("report.html").exists());
//! # Ok::<(), anyhow::Error>(())
//! ```

mod answers;
mod flags;
mod folder;
mod grid;
mod recipe;
#[cfg(feature = "networks")]
mod runs;
mod work;

pub use flags::RunOptions;
pub use recipe::Recipe;
pub use work::Findings;
