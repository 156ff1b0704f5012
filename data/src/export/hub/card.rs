//! The dataset card of a Parquet export. Like its files, it depends on the datasets and the flags alone.

use super::configuration::{Configuration, File};
use super::options::{Extra, HubOptions};
use crate::dataset::readme;
use crate::{Split, files};
use gridsmith_puzzles::Puzzle;
use std::collections::BTreeMap;

/// `datasets` knows a folder in its cache by its name and its configurations alone, so each says what its files hold.
const DESCRIPTION: &str = "  description: ";

/// By the name of each file that is written.
type Checksums = BTreeMap<String, String>;

/// The Hub's, by split.
const SPLIT_NAMES: [&str; 3] = ["train", "validation", "test"];

const COLUMNS: &str = "\
| Column | Content |
|---|---|
| `id` | The board's name. One that ends in `~N` is a disguise of the board before it |
| `board`, `solution` | Lists of rows of cell codes. `solution` is null where none is known |
| `split` | `train`, `val` or `test` |
| `grade` | `easy`, `medium`, `hard` or `expert`. Null unless the board has exactly one solution |
| `effort` | A finer measure of the deduction that the board needs |
";

/// Whether two cards differ only in how far their files were written.
pub(super) fn are_of_one_export(one: &str, other: &str) -> bool {
    let is_settled = |line: &&str| !line.starts_with(DESCRIPTION);
    one.lines().filter(is_settled).eq(other.lines().filter(is_settled))
}

pub(super) fn text(configurations: &[Configuration], extras: &HubOptions, checksums: &Checksums) -> String {
    let mut puzzles: Vec<&dyn Puzzle> = Vec::new();
    for puzzle in configurations.iter().map(|configuration| configuration.export.dataset.puzzle) {
        if puzzles.iter().all(|known| known.facts().name != puzzle.facts().name) {
            puzzles.push(puzzle);
        }
    }
    let title = puzzles.iter().map(|puzzle| puzzle.facts().title).collect::<Vec<_>>().join(", ") + " puzzles";
    let header =
        format!("---\n{}\nconfigs:\n{}---", tags(&title, &puzzles, extras), configs(configurations, checksums));
    let mut sections = vec![header, format!("# {title}")];
    sections.extend([task(extras), columns(configurations, extras)]);
    sections.extend(configurations.iter().map(section));
    sections.extend(extras.license.iter().map(|name| format!("## Licence\n\n`{name}`")));
    sections.push(commands(configurations, extras));
    sections.join("\n\n") + "\n"
}

fn tags(title: &str, puzzles: &[&dyn Puzzle], extras: &HubOptions) -> String {
    let mut lines = vec![format!("pretty_name: {title}")];
    lines.extend(extras.license.iter().map(|name| format!("license: \"{name}\"")));
    if extras.has_questions() {
        let task = if extras.board_in_image { "image-text-to-text" } else { "text-generation" };
        lines.push(format!("language:\n- en\ntask_categories:\n- {task}"));
    }
    lines.push("tags:\n- gridsmith".into());
    lines.extend(puzzles.iter().map(|puzzle| format!("- {}", puzzle.facts().name)));
    lines.join("\n")
}

fn configs(configurations: &[Configuration], checksums: &Checksums) -> String {
    let in_default = configurations.iter().flat_map(Configuration::files).filter(|file| !file.holds_repeats);
    let mut text = config("default", &in_default.collect::<Vec<_>>(), checksums);
    for configuration in configurations {
        text.extend(configuration.name.iter().map(|name| config(name, &configuration.files(), checksums)));
    }
    text
}

fn config(name: &str, files: &[File], checksums: &Checksums) -> String {
    let sums: Option<String> = files.iter().map(|file| checksums.get(&file.name).cloned()).collect();
    let description = sums.map_or("Unfinished".into(), |sums| format!("Checksum {}", files::sha256(sums.as_bytes())));
    let mut text = format!("- config_name: {name}\n{DESCRIPTION}{description}\n  data_files:\n");
    for split in Split::ALL {
        let paths: String =
            files.iter().filter(|file| file.split == split).map(|file| format!("    - {}\n", file.name)).collect();
        if !paths.is_empty() {
            text += &format!("  - split: {}\n    path:\n{paths}", SPLIT_NAMES[split as usize]);
        }
    }
    text
}

fn task(extras: &HubOptions) -> String {
    let mut text =
        "## The task\n\nSolve each board. An answer is right if the whole grid obeys every rule of its puzzle. \
        No puzzle is in two splits, even turned, mirrored or renumbered."
            .to_string();
    if extras.has(Extra::Prompts) {
        text += " A model is given `prompt`, and puts its grid between `<answer>` and `</answer>`.";
    }
    if extras.board_in_image {
        text += " The board is only in `image`.";
    }
    if extras.examples > 0 {
        text += &format!(" Each prompt begins with solved boards of the training split: {} of them.", extras.examples);
    }
    text + " With a line of JSON for each answer, which has the board's `id` and the model's `response`, this scores it:\n\n    \
        gridsmith report --boards FOLDER --only test --answers NAME=replies.jsonl --out report.html"
}

fn columns(configurations: &[Configuration], extras: &HubOptions) -> String {
    let more = [
        (configurations.len() > 1 || !extras.with.is_empty(), "`puzzle` | The puzzle's name"),
        (extras.has(Extra::Prompts), "`prompt` | Chat messages with the rules, the board and the form of the answer"),
        (extras.has(Extra::Prompts), "`answer` | The solution in that form"),
        (
            extras.has(Extra::Traces),
            "`steps` | Each deduction and its reason, as JSON. Null unless there is exactly one solution, and its steps are not too many",
        ),
        (extras.has(Extra::Traces), "`reasoning` | The same solution as a player would tell it"),
        (
            extras.has(Extra::Messages),
            "`messages` | A chat for supervised training: the rules and the board, then any reasoning and the answer. Null where no solution is known",
        ),
        (extras.has(Extra::Images), "`image` | The board as a PNG picture"),
    ];
    let more: String = more.iter().filter(|(is_there, _)| *is_there).map(|(_, row)| format!("| {row} |\n")).collect();
    format!("## Columns\n\n{COLUMNS}{more}").trim_end().into()
}

fn section(configuration: &Configuration) -> String {
    let (export, puzzle) = (&configuration.export, configuration.export.dataset.puzzle);
    let count = |split: Split| format!("{} in `{}`", export.count(split), SPLIT_NAMES[split as usize]);
    let counts = export.splits().filter(|&split| export.count(split) > 0).map(count).collect::<Vec<_>>().join(", ");
    let sizes = export.dataset.sizes();
    let areas = sizes.iter().map(|&size| puzzle.area(size).to_string()).collect::<Vec<_>>().join(", ");
    let name = match (&configuration.name, configuration.repeats()) {
        (None, _) => String::new(),
        (Some(name), 0) => format!("The configuration `{name}`, and a part of `default`. "),
        (Some(name), repeats) => {
            format!("The configuration `{name}`. Of its boards, `default` has {repeats} from an earlier one. ")
        }
    };
    let (title, area) = (puzzle.facts().title, puzzle.area(sizes[0]));
    let (rules, codes) = (puzzle.facts().notation.rules(sizes[0]), readme::cell_codes(puzzle));
    format!(
        "## {title}\n\n{name}The rows: {counts}. The sizes: {areas}.\n\nThe rules, as for {area}: {rules}\n\n{codes}"
    )
}

fn commands(configurations: &[Configuration], extras: &HubOptions) -> String {
    let Configuration { export, .. } = &configurations[0];
    let (mut remarks, mut text, mut folders) = (String::new(), String::new(), Vec::new());
    for Configuration { name, export, .. } in configurations {
        let suffix = name.as_ref().map_or(String::new(), |name| format!("-{name}"));
        text += &format!("    {}{suffix}\n", readme::command(&export.dataset.contents));
        remarks += &format!("- `DIR{suffix}`: {}.\n", readme::remaking(&export.dataset.contents));
        folders.push(format!("DIR{suffix}"));
    }
    let (options, with) = (export.options, extras.with.iter().map(Extra::to_string).collect::<Vec<_>>().join(","));
    let flags = [
        options.only.map(|split| format!(" --only {split}")),
        (options.augment > 0).then(|| format!(" --augment {} --seed {}", options.augment, options.seed)),
        (!with.is_empty()).then(|| format!(" --with {with}")),
        extras.board_in_image.then(|| " --board-in-image".into()),
        (extras.examples > 0).then(|| format!(" --examples {}", extras.examples)),
        extras.worked.then(|| " --worked".into()),
        extras.license.as_ref().map(|name| format!(" --license {name}")),
    ];
    let flags: String = flags.into_iter().flatten().collect();
    text += &format!("    gridsmith export {} --format parquet{flags} --out FOLDER", folders.join(" "));
    format!("## Making it again\n\n{remarks}\nThe commands:\n\n{text}")
}
