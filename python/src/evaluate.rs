//! A user's model sits an exam. The exam runs on other threads, and the model on the caller's, which has its settings.

use crate::convert::{Packed, Warnings, end_to_end, exception, runs};
use crate::work::{self, Job, LOOK_FOR_SIGNALS};
use anyhow::ensure;
use clap::Args;
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{Dataset, parse_flags};
use gridsmith_eval::answers::Entrant;
use gridsmith_eval::{Exam, OwnModel, Sitting};
use gridsmith_puzzles::{Grid, Size};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};

#[derive(Args)]
struct Keywords {
    #[arg(long)]
    name: String,
    #[arg(long)]
    out: Option<PathBuf>,
    #[arg(long)]
    given: Option<String>,
    #[arg(long)]
    parameters: Option<u64>,
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    batch_size: u32,
    #[arg(long)]
    rows: Option<PathBuf>,
    #[command(flatten)]
    exam: Exam,
}

/// The boards of a set, and where their answers go.
type Request = (Vec<Grid>, Sender<Vec<Option<Grid>>>);

/// What `eval --json` prints, and the warnings. `predict` goes from the puzzle's name and packed boards to their
/// answers, packed and in the label's codes.
#[pyfunction]
pub fn evaluate(
    predict: Bound<PyAny>,
    data: PathBuf,
    flags: Vec<String>,
    threads: usize,
) -> PyResult<(String, Vec<String>)> {
    let py = predict.py();
    let Keywords { name, out, given, parameters, batch_size, rows, exam } = parse_flags(flags).map_err(exception)?;
    let dataset = Dataset::open(&data).map_err(exception)?;
    let puzzle = dataset.puzzle.facts().name;
    if let Some(path) = rows.as_ref().filter(|path| path.exists()) {
        return Err(exception(anyhow::anyhow!("{}: it is there already", path.display())));
    }
    out.as_deref().map(Sitting::prepare).transpose().map_err(exception)?;

    let (requests, requested) = channel::<Request>();
    let model = OwnModel(Arc::new(move |boards| {
        let (reply, replied) = channel();
        _ = requests.send((boards.to_vec(), reply));
        // The caller may have left with an exception.
        replied.recv().unwrap_or_else(|_| vec![None; boards.len()])
    }));
    // A pool of its own, since `predict` may call the package too.
    let job = Job::start(&work::new_pool(threads)?, move |_| {
        let (entrant, warnings) = (Entrant { given, parameters, ..Entrant::named(&name) }, Warnings::default());
        let assessment = model.assess(entrant, &dataset, &exam, &warnings)?;
        ensure!(!assessment.evaluation.sets.is_empty(), "there are no boards to score");
        Ok((assessment, warnings.into_list()))
    });
    let requested = Mutex::new(requested);
    loop {
        py.check_signals()?;
        match py.detach(|| requested.lock().expect("waiting cannot panic").recv_timeout(LOOK_FOR_SIGNALS)) {
            Ok((boards, reply)) => _ = reply.send(answer(&predict, puzzle, &boards, batch_size as usize)?),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }

    let (assessment, warnings) = job.wait(py)??;
    out.map(|folder| Sitting::write(&folder, &assessment)).transpose().map_err(exception)?;
    if let Some(path) = rows {
        files::write_with(&path, Existing::Refuse, |out| assessment.evaluation.write_rows(out, &path))
            .map_err(exception)?;
    }
    Ok((serde_json::to_string(&assessment).map_err(exception)?, warnings))
}

/// In batches of one size.
fn answer(predict: &Bound<PyAny>, puzzle: &str, boards: &[Grid], batch_size: usize) -> PyResult<Vec<Option<Grid>>> {
    let mut by_size: BTreeMap<Size, Vec<usize>> = BTreeMap::new();
    boards.iter().enumerate().for_each(|(at, board)| by_size.entry(board.size).or_default().push(at));
    let mut answers = vec![None; boards.len()];
    for (size, places) in by_size {
        for places in places.chunks(batch_size) {
            let cells = end_to_end(places.iter().map(|&at| boards[at].clone())).into_pyarray(predict.py());
            let found: Packed = predict.call1((puzzle, cells, runs(&vec![size; places.len()])))?.extract()?;
            for (&at, answer) in places.iter().zip(found.grids().map_err(exception)?) {
                answers[at] = Some(answer);
            }
        }
    }
    Ok(answers)
}
