//! One self-contained HTML page about some runs and comparisons.

use super::draw::{board_svg, mistake_svg, sight_svg};
use super::plot::{Plot, Series};
use super::tables::breakdown::{Breakdown, breakdowns};
use super::tables::groups::Styles;
use super::{Summary, overview, reasons, scores};
use crate::compare::Figures;
use crate::exam::evaluation::Outcome;
use crate::exam::replay::Sight;
use crate::exam::verdict::Verdict;
use crate::run::{Measured, Metric};
use crate::score::mistakes::Mistake;
use crate::{Assessment, MAIN_EXAM, Score};
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{Error, InFile, Result};
use gridsmith_puzzles::Grid;
use gridsmith_puzzles::explain::Detail;
use minijinja::{Environment, Value, context};
use std::path::Path;

/// Tells a page of ours, which may be written anew, from a user's file.
const MARK: &str = r#"<meta name="generator" content="gridsmith">"#;
const GALLERY_FAILURES: usize = 4;
const GALLERY_BOARDS: usize = 6;

/// Refuses a path that holds someone else's file, before any work is done for it.
pub fn check_path(path: &Path) -> Result<()> {
    let ours = files::is_standard_output(path)
        || !path.exists()
        || (path.is_file() && files::has_mark(path, MARK).in_file(path)?);
    if ours {
        Ok(())
    } else {
        let cause = "something that is not a gridsmith report is already there: choose another name";
        Err(Error::new(path, cause))
    }
}

pub fn write_page(path: &Path, runs: &[Assessment], summary: &Summary, studies: &[(String, Figures)]) -> Result<()> {
    let styles = &summary.styles;
    let svg = |plot: &Plot| Value::from_safe_string(plot.svg());
    let studies = studies.iter().map(|(name, figures)| {
        context! { name, tables => figures.tables, plots => figures.plots.iter().map(|(_, plot)| svg(plot)).collect::<Vec<_>>() }
    });
    // A lone run's section has the breakdowns of its main exam.
    let is_shown = |breakdown: &Breakdown| breakdown.is_telling() && (runs.len() > 1 || breakdown.exam != MAIN_EXAM);
    let breakdowns = breakdowns(runs).into_iter().filter(is_shown).map(|breakdown| {
        let plots: Vec<Value> =
            breakdown.pictures(styles).into_iter().map(|(_, svg)| Value::from_safe_string(svg)).collect();
        context! { caption => breakdown.caption(), table => breakdown.table(), plots }
    });
    let page = context! {
        result => overview::result(summary),
        one_board => overview::one_board(runs)?,
        picture => summary.picture().map(Value::from_safe_string),
        by_puzzle => summary.by_puzzle().map(|(caption, table)| context! { caption, table }),
        comparison => (!summary.is_empty()).then(|| summary.marked_table()),
        has_runs => runs.iter().any(|run| run.outside.is_none()),
        notes => summary.notes(),
        breakdowns => breakdowns.collect::<Vec<_>>(),
        none_was_seen => runs.iter().all(Assessment::saw_none),
        subsets => subset_plots(runs, styles).iter().map(svg).collect::<Vec<_>>(),
        runs => runs.iter().map(|run| section(run, styles)).collect::<Result<Vec<_>>>()?,
        studies => studies.collect::<Vec<_>>(),
    };
    // The name's ending turns on the escaping of all that is not marked safe.
    let html = Environment::new().render_named_str("page.html", include_str!("page.html"), page).in_file(path)?;
    files::write_with(path, Existing::ReplaceMarked(MARK), |out| out.write_all(html.as_bytes()).in_file(path))
}

fn section(run: &Assessment, styles: &Styles) -> Result<Value> {
    let (puzzle, evaluation) = (run.config.puzzle()?, &run.evaluation);
    let picture = |board: &Grid, answer: Option<&Grid>| Value::from_safe_string(board_svg(puzzle, board, answer));
    let curve = |label: &str, value: fn(Measured) -> f64| {
        let is_loss = label == "loss";
        let series = |name, of: fn(&Metric) -> Option<Measured>| {
            let points = run.metrics.iter().filter_map(|metric| Some((metric.step as f64, value(of(metric)?))));
            let series = Series::new(name, points);
            if is_loss { styles.of_model(&run.name, series) } else { styles.of_shares(&run.name, series) }
        };
        let series =
            [series("training", |metric| Some(metric.train)).dashed(), series("validation", |metric| metric.val)];
        Plot { log_y: is_loss, ..Plot::new("step", label, series) }
    };
    let curves = vec![
        curve("loss", |at| at.loss),
        curve("% of cells right", |at| 100.0 * at.cell_accuracy),
        curve("% of boards solved", |at| 100.0 * at.solved),
    ];
    let drawn = |plots: Vec<Plot>| -> Vec<Value> {
        plots.iter().filter(|plot| plot.has_a_line()).map(|plot| Value::from_safe_string(plot.svg())).collect()
    };
    let gallery = gallery(evaluation.shown_boards()).into_iter().map(|(Outcome { example, analysis, .. }, broken)| {
        let exact = puzzle.solve(&example.board, 1, gridsmith_puzzles::search::EXACT_NODES).first;
        let steps = if broken > 0 { example.steps(puzzle, Detail::Words).unwrap_or_default() } else { Vec::new() };
        let mistake = analysis
            .prediction
            .as_ref()
            .and_then(|grid| Some((grid, &steps[Mistake::first(puzzle, &steps, grid)?.step])));
        let drawn = match mistake {
            Some((grid, step)) => Value::from_safe_string(mistake_svg(puzzle, &example.board, grid, step)),
            None => picture(&example.board, analysis.prediction.as_ref()),
        };
        context! {
            broken,
            mistake => mistake.map(|(_, step)| step),
            grade => example.grade(),
            board => picture(&example.board, None),
            exact => exact.map(|solution| picture(&example.board, Some(&solution))),
            answer => drawn,
        }
    });
    let frames =
        run.replays.longest.iter().flat_map(|(board, frames)| frames.iter().map(|frame| picture(board, Some(frame))));
    let sights = run.replays.longest.iter().zip(&run.replays.sight).flat_map(|((board, _), Sight { cell, heads })| {
        heads.iter().map(|seen| Value::from_safe_string(sight_svg(puzzle, board, *cell, seen)))
    });
    Ok(context! {
        name => run.name,
        model => run.config.model,
        puzzle => puzzle.facts().title,
        training_boards => run.config.dataset.live_seed.map_or(run.config.dataset.boards.to_string(), |_| "ever new".into()),
        weights_step => run.weights_step,
        warnings => run.all_warnings(),
        settings => run.settings(),
        verdicts => run.verdicts().map(Verdict::in_study).collect::<Vec<_>>(),
        curves => drawn(curves),
        is_outside => run.outside.is_some(),
        scores => run.outside.as_ref().map_or_else(|| scores::of_sets(&evaluation.scores()), scores::of_answers),
        shown_set => evaluation.sets.last().map(|set| set.name),
        breakdowns => evaluation.sets.last().map_or_else(Vec::new, |set| scores::breakdowns(&set.score)),
        mistakes => evaluation.sets.last().map_or_else(Vec::new, |set| scores::mistakes(&set.score)),
        reasons => drawn(reasons::plots(run, styles)),
        control => evaluation.control.as_ref().map(scores::control),
        gallery => gallery.collect::<Vec<_>>(),
        frames => frames.collect::<Vec<_>>(),
        sights => sights.collect::<Vec<_>>(),
    })
}

/// A few failures and then a few solved boards, each with the number of rules that its answer breaks.
fn gallery(boards: &[Outcome]) -> Vec<(&Outcome, usize)> {
    let broken = |Outcome { analysis, .. }: &Outcome| {
        analysis.prediction.as_ref().map_or(1, |_| analysis.violations.values().sum())
    };
    let counted = boards.iter().map(|board| (board, broken(board)));
    let failures = counted.clone().filter(|(board, broken)| *broken > 0 && board.example.flags.has_solution());
    failures.take(GALLERY_FAILURES).chain(counted.filter(|(_, broken)| *broken == 0)).take(GALLERY_BOARDS).collect()
}

/// Training against fresh scores, for each model that was trained on several nested subsets.
fn subset_plots(runs: &[Assessment], styles: &Styles) -> Vec<Plot> {
    let mut sorted: Vec<&Assessment> = runs.iter().filter(|run| run.config.dataset.live_seed.is_none()).collect();
    let family = |run: &Assessment| (run.config.architecture.to_string(), run.config.dataset.identity.clone());
    sorted.sort_by_key(|run| (family(run), run.config.dataset.boards));
    let groups = sorted.chunk_by(|a, b| family(a) == family(b));
    let groups = groups.filter(|group| group[0].config.dataset.boards < group[group.len() - 1].config.dataset.boards);
    let plots = |group: &[&Assessment]| {
        let plot = |label: &str, value: fn(&Score) -> Option<f64>| {
            let point = |run: &Assessment, set| {
                Some((run.config.dataset.boards as f64, 100.0 * value(run.evaluation.set(set)?)?))
            };
            let [train, fresh] = ["train", "fresh"].map(|set| {
                let points = group.iter().filter_map(|run| point(run, set));
                styles.of_shares(&group[0].name, Series::new(&format!("{}, {set}", group[0].config.model), points))
            });
            let series = [train.dashed(), fresh];
            Plot { log_x: true, ..Plot::new("training boards", label, series) }
        };
        [
            plot("% of boards solved", |score| Some(score.solved.network)),
            plot("% of cells right", |score| score.cell_accuracy),
        ]
    };
    groups.flat_map(plots).collect()
}
