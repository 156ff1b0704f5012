//! The device that the networks get, and what `doctor` says about them.

use crate::console::note;
use anyhow::Result;
use gridsmith_models::Placement;
#[cfg(feature = "networks")]
use gridsmith_models::device;

/// Why a build without libtorch refuses to train.
pub const ABSENT: &str = "this gridsmith was built without libtorch, as the wheel and --no-default-features are. `make build` makes one that trains";

/// Takes the named device, and says which it was.
pub fn place(name: &str) -> Result<Placement> {
    let (placement, why) = Placement::choose_and_explain(name)?;
    // Our own threads share the work: see `gridsmith_models::spread`.
    #[cfg(feature = "networks")]
    device::set_threads(1);
    note(format!("Device: {}{}", placement.name(), in_brackets(why)));
    Ok(placement)
}

fn in_brackets(remark: Option<String>) -> String {
    remark.map_or(String::new(), |remark| format!(" ({remark})"))
}

#[cfg(not(feature = "networks"))]
pub(crate) fn try_each(_: Placement) -> Result<(Vec<Vec<String>>, usize)> {
    anyhow::bail!(ABSENT)
}

/// A table of each network's trial on a device, and how many disagree with the CPU.
#[cfg(feature = "networks")]
pub(crate) fn try_each(placement: Placement) -> Result<(Vec<Vec<String>>, usize)> {
    let headings = [
        "network",
        "trains, boards/s",
        "answers, boards/s",
        "waits a step",
        "numbers moved a board",
        "gradient error",
        "same cells",
        "against the CPU",
    ];
    let (mut rows, mut disagreements) = (vec![Vec::from(headings.map(String::from))], 0);
    let bar = crate::console::bar("Checking", gridsmith_models::NETWORKS.len() as u64);
    for &network in gridsmith_models::NETWORKS {
        let trial = gridsmith_train::Trial::of(network, placement)?;
        let [waits, numbers] = match trial.traffic {
            Some((waits, numbers)) => [format!("{waits:.1}"), format!("{numbers:.0}")],
            None => ["-".into(), "-".into()],
        };
        rows.push(vec![
            network.name().into(),
            format!("{:.0}", trial.training),
            format!("{:.0}", trial.answering),
            waits,
            numbers,
            format!("{:.0e}", trial.gradient_error),
            gridsmith_eval::percent(trial.same_cells),
            if trial.agrees() { "agrees" } else { "DIFFERS" }.into(),
        ]);
        disagreements += usize::from(!trial.agrees());
        bar.inc(1);
    }
    Ok((rows, disagreements))
}

#[cfg(not(feature = "networks"))]
pub fn describe() -> Vec<(&'static str, String)> {
    vec![("libtorch", format!("none: {ABSENT}"))]
}

#[cfg(feature = "networks")]
pub fn describe() -> Vec<(&'static str, String)> {
    let build = if device::has_cuda_build() { "CUDA" } else { "CPU" };
    let devices: Vec<String> = device::available().into_iter().map(device::name).collect();
    let mut rows = vec![("libtorch", format!("{}, {build} build", device::LIBTORCH_VERSION))];
    rows.extend(
        ["libtorch_cpu.so", "libtorch_cuda.so"].into_iter().filter_map(device::library).map(|path| ("loaded", path)),
    );
    let (auto, why) = Placement::choose_and_explain("auto").unwrap_or((Placement::CPU, None));
    rows.push(("devices", format!("{} (auto takes {})", devices.join(", "), auto.name())));
    rows.extend(why.map(|why| ("no GPU", why)));
    rows
}
