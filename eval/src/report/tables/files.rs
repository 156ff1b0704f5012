//! A study's files: every result as CSV, each table as CSV and LaTeX, and each plot as SVG and PDF.

use super::breakdown::{By, breakdowns};
use super::scores::{Marked, or_empty};
use super::summary::Summary;
use crate::report::draw::{self, write_figure};
use crate::report::render;
use crate::score::counts::{Stratum, grade_name};
use crate::{Assessment, FailedRun};
use gridsmith_data::export::spreadsheet_text;
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{InFile, Result};
use gridsmith_puzzles::Grade;
use gridsmith_puzzles::text::printable;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use strum::IntoEnumIterator;

/// How files of ours begin, which tells them from a user's.
pub const RESULTS_MARK: &str = "run,model,seed,";
const SUMMARY_MARK: &str = "run,given,parameters,";
const BY_PUZZLE_MARK: &str = "model and mode,";
const LATEX_MARK: &str = "% Made by gridsmith. It needs \\usepackage{booktabs}.";

fn write_csv(path: &Path, mark: &'static str, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    files::write_with(path, Existing::ReplaceMarked(mark), |out| {
        let mut table = csv::Writer::from_writer(out);
        for row in rows {
            table.write_record(row.iter().map(|cell| spreadsheet_text(cell))).in_file(path)?;
        }
        table.flush().in_file(path)
    })
}

/// A row for each run, exam, set, size, grade and limit on the loops, and one without figures for each run that failed.
pub fn write_results(path: &Path, runs: &[Assessment], failed: &[FailedRun]) -> Result<()> {
    const BEFORE: [&str; 3] = ["run", "model", "seed"];
    const AFTER: [&str; 10] =
        ["exam", "set", "size", "grade", "loops", "boards", "solved", "checked", "warnings", "puzzle"];
    const LAST: [&str; 2] = ["cells", "cell_accuracy"];
    let mut keys: Vec<&str> = Vec::new();
    for (key, _) in runs.iter().flat_map(|run| &run.grid).chain(failed.iter().flat_map(|run| &run.grid)) {
        if !BEFORE.contains(&&**key) && !keys.contains(&&**key) {
            keys.push(key);
        }
    }
    let sets = runs.iter().flat_map(Assessment::sets);
    let ks: BTreeSet<usize> = sets.flat_map(|set| set.score.shown_pass_at()).map(|(k, _)| k).collect();
    let headings = [&BEFORE[..], &keys, &AFTER].concat().into_iter().map(String::from);
    let mut rows = vec![headings.chain(ks.iter().map(|k| format!("pass@{k}"))).chain(LAST.map(String::from)).collect()];
    let start_of = |names: [String; 3], grid: &[(String, String)]| -> Vec<String> {
        let value = |key: &&str| or_empty(grid.iter().find(|own| own.0 == *key).map(|own| &own.1));
        names.into_iter().chain(keys.iter().map(value)).collect()
    };
    for run in runs {
        let start = start_of([run.name.clone(), run.config.model.clone(), or_empty(run.seed())], &run.grid);
        for set in run.sets() {
            let shown: Vec<usize> = set.score.shown_pass_at().map(|(k, _)| k).collect();
            for (&Stratum { size, grade, loops }, counts) in &set.score.strata {
                let mut row = start.clone();
                row.extend([
                    set.exam.clone(),
                    set.name.into(),
                    size.to_string(),
                    grade_name(grade).into(),
                    or_empty(loops),
                ]);
                let shares = counts.share_solved().map(|share| or_empty(Some(share).filter(|share| !share.is_nan())));
                row.extend([counts.boards.to_string(), shares.network, shares.checked]);
                row.extend([run.warnings_of(set, loops).join("; "), run.config.puzzle.clone()]);
                row.extend(ks.iter().map(|k| or_empty(shown.contains(k).then(|| counts.pass_at(*k)))));
                row.extend([counts.cells.open.to_string(), or_empty(counts.cells.accuracy())]);
                rows.push(row);
            }
        }
    }
    for run in failed {
        let mut row = start_of([run.name.clone(), run.model.clone(), run.seed.to_string()], &run.grid);
        row.resize(row.len() + AFTER.len() - 2, String::new());
        row.push(run.warning());
        row.resize(row.len() + 1 + ks.len() + LAST.len(), String::new());
        rows.push(row);
    }
    write_csv(path, RESULTS_MARK, rows)
}

pub fn write_figures(folder: &Path, runs: &[Assessment], summary: &Summary) -> Result<()> {
    write_csv(&folder.join("summary.csv"), SUMMARY_MARK, summary.numbers())?;
    write_latex(&folder.join("summary.tex"), &summary.notes().join(" "), &summary.marked_table())?;
    summary.picture().iter().try_for_each(|svg| write_figure(folder, "summary", svg))?;
    if let (Some(by_puzzle), Some((caption, marked))) = (&summary.by_puzzle, summary.by_puzzle()) {
        write_csv(&folder.join("by-puzzle.csv"), BY_PUZZLE_MARK, by_puzzle.numbers())?;
        write_latex(&folder.join("by-puzzle.tex"), caption, &marked)?;
    }
    for breakdown in breakdowns(runs) {
        let name = breakdown.name();
        write_csv(&folder.join(format!("{name}.csv")), breakdown.by.headings(), breakdown.numbers())?;
        write_latex(&folder.join(format!("{name}.tex")), &breakdown.caption(), &breakdown.table())?;
        breakdown.pictures(&summary.styles).iter().try_for_each(|(name, svg)| write_figure(folder, name, svg))?;
    }
    Ok(())
}

/// Removes what [`write_figures`] wrote into a folder. A file under another name, or without our mark, is the user's.
pub fn remove_figures(folder: &Path) -> Result<()> {
    let mut marks = vec![SUMMARY_MARK, BY_PUZZLE_MARK, LATEX_MARK, draw::MARK, render::PDF_MARK];
    marks.extend(By::iter().map(By::headings));
    let mut endings: Vec<String> = By::iter().map(|by| format!("-by-{by}")).collect();
    let grades = Grade::ALL.into_iter().map(Some).chain([None]);
    endings.extend(grades.map(|grade| format!("-by-size-and-grade-{}", grade_name(grade))));
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry.in_file(folder)?.path();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let has_our_name =
            ["summary", "by-puzzle"].contains(&&*stem) || endings.iter().any(|ending| stem.ends_with(ending));
        if has_our_name && marks.iter().any(|mark| files::has_mark(&path, mark).unwrap_or(false)) {
            fs::remove_file(&path).in_file(&path)?;
        }
    }
    Ok(())
}

fn latex_text(text: &str) -> String {
    let escaped = |symbol: char| match symbol {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{symbol}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' | '>' | '|' => format!("${symbol}$"),
        // At the start of a row, these would be taken as arguments of the line break before.
        '[' | '*' => format!("{{{symbol}}}"),
        _ => symbol.into(),
    };
    printable(text).chars().map(escaped).collect()
}

fn write_latex(path: &Path, caption: &str, Marked { table, footnotes }: &Marked) -> Result<()> {
    const FOOTNOTE_WIDTH: usize = 80;
    let line = |row: &Vec<String>| row.iter().map(|cell| latex_text(cell)).collect::<Vec<_>>().join(" & ") + " \\\\";
    let mut lines = vec![LATEX_MARK.into(), format!("% {}", printable(caption))];
    lines.push(format!("\\begin{{tabular}}{{l{}}}", "r".repeat(table[0].len() - 1)));
    lines.extend(["\\toprule".into(), line(&table[0]), "\\midrule".into()]);
    lines.extend(table[1..].iter().map(line));
    lines.push("\\bottomrule".into());
    for text in footnotes.iter().flat_map(|footnote| textwrap::wrap(footnote, FOOTNOTE_WIDTH)) {
        lines.push(format!("\\multicolumn{{{}}}{{l}}{{\\footnotesize {}}} \\\\", table[0].len(), latex_text(&text)));
    }
    lines.push("\\end{tabular}\n".into());
    files::write(path, Existing::ReplaceMarked(LATEX_MARK), lines.join("\n").as_bytes())
}
