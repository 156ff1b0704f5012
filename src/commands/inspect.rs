use crate::console::{beside, say, say_json, table};
use crate::exit::Exit;
use anyhow::Result;
use gridsmith_data::inspect::{Group, Inspection, inspect};
use gridsmith_data::{Dataset, Rows, Split};
use std::path::PathBuf;

/// Show a dataset's counts, distributions and a few boards
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gridsmith inspect runs/data --show 10")]
pub struct Inspect {
    dir: PathBuf,
    /// Boards to show
    #[arg(long, default_value_t = 3, value_name = "N")]
    show: u64,
    #[arg(long)]
    json: bool,
}

impl Inspect {
    pub fn run(self) -> Result<Exit> {
        let dataset = Dataset::open(&self.dir)?;
        let summary = inspect(&dataset)?;
        if self.json {
            return Ok(say_json(&summary).map(|()| Exit::Done)?);
        }
        let Inspection { boards, shards, solvable, unique, labels_solved, labels_unsolved, labels_missing, .. } =
            summary;
        let splits: Vec<String> = summary.splits.iter().map(|(split, count)| format!("{count} {split}")).collect();
        say(format!("{boards} {} boards in {shards} shards: {}", dataset.puzzle.facts().title, splits.join(", ")))?;
        say(format!(
            "Solutions: {unique} boards have one, {} several, {} none",
            solvable.saturating_sub(unique),
            boards - solvable
        ))?;
        let labeler = gridsmith_puzzles::text::printable(&summary.settings.labeler);
        say(format!(
            "Labels, by {labeler}: {labels_solved} are solutions, {labels_unsolved} are not, {labels_missing} are missing"
        ))?;

        let Some(first) = summary.groups.first() else { return Ok(Exit::Done) };
        let headings =
            ["size", "grade", "boards"].into_iter().chain(first.measures.keys().copied()).map(String::from).collect();
        let row = |group: &Group| {
            let spreads = group.measures.values().map(|of| format!("{} / {} / {}", of.min, of.median, of.max));
            [group.size.clone(), group.grade.into(), group.boards.to_string()].into_iter().chain(spreads).collect()
        };
        let rows: Vec<Vec<String>> = [headings].into_iter().chain(summary.groups.iter().map(row)).collect();
        say(format!("\n{}\n(least / median / most)", table(&rows)))?;

        let split = Split::ALL.into_iter().find(|split| summary.splits[split] > 0).unwrap_or(Split::Train);
        for example in Rows::new(&dataset, split, None).sample(self.show)? {
            let grade = example
                .difficulty
                .map_or("ungraded".into(), |found| format!("{}, effort {}", found.grade, found.effort));
            let doubt = if example.flags.label_is_solution() { "" } else { "; the label is not a solution" };
            say(format!(
                "\n{split}: {grade}{doubt}\n{}",
                beside(dataset.puzzle, &example.board, example.has_label().then_some(&example.label))
            ))?;
        }
        Ok(Exit::Done)
    }
}
