//! The runs of one `[[train]]`: every combination of its `grid`, with every one of its `seeds`.

use crate::flags::{folder_name, text_of};
use anyhow::{Context, Result, bail, ensure};
use gridsmith_eval::run::grid_suffix;
use toml::{Table, Value};

const MOST_RUNS: usize = 10_000;

#[derive(Clone)]
pub(crate) struct Combination {
    pub name: String,
    pub flags: Table,
    /// The value of each key of the grid.
    pub grid: Vec<(String, String)>,
}

pub(crate) fn expand(mut flags: Table) -> Result<Vec<Combination>> {
    let name = flags.remove("name").map(|name| text_of(&name));
    let mut grid = match flags.remove("grid") {
        Some(Value::Table(grid)) => grid,
        Some(_) => bail!("grid must be a table of lists, such as {{ width = [16, 32] }}"),
        None => Table::new(),
    };
    // The seed comes last in a name, however it is given.
    let seeds = [grid.remove("seed"), flags.remove("seeds")].into_iter().flatten();
    let axes: Vec<(String, Value)> = grid.into_iter().chain(seeds.map(|seeds| ("seed".into(), seeds))).collect();

    let mut runs = vec![Combination { name: String::new(), flags, grid: Vec::new() }];
    for (key, values) in axes {
        let values = values.as_array().filter(|values| !values.is_empty());
        let values = values.with_context(|| format!("the values of {key} must be a list that is not empty"))?;
        ensure!(!runs[0].flags.contains_key(&key), "{key} is given twice in one [[train]]");
        ensure!(runs.len() * values.len() <= MOST_RUNS, "a [[train]] may have at most {MOST_RUNS} runs");
        runs = runs.iter().flat_map(|run| values.iter().map(|value| run.with(&key, value))).collect();
    }
    for run in &mut runs {
        let model = run.flags.get("model").map(text_of).context("each [[train]] needs a model")?;
        let start = match &name {
            Some(name) if run.grid.iter().any(|(key, _)| key == "model") => format!("{name}-{model}"),
            Some(name) => name.clone(),
            None => model,
        };
        run.name = folder_name(start + &run.name)?;
    }
    Ok(runs)
}

impl Combination {
    /// This run with one more flag, which also goes on the end of its name.
    fn with(&self, key: &str, value: &Value) -> Combination {
        let (mut run, text) = (self.clone(), text_of(value));
        if key != "model" {
            run.name += &grid_suffix(key, &text);
        }
        run.flags.insert(key.into(), value.clone());
        run.grid.push((key.into(), text));
        run
    }
}
