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
    /// `auto` is the CPU, until its rival proves faster. That is not started before then, which takes seconds.
    is_auto: bool,
    #[cfg(feature = "torch")]
    rival: Option<tch::Device>,
}

impl Placement {
    pub const CPU: Placement = Placement {
        #[cfg(feature = "torch")]
        device: tch::Device::Cpu,
        needs_tensors: false,
        is_auto: false,
        #[cfg(feature = "torch")]
        rival: None,
    };

    /// Starting a GPU and trying it out should add no more than a tenth to the time.
    pub const SECONDS_WORTH_A_GPU: f64 = 20.0;

    pub fn is_auto(self) -> bool {
        self.is_auto
    }

    pub fn needs_tensors(self) -> bool {
        self.needs_tensors
    }

    /// The usual working memory.
    pub const WORKING_MEGABYTES: u64 = 2048;

    /// Sets, for the whole process, about how much memory the boards on a device may take at once.
    pub fn set_working_megabytes(megabytes: u64) {
        WORKING_BYTES.store(megabytes.saturating_mul(1 << 20), Ordering::Relaxed);
    }

    /// Reads `auto`, `cpu`, `cpu-tensors`, `cuda`, `cuda:N` or `mps`, or `auto:` and the one device that is to be the
    /// CPU's rival. Without libtorch there are only the first two.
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
    /// Of `auto`, this also says what else there is.
    pub fn choose_and_explain(name: &str) -> Result<(Placement, Option<String>)> {
        // Our own threads share the work: see `spread`.
        tch::set_num_threads(1);
        let rival = match (name, name.strip_prefix("auto:")) {
            ("auto", _) => crate::device::available().into_iter().find(|&device| device != tch::Device::Cpu),
            (_, Some(rival)) => {
                Some(Placement::choose(rival)?).filter(|rival| rival.needs_tensors).map(|rival| rival.device)
            }
            (CPU_TENSORS, _) => return Ok((Placement::on_tensors(tch::Device::Cpu), None)),
            ("cpu", _) => return Ok((Placement::CPU, None)),
            _ => return Ok((Placement::on_tensors(crate::device::find(name)?), None)),
        };
        let note = match rival.map(|rival| Placement::on_tensors(rival).name()) {
            Some(name) => {
                format!("and {name} where that is faster, on work of {} s or more", Placement::SECONDS_WORTH_A_GPU)
            }
            None => crate::device::why_no_gpu().into(),
        };
        Ok((Placement { is_auto: true, rival, ..Placement::CPU }, Some(note)))
    }

    fn on_tensors(device: tch::Device) -> Placement {
        Placement { device, needs_tensors: true, ..Placement::CPU }
    }

    pub fn has_rival(self) -> bool {
        self.rival.is_some()
    }

    /// Starts it, or says why it does not work.
    pub fn rival(self) -> Result<Placement, String> {
        crate::device::working(self.rival.ok_or(crate::device::why_no_gpu())?).map(Placement::on_tensors)
    }

    /// The same for each of the machine's cards, if this may use one.
    pub fn on_each_card(self) -> Vec<Placement> {
        let cards = crate::device::available().into_iter().filter(|device| device.is_cuda());
        match self.rival {
            Some(tch::Device::Cuda(_)) => cards.map(|card| Placement { rival: Some(card), ..self }).collect(),
            None if self.device.is_cuda() => {
                cards.filter_map(|card| Placement::choose(&crate::device::name(card)).ok()).collect()
            }
            _ => vec![self],
        }
    }

    pub(crate) fn device_bytes() -> u64 {
        WORKING_BYTES.load(Ordering::Relaxed)
    }

    pub(crate) fn working_bytes(self) -> u64 {
        let most = if self.device == tch::Device::Cpu { CPU_WORKING_BYTES } else { u64::MAX };
        most.min(Placement::device_bytes())
    }

    pub fn name(self) -> String {
        if self.needs_tensors && self.device == tch::Device::Cpu {
            CPU_TENSORS.into()
        } else {
            crate::device::name(self.device)
        }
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
