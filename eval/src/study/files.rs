//! A study's files: every result as CSV, each table as CSV and LaTeX, and each plot as SVG.

use super::{Breakdown, breakdowns, grade_name};
use crate::Stratum;
use crate::draw::{self, write_svg};
use crate::report::tables::Marked;
use crate::report::{Assessment, FailedRun, Summary};
use crate::statistics::Spread;
use gridsmith_data::export::spreadsheet_text;
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{Context, Result};
use gridsmith_puzzles::Grade;
use gridsmith_puzzles::text::printable;
use std::fs;
use std::path::Path;

/// How files of ours begin, which tells them from a user's.
pub const RESULTS_MARK: &str = "run,model,seed,";
const BREAKDOWN_HEADINGS: &str = "runs,size,grade,loops,seeds,boards,solved,solved_sd,checked,checked_sd";
const SUMMARY_MARK: &str = "run,given,parameters,";
const BY_PUZZLE_MARK: &str = "model and mode,";
const LATEX_MARK: &str = "% Made by gridsmith. It needs \\usepackage{booktabs}.";

fn write_csv(path: &Path, mark: &'static str, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
    files::write_with(path, Existing::ReplaceMarked(mark), |out| {
        let mut table = csv::Writer::from_writer(out);
        for row in rows {
            table.write_record(row.iter().map(|cell| spreadsheet_text(cell))).at(path)?;
        }
        table.flush().at(path)
    })
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map_or_else(String::new, |value| value.to_string())
}

/// A row for each run, exam, set, size, grade and limit on the loops.
pub fn write_results(path: &Path, runs: &[Assessment]) -> Result<()> {
    write_results_with_failed(path, runs, &[])
}

/// The same, and a row without figures for each run that failed.
pub fn write_results_with_failed(path: &Path, runs: &[Assessment], failed: &[FailedRun]) -> Result<()> {
    const BEFORE: [&str; 3] = ["run", "model", "seed"];
    const AFTER: [&str; 10] =
        ["exam", "set", "size", "grade", "loops", "boards", "solved", "checked", "warnings", "puzzle"];
    let mut keys: Vec<&str> = Vec::new();
    for (key, _) in runs.iter().flat_map(|run| &run.grid).chain(failed.iter().flat_map(|run| &run.grid)) {
        if !BEFORE.contains(&&**key) && !keys.contains(&&**key) {
            keys.push(key);
        }
    }
    let mut rows = vec![[&BEFORE[..], &keys, &AFTER].concat().into_iter().map(String::from).collect()];
    let start_of = |names: [String; 3], grid: &[(String, String)]| -> Vec<String> {
        let value = |key: &&str| or_empty(grid.iter().find(|own| own.0 == *key).map(|own| &own.1));
        names.into_iter().chain(keys.iter().map(value)).collect()
    };
    for run in runs {
        let start = start_of([run.name.clone(), run.config.model.clone(), or_empty(run.seed())], &run.grid);
        for Stratum { exam, set, size, grade, loops, boards, solved, warnings } in &run.strata {
            let mut row = start.clone();
            row.extend([exam.clone(), set.to_string(), size.to_string(), grade_name(*grade).into(), or_empty(*loops)]);
            let shares = solved.map(|count| or_empty(count.map(|count| count as f64 / *boards as f64)));
            row.extend([boards.to_string(), shares.network, shares.checked, warnings.join("; ")]);
            row.push(run.config.puzzle.clone());
            rows.push(row);
        }
    }
    for run in failed {
        let mut row = start_of([run.name.clone(), run.model.clone(), run.seed.to_string()], &run.grid);
        row.resize(row.len() + AFTER.len() - 2, String::new());
        row.extend([run.warning(), String::new()]);
        rows.push(row);
    }
    write_csv(path, RESULTS_MARK, rows)
}

pub fn write_figures(folder: &Path, runs: &[Assessment], summary: &Summary) -> Result<()> {
    let table = summary.table_with_warnings();
    let blank = |cell: &String| if cell == "-" { String::new() } else { cell.clone() };
    write_csv(&folder.join("summary.csv"), SUMMARY_MARK, table.iter().map(|row| row.iter().map(blank).collect()))?;
    write_latex(&folder.join("summary.tex"), &summary.notes().join(" "), &summary.marked_table())?;
    summary.picture().iter().try_for_each(|svg| write_svg(&folder.join("summary.svg"), svg))?;
    if let Some((caption, marked)) = summary.by_puzzle() {
        let rows = marked.table.iter().map(|row| row.iter().map(blank).collect());
        write_csv(&folder.join("by-puzzle.csv"), BY_PUZZLE_MARK, rows)?;
        write_latex(&folder.join("by-puzzle.tex"), caption, &marked)?;
    }
    for breakdown in breakdowns(runs) {
        let name = breakdown.name();
        write_csv(&folder.join(format!("{name}.csv")), BREAKDOWN_HEADINGS, breakdown.numbers())?;
        write_latex(&folder.join(format!("{name}.tex")), &breakdown.caption(), &breakdown.table())?;
        for (name, svg) in breakdown.pictures() {
            write_svg(&folder.join(format!("{name}.svg")), &svg)?;
        }
    }
    Ok(())
}

/// Removes what [`write_figures`] wrote into a folder. A file under another name, or without our mark, is the user's.
pub fn remove_figures(folder: &Path) -> Result<()> {
    const MARKS: [&str; 5] = [BREAKDOWN_HEADINGS, SUMMARY_MARK, BY_PUZZLE_MARK, LATEX_MARK, draw::MARK];
    let mut endings = ["size", "grade", "size-and-grade", "loops"].map(|by| format!("-by-{by}")).to_vec();
    let grades = Grade::ALL.into_iter().map(Some).chain([None]);
    endings.extend(grades.map(|grade| format!("-by-size-and-grade-{}", grade_name(grade))));
    for entry in fs::read_dir(folder).into_iter().flatten() {
        let path = entry.at(folder)?.path();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let has_our_name =
            ["summary", "by-puzzle"].contains(&&*stem) || endings.iter().any(|ending| stem.ends_with(ending));
        if has_our_name && MARKS.iter().any(|mark| files::begins_with_mark(&path, mark).unwrap_or(false)) {
            fs::remove_file(&path).at(&path)?;
        }
    }
    Ok(())
}

impl Breakdown {
    /// A row for each cell of its table, with shares from 0 to 1. One seed has no standard deviation.
    fn numbers(&self) -> Vec<Vec<String>> {
        let mut rows = vec![BREAKDOWN_HEADINGS.split(',').chain(["warnings"]).map(String::from).collect()];
        for (name, columns) in &self.rows {
            for (column, shares) in columns {
                let mut row = vec![name.clone()];
                row.extend(column.parts());
                row.extend([shares.seeds.to_string(), shares.boards.to_string()]);
                for values in [&shares.solved.network, &shares.solved.checked] {
                    let Spread { mean, sd, .. } = Spread::of(values);
                    row.extend([or_empty(values.first().map(|_| mean)), or_empty(values.get(1).map(|_| sd))]);
                }
                row.push(shares.warnings.join("; "));
                rows.push(row);
            }
        }
        rows
    }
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
        '±' => "$\\pm$".into(),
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
