//! Where a network runs.

use gridsmith_data::{Result, Watcher};
use std::sync::atomic::{AtomicU64, Ordering};

/// The name of the CPU with the tensor path, which is how a GPU's code is tried without one.
const CPU_TENSORS: &str = "cpu-tensors";

/// For each thread of a CPU, where larger passes are no quicker.
#[cfg(feature = "torch")]
const CPU_WORKING_BYTES: u64 = 64 << 20;
static WORKING_BYTES: AtomicU64 = AtomicU64::new(Placement::WORKING_MEGABYTES << 20);

/// A device, and whether a network with a path of its own for the CPU takes that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    #[cfg(feature = "torch")]
    pub device: tch::Device,
    pub(crate) needs_tensors: bool,
}

impl Placement {
    pub const CPU: Placement = Placement {
        #[cfg(feature = "torch")]
        device: tch::Device::Cpu,
        needs_tensors: false,
    };

    /// The usual working memory.
    pub const WORKING_MEGABYTES: u64 = 2048;

    /// Sets, for the whole process, about how much memory the boards on a device may take at once.
    pub fn set_working_megabytes(megabytes: u64) {
        WORKING_BYTES.store(megabytes.saturating_mul(1 << 20), Ordering::Relaxed);
    }

    /// Reads `auto`, `cpu`, `cpu-tensors`, `cuda`, `cuda:N` or `mps`. Without libtorch there are only the first two.
    pub fn choose(name: &str) -> Result<Placement> {
        Placement::choose_and_explain(name).map(|(placement, _)| placement)
    }

    /// The same, and says which it took.
    pub fn announce(name: &str, watcher: &dyn Watcher) -> Result<Placement> {
        let (placement, why) = Placement::choose_and_explain(name)?;
        watcher.note(format!("Device: {}{}", placement.name(), why.map_or(String::new(), |why| format!(" ({why})"))));
        Ok(placement)
    }
}

#[cfg(feature = "torch")]
impl Placement {
    /// Where `auto` takes the CPU, this also says why.
    pub fn choose_and_explain(name: &str) -> Result<(Placement, Option<String>)> {
        // Our own threads share the work: see `spread`.
        tch::set_num_threads(1);
        match name {
            CPU_TENSORS => Ok((Placement { needs_tensors: true, ..Placement::CPU }, None)),
            _ => crate::device::find(name).map(|(device, why)| (device.into(), why)),
        }
    }

    pub(crate) fn working_bytes(self) -> u64 {
        let most = if self.device == tch::Device::Cpu { CPU_WORKING_BYTES } else { u64::MAX };
        most.min(WORKING_BYTES.load(Ordering::Relaxed))
    }

    pub fn name(self) -> String {
        if self.needs_tensors && self.device == tch::Device::Cpu {
            CPU_TENSORS.into()
        } else {
            crate::device::name(self.device)
        }
    }
}

#[cfg(feature = "torch")]
impl From<tch::Device> for Placement {
    fn from(device: tch::Device) -> Placement {
        Placement { device, needs_tensors: device != tch::Device::Cpu }
    }
}

#[cfg(not(feature = "torch"))]
impl Placement {
    /// Where `auto` takes the CPU, this also says why.
    pub fn choose_and_explain(name: &str) -> Result<(Placement, Option<String>)> {
        match name {
            "auto" => Ok((Placement::CPU, Some("this gridsmith has no libtorch".into()))),
            "cpu" => Ok((Placement::CPU, None)),
            _ => Err(format!("the device {name} needs libtorch, and {}", crate::NO_LIBTORCH).into()),
        }
    }

    pub fn name(self) -> String {
        if self.needs_tensors { CPU_TENSORS } else { "cpu" }.into()
    }
}
