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
    let placement = Placement::choose(name)?;
    #[cfg(feature = "networks")]
    device::set_threads(rayon::current_num_threads());
    note(format!("Device: {}", placement.name()));
    Ok(placement)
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
    rows.push(("devices", format!("{} (auto takes {})", devices.join(", "), devices[0])));
    rows
}
