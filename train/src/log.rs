//! `metrics.jsonl`, and the same figures as a TensorBoard event file.

use crate::checkpoint::State;
use gridsmith_data::files::{self, Existing};
use gridsmith_data::{InFile, Result};
use gridsmith_eval::run::{METRICS, Metric};
use prost::Message;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const EVENTS: &str = "events.out.tfevents.gridsmith";

/// The fields of TensorBoard's messages that scalars need.
#[derive(Message)]
struct Event {
    #[prost(double, tag = "1")]
    wall_time: f64,
    #[prost(int64, tag = "2")]
    step: i64,
    #[prost(string, optional, tag = "3")]
    file_version: Option<String>,
    #[prost(message, optional, tag = "5")]
    summary: Option<Scalars>,
    #[prost(message, optional, tag = "7")]
    session_log: Option<SessionLog>,
}

#[derive(Message)]
struct SessionLog {
    #[prost(int32, tag = "1")]
    status: i32,
}

/// The status at which TensorBoard forgets what earlier files say of this step and later ones.
const START: i32 = 1;

#[derive(Message)]
struct Scalars {
    #[prost(message, repeated, tag = "1")]
    values: Vec<Scalar>,
}

#[derive(Message)]
struct Scalar {
    #[prost(string, tag = "1")]
    tag: String,
    #[prost(float, optional, tag = "2")]
    simple_value: Option<f32>,
}

/// A TFRecord: the length and the message, each followed by its masked checksum.
fn record(event: Event) -> Vec<u8> {
    let checksum = |bytes: &[u8]| crc32c::crc32c(bytes).rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes();
    let message = event.encode_to_vec();
    let length = (message.len() as u64).to_le_bytes();
    [&length[..], &checksum(&length), &message, &checksum(&message)].concat()
}

/// `elapsed` is the run's training time so far, from which the metric's time of day is worked out.
fn event(metric: &Metric, elapsed: f64) -> Vec<u8> {
    let scalar = |tag: String, value: f64| Scalar { tag, simple_value: Some(value as f32) };
    let mut values = vec![scalar("learning_rate".into(), metric.learning_rate)];
    for (set, measured) in [("train", Some(metric.train)), ("val", metric.val)] {
        let figures = measured
            .into_iter()
            .flat_map(|at| [("loss", at.loss), ("solved", at.solved), ("cell_accuracy", at.cell_accuracy)]);
        values.extend(figures.map(|(name, value)| scalar(format!("{name}/{set}"), value)));
    }
    let wall_time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64() - elapsed + metric.seconds;
    record(Event { wall_time, step: metric.step as i64, summary: Some(Scalars { values }), ..Event::default() })
}

fn line(metric: &Metric) -> Vec<u8> {
    (serde_json::to_string(metric).expect("a metric is plain numbers") + "\n").into_bytes()
}

/// Writes `metrics.jsonl` anew, so that it holds just what the checkpoint does.
pub(crate) fn rewrite_metrics(run: &Path, metrics: &[Metric]) -> Result<()> {
    files::write(&run.join(METRICS), Existing::Replace, &metrics.iter().flat_map(line).collect::<Vec<u8>>())
}

/// TensorBoard reads them in the order of their names.
fn event_file(run: &Path, number: usize) -> PathBuf {
    run.join(if number == 0 { EVENTS.into() } else { format!("{EVENTS}.{number:06}") })
}

fn event_files(run: &Path) -> usize {
    (0..).take_while(|&number| event_file(run, number).exists()).count()
}

/// Begins a further event file, since a running TensorBoard would not notice that one was written anew.
pub(crate) fn begin_events(run: &Path, state: &State) -> Result<()> {
    let earlier_files = event_files(run);
    let (step, unwritten) = if earlier_files == 0 { (0, &state.metrics[..]) } else { (state.step + 1, &[][..]) };
    let mut events = record(Event { file_version: Some("brain.Event:2".into()), ..Event::default() });
    events.extend(record(Event {
        step: step as i64,
        session_log: Some(SessionLog { status: START }),
        ..Event::default()
    }));
    events.extend(unwritten.iter().flat_map(|metric| event(metric, state.seconds)));
    files::write(&event_file(run, earlier_files), Existing::Replace, &events)
}

/// Appends, so that whatever is watching the files sees them grow.
pub(crate) fn append(run: &Path, metric: &Metric) -> Result<()> {
    let events = event_file(run, event_files(run).saturating_sub(1));
    for (path, bytes) in [(run.join(METRICS), line(metric)), (events, event(metric, metric.seconds))] {
        File::options()
            .create(true)
            .append(true)
            .open(&path)
            .and_then(|mut file| file.write_all(&bytes))
            .in_file(&path)?;
    }
    Ok(())
}
