//! A folder for Hugging Face's `datasets` and its Hub: a Parquet file for each split of each dataset, and a card.

mod card;
mod configuration;
mod options;
mod rows;

use super::ExportOptions;
use crate::files::{self, Existing, Lock};
use crate::read::hub_folder::{CARD, FILES};
use crate::{Dataset, Error, InFile, Result, Watcher};
pub use options::HubOptions;
pub use rows::Painter;
use rows::RowWriter;
use std::collections::BTreeMap;
use std::path::Path;

/// Writes datasets of any puzzles into one folder, and returns the number of rows.
pub(super) fn write(
    datasets: &[Dataset],
    options: &ExportOptions,
    extras: &HubOptions,
    paint: Painter,
    folder: &Path,
    watcher: &dyn Watcher,
) -> Result<u64> {
    extras.check()?;
    let configurations = configuration::of_datasets(datasets, options)?;
    let writers = configurations.iter().map(|configuration| RowWriter::new(datasets, configuration, extras, paint));
    let writers = writers.collect::<Result<Vec<_>, _>>()?;

    let (card_path, mut checksums) = (folder.join(CARD), BTreeMap::new());
    let draft = card::text(&configurations, extras, &checksums);
    let is_begun = std::fs::read_to_string(&card_path).is_ok_and(|earlier| card::are_of_one_export(&earlier, &draft));
    let _lock = Lock::folder(folder, if is_begun { &[CARD] } else { &FILES })?;
    if !is_begun && card_path.exists() {
        return Err(Error::new(folder, "it holds another export: choose a new or empty folder"));
    }
    // The card goes first. It lists the files, so that every reader misses those of an export that was cut short.
    if !is_begun {
        files::write(&card_path, Existing::Refuse, draft.as_bytes())?;
    }
    let (mut done, progress) = (0, watcher.meter("Exporting", None));
    for (configuration, writer) in configurations.iter().zip(writers) {
        for file in configuration.files() {
            let path = folder.join(&file.name);
            let mut count = |rows: usize| {
                done += rows as u64;
                progress(done);
            };
            files::write_with(&path, Existing::Refuse, |out| writer.write(&file, &mut count, out, &path))?;
            checksums.insert(file.name, files::sha256_of_file(&path)?);
        }
    }
    let card = card::text(&configurations, extras, &checksums);
    files::write_with(&card_path, Existing::Replace, |out| out.write_all(card.as_bytes()).in_file(&card_path))?;
    if !extras.with.is_empty() && extras.license.is_none() {
        watcher.warn("the card names no licence. Give one with --license before you publish it");
    }
    Ok(done)
}
