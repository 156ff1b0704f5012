use crate::console;
use crate::exit::Exit;
use anyhow::Result;
use gridsmith_data::Dataset;
use std::path::PathBuf;

/// Join the parts of `generate --part` into the dataset that one machine would have made
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridsmith merge runs/parts/* --out runs/data")]
pub struct Merge {
    #[arg(required = true, value_name = "PART")]
    parts: Vec<PathBuf>,
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Merge {
    pub fn run(self) -> Result<Exit> {
        let parts = gridsmith_data::Parts::open(&self.parts)?;
        let bar = console::bar("Merging", Some(parts.count()));
        parts.merge(&self.out, &|done| bar.set_position(done))?;
        drop(bar);
        console::say(format!("{} holds {} boards", self.out.display(), Dataset::open(&self.out)?.count(None)))?;
        Ok(Exit::Done)
    }
}
