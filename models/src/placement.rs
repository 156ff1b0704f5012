//! Where a network runs.

use crate::error::Result;

/// The name of the CPU with the tensor path, which is how a GPU's code is tried without one.
const CPU_TENSORS: &str = "cpu-tensors";

/// A device, and whether a network with a path of its own for the CPU takes that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
}

#[cfg(feature = "torch")]
impl Placement {
    /// Reads `auto`, `cpu`, `cpu-tensors`, `cuda`, `cuda:N` or `mps`.
    pub fn choose(name: &str) -> Result<Placement> {
        match name {
            CPU_TENSORS => Ok(Placement { needs_tensors: true, ..Placement::CPU }),
            _ => crate::device::find(name).map(Placement::from),
        }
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
    /// Reads `auto` or `cpu`.
    pub fn choose(name: &str) -> Result<Placement> {
        match name {
            "auto" | "cpu" => Ok(Placement::CPU),
            _ => Err(crate::NetError::NeedsTorch(format!("the device {name}"))),
        }
    }

    pub fn name(self) -> String {
        if self.needs_tensors { CPU_TENSORS } else { "cpu" }.into()
    }
}
