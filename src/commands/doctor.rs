use crate::console;
use crate::exit::Exit;
use crate::flags::DeviceFlag;
use anyhow::Result;
use gridsmith_data::{FORMAT, GENERATOR};
#[cfg(not(feature = "networks"))]
use gridsmith_models::NO_LIBTORCH;
#[cfg(feature = "networks")]
use gridsmith_models::{NETWORKS, Placement, device};

/// Show the libtorch in use, the devices, the threads and the SIMD path
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gridsmith doctor\n  gridsmith doctor --check --device cuda")]
pub struct Doctor {
    /// Also train and run each network briefly on the device, and compare it with the CPU
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    device: DeviceFlag,
}

impl Doctor {
    pub fn run(self) -> Result<Exit> {
        let version = format!("{} (dataset format {FORMAT}, generator {GENERATOR})", env!("CARGO_PKG_VERSION"));
        let machine = [("threads", rayon::current_num_threads().to_string()), ("SIMD", gridsmith_puzzles::simd_path())];
        for (name, value) in [("gridsmith", version)].into_iter().chain(libtorch()).chain(machine) {
            console::say(format!("{name:10} {value}"))?;
        }
        if self.check { try_each(&self.device) } else { Ok(Exit::Done) }
    }
}

#[cfg(not(feature = "networks"))]
fn libtorch() -> Vec<(&'static str, String)> {
    vec![("libtorch", format!("none: {NO_LIBTORCH}"))]
}

#[cfg(feature = "networks")]
fn libtorch() -> Vec<(&'static str, String)> {
    let build = if device::has_cuda_build() { "CUDA" } else { "CPU" };
    let devices: Vec<String> = device::available().into_iter().map(device::name).collect();
    let mut rows = vec![("libtorch", format!("{}, {build} build", device::LIBTORCH_VERSION))];
    let loaded = ["libtorch_cpu.so", "libtorch_cuda.so"].into_iter().filter_map(device::library);
    rows.extend(loaded.map(|path| ("loaded", path)));
    rows.push(("devices", devices.join(", ")));
    let rival = Placement::choose("auto").map_err(|error| error.to_string()).and_then(Placement::rival);
    rows.push(match rival {
        Ok(gpu) => ("auto", format!("cpu, and {} where that is faster", gpu.name())),
        Err(why) => ("no GPU", why),
    });
    rows
}

#[cfg(not(feature = "networks"))]
fn try_each(_: &DeviceFlag) -> Result<Exit> {
    anyhow::bail!(NO_LIBTORCH)
}

/// Prints a table of each network's trial on a device.
#[cfg(feature = "networks")]
fn try_each(flag: &DeviceFlag) -> Result<Exit> {
    let chosen = flag.place()?;
    let placement = if chosen.is_auto() { chosen.rival().unwrap_or(Placement::CPU) } else { chosen };
    console::say(format!("{:10} {}", "checking", placement.name()))?;
    let headings = "network|trains, boards/s|answers, boards/s|waits a step|numbers moved a board|gradient error|\
    update error|same cells|against the CPU";
    let (mut rows, mut disagreements) = (vec![headings.split('|').map(String::from).collect()], 0);
    for &kind in console::bar("Checking", Some(NETWORKS.len() as u64)).wrap_iter(NETWORKS.iter()) {
        let trial = gridsmith_train::Trial::of(kind, placement)?;
        let [waits, numbers] = match trial.traffic {
            Some((waits, numbers)) => [format!("{waits:.3}"), format!("{numbers:.0}")],
            None => ["-".into(), "-".into()],
        };
        rows.push(vec![
            kind.name.into(),
            format!("{:.0}", trial.training),
            format!("{:.0}", trial.answering),
            waits,
            numbers,
            format!("{:.0e}", trial.gradient_error),
            format!("{:.0e}", trial.update_error),
            gridsmith_eval::percent(trial.same_cells),
            if trial.agrees() { "agrees" } else { "DIFFERS" }.into(),
        ]);
        disagreements += usize::from(!trial.agrees());
    }
    console::say(format!("\n{}", console::table(&rows)))?;
    Ok(Exit::after(disagreements))
}
