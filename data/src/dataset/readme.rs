//! The README that each dataset gets. Like all its files, it depends on the settings alone.

use crate::{Contents, Split};
use gridsmith_puzzles::Puzzle;
use gridsmith_puzzles::text::printable;
use serde_json::Value;

/// Quotes a word for a POSIX shell.
fn quoted(word: &str) -> String {
    let plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "%./_-".contains(c));
    if plain { word.into() } else { format!("'{}'", printable(word).replace('\'', r"'\''")) }
}

/// The command that makes a dataset again, in `DIR`.
pub(crate) fn command(manifest: &Contents) -> String {
    let (puzzle, settings) = (manifest.puzzle.as_str(), &manifest.settings);
    let mut words = vec!["gridsmith".to_string()];
    let mut flags = serde_json::to_value(settings).unwrap_or_default();
    if let Some(imported) = &settings.imported {
        words.extend(["import".into(), puzzle.into()]);
        words.extend(imported.files.iter().map(|(name, _)| quoted(&format!("./{name}"))));
        let split = Some(&flags["split"]).filter(|_| imported.as_split.is_none());
        flags = serde_json::json!({"split": split, "as": imported.as_split, "boards": flags["boards"], "shard_size": flags["shard_size"]});
    } else {
        words.extend(["generate".into(), puzzle.into()]);
    }
    let tuning = flags["tuning"].as_object().into_iter().flatten();
    for (name, value) in flags.as_object().into_iter().flatten().chain(tuning) {
        match value {
            Value::Null | Value::Object(_) => continue,
            _ if name == "climb" && value == 0 => continue,
            Value::String(text) => words.push(format!("--{} {}", name.replace('_', "-"), quoted(text))),
            _ => words.push(format!("--{} {value}", name.replace('_', "-"))),
        }
    }
    words.join(" ") + " --out DIR"
}

/// What its [`command`] is good for.
pub(crate) fn remaking(manifest: &Contents) -> String {
    let generator = manifest.generator;
    match manifest.begun_by {
        Some(earlier) => format!(
            "No command makes it again: generator {earlier} began it, and generator {generator} finished it. Its \
             command gives other boards of the same kind"
        ),
        None => format!("Make it again, byte for byte, with a gridsmith whose generator is version {generator}"),
    }
}

pub(crate) fn cell_codes(puzzle: &dyn Puzzle) -> String {
    let [board, label] = puzzle.facts().notation.code_legend();
    format!("The cell codes, top row first:\n\n- In a board: {board}.\n- In a label or a solution: {label}.")
}

pub(crate) fn text(puzzle: &dyn Puzzle, manifest: &Contents) -> String {
    let count =
        |split| manifest.shards.iter().filter(|shard| shard.split == split).map(|shard| shard.count).sum::<u64>();
    let [train, val, test] = Split::ALL.map(count);
    let (title, total) = (puzzle.facts().title, train + val + test);
    let first = manifest.shards.first().map_or(Split::Train, |shard| shard.split);
    let (codes, command, remaking) = (cell_codes(puzzle), command(manifest), remaking(manifest));
    format!(
        r#"# {total} {title} boards

{train} for training, {val} for validation and {test} for testing. No two are the same puzzle, even in disguise.
`manifest.json` lists the shards. Each holds one board size, in these arrays:

| Array | Type | Content |
|---|---|---|
| `boards`, `labels` | `uint8 [count, rows, cols]` | The cell codes below. A label of all 255 is no label |
| `grades` | `uint8 [count]` | 0 easy, 1 medium, 2 hard, 3 expert, 255 ungraded |
| `effort` | `uint32 [count]` | a finer measure of difficulty |
| `flags` | `uint8 [count]` | the sum of 1: has a solution, 2: exactly one, 4: the label is a solution |
| `fingerprints` | `uint64 [count]` | the same for the same puzzle in any disguise |

{codes}

Load it, from this folder:

```python
import json
import numpy as np

shards = [s for s in json.load(open("manifest.json"))["shards"] if s["split"] == "{first}"]
boards = [np.load(s["files"]["boards"]["path"], mmap_mode="r") for s in shards]
labels = [np.load(s["files"]["labels"]["path"], mmap_mode="r") for s in shards]
```

{remaking}:

    {command}
"#
    )
}
