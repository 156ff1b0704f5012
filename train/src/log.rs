//! `metrics.jsonl`, and the same figures as a TensorBoard event file.

use gridsmith_data::files::{self, Existing};
use gridsmith_data::{Context, Result};
use gridsmith_eval::run::{METRICS, Metric};
use prost::Message;
use std::fs::File;
use std::io::Write;
use std::path::Path;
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
    summary: Option<Summary>,
}

#[derive(Message)]
struct Summary {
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
    record(Event { wall_time, step: metric.step as i64, file_version: None, summary: Some(Summary { values }) })
}

fn line(metric: &Metric) -> Vec<u8> {
    (serde_json::to_string(metric).expect("a metric is plain numbers") + "\n").into_bytes()
}

/// Writes both files anew, so that a resumed run's logs hold just what its checkpoint does.
pub(crate) fn rewrite(run: &Path, metrics: &[Metric], elapsed: f64) -> Result<()> {
    files::write(&run.join(METRICS), Existing::Replace, &metrics.iter().flat_map(line).collect::<Vec<u8>>())?;
    let mut events = record(Event { file_version: Some("brain.Event:2".into()), ..Event::default() });
    events.extend(metrics.iter().flat_map(|metric| event(metric, elapsed)));
    files::write(&run.join(EVENTS), Existing::Replace, &events)
}

/// Appends, so that whatever is watching the files sees them grow.
pub(crate) fn append(run: &Path, metric: &Metric) -> Result<()> {
    for (name, bytes) in [(METRICS, line(metric)), (EVENTS, event(metric, metric.seconds))] {
        let path = run.join(name);
        File::options().append(true).open(&path).and_then(|mut file| file.write_all(&bytes)).at(&path)?;
    }
    Ok(())
}
