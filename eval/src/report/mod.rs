//! One self-contained HTML page about some runs and comparisons.

pub mod tables;

use crate::Evaluation;
use crate::compare::Figures;
use crate::draw::board_svg;
use crate::plot::{Plot, Series};
use crate::run::{Config, Measured, Metric};
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{Context, Example, Result};
use gridsmith_puzzles::{Answer, Grid, Puzzle};
use minijinja::{Environment, Value, context};
use std::path::Path;

/// Tells a page of ours, which may be written anew, from a user's file.
const MARK: &str = r#"<meta name="generator" content="gridsmith">"#;
const GALLERY_FAILURES: usize = 4;
const GALLERY_BOARDS: usize = 6;

pub struct Run {
    pub name: String,
    pub config: Config,
    pub metrics: Vec<Metric>,
    pub evaluation: Evaluation,
    /// For a looped model: a board, and the answer after each loop.
    pub replay: Option<(Grid, Vec<Grid>)>,
}

/// Refuses a path that holds someone else's file, before any work is done for it.
pub fn check_path(path: &Path) -> Result<()> {
    let ours = !path.exists() || (path.is_file() && files::begins_with_mark(path, MARK).at(path)?);
    if ours {
        Ok(())
    } else {
        Err("something that is not a gridsmith report is already there: choose another name").at(path)
    }
}

pub fn write(path: &Path, runs: &[Run], studies: &[(String, Figures)]) -> Result<()> {
    let svg = |plot: &Plot| Value::from_safe_string(plot.svg());
    let studies = studies.iter().map(|(name, figures)| {
        context! { name, tables => figures.tables, plots => figures.plots.iter().map(|(_, plot)| svg(plot)).collect::<Vec<_>>() }
    });
    let page = context! {
        comparison => tables::comparison(runs.iter().map(|run| (&*run.name, &run.evaluation))),
        subsets => subset_plots(runs).iter().map(svg).collect::<Vec<_>>(),
        runs => runs.iter().map(section).collect::<Result<Vec<_>>>()?,
        studies => studies.collect::<Vec<_>>(),
    };
    // The name's ending turns on the escaping of all that is not marked safe.
    let html = Environment::new().render_named_str("page.html", include_str!("page.html"), page).at(path)?;
    files::write(path, Existing::ReplaceMarked(MARK), html.as_bytes())
}

fn section(run: &Run) -> Result<Value> {
    let (puzzle, evaluation) = (run.config.puzzle()?, &run.evaluation);
    let picture = |board: &Grid, answer: Option<&Grid>| Value::from_safe_string(board_svg(puzzle, board, answer));
    let curve = |label: &str, value: fn(Measured) -> f64| {
        let series = |name, of: fn(&Metric) -> Option<Measured>| {
            Series::new(name, run.metrics.iter().filter_map(|metric| Some((metric.step as f64, value(of(metric)?)))))
        };
        let series = [series("training", |metric| Some(metric.train)), series("validation", |metric| metric.val)];
        Value::from_safe_string(Plot { log_y: label == "loss", ..Plot::new("step", label, series) }.svg())
    };
    let curves = [
        curve("loss", |at| at.loss),
        curve("% of cells right", |at| 100.0 * at.cell_accuracy),
        curve("% of boards solved", |at| 100.0 * at.solved),
    ];
    let gallery = gallery(puzzle, &evaluation.answered).into_iter().map(|((example, answer), broken)| {
        let exact = puzzle.solve(&example.board, 1, gridsmith_puzzles::search::EXACT_NODES).first;
        context! {
            broken,
            grade => example.grade(),
            board => picture(&example.board, None),
            exact => exact.map(|solution| picture(&example.board, Some(&solution))),
            answer => picture(&example.board, answer.grid.as_ref()),
        }
    });
    let frames = run.replay.iter().flat_map(|(board, frames)| frames.iter().map(|frame| picture(board, Some(frame))));
    Ok(context! {
        name => run.name,
        model => run.config.model,
        puzzle => puzzle.facts().title,
        training_boards => run.config.dataset.boards,
        verdict => evaluation.verdict.as_ref().map(|verdict| &verdict.text),
        curves => if run.metrics.is_empty() { &[] } else { &curves[..] },
        scores => tables::scores(&evaluation.sets),
        shown_set => evaluation.sets.last().map(|set| set.0),
        breakdowns => evaluation.sets.last().map_or_else(Vec::new, |set| tables::breakdowns(&set.1)),
        control => evaluation.control.as_ref().map(tables::control),
        gallery => gallery.collect::<Vec<_>>(),
        frames => frames.collect::<Vec<_>>(),
    })
}

/// A few failures and then a few solved boards, each with the number of rules that its answer breaks.
fn gallery<'a>(puzzle: &dyn Puzzle, answered: &'a [(Example, Answer)]) -> Vec<(&'a (Example, Answer), usize)> {
    let broken = |(example, answer): &(Example, Answer)| {
        answer.grid.as_ref().map_or(1, |grid| puzzle.violations(&example.board, grid).len())
    };
    let counted = answered.iter().map(|pair| (pair, broken(pair)));
    let failures = counted.clone().filter(|((example, _), broken)| *broken > 0 && example.flags.has_solution());
    failures.take(GALLERY_FAILURES).chain(counted.filter(|(_, broken)| *broken == 0)).take(GALLERY_BOARDS).collect()
}

/// Training against fresh scores, for each model that was trained on several nested subsets.
fn subset_plots(runs: &[Run]) -> Vec<Plot> {
    let mut sorted: Vec<&Run> = runs.iter().collect();
    let family = |run: &Run| (run.config.model.clone(), run.config.dataset.identity.clone());
    sorted.sort_by_key(|run| (family(run), run.config.dataset.boards));
    let groups = sorted.chunk_by(|a, b| family(a) == family(b));
    let groups = groups.filter(|group| group[0].config.dataset.boards < group[group.len() - 1].config.dataset.boards);
    let plots = |group: &[&Run]| {
        let plot = |label: &str, value: fn(&crate::Score) -> Option<f64>| {
            let point =
                |run: &Run, set| Some((run.config.dataset.boards as f64, 100.0 * value(run.evaluation.set(set)?)?));
            let series = ["train", "fresh"].map(|set| {
                Series::new(
                    &format!("{}, {set}", group[0].config.model),
                    group.iter().filter_map(|run| point(run, set)),
                )
            });
            Plot { log_x: true, ..Plot::new("training boards", label, series) }
        };
        [
            plot("% of boards solved", |score| Some(score.solved.network)),
            plot("% of cells right", |score| score.cell_accuracy),
        ]
    };
    groups.flat_map(plots).collect()
}
