//! Choosing where a network runs.

use crate::NetError;
#[allow(deprecated)]
pub use crate::compat::choose;
use crate::error::Result;
use tch::{Cuda, Device};

pub const LIBTORCH_VERSION: &str = "2.15.0";

/// Reads `auto`, `cpu`, `cuda`, `cuda:N` or `mps`. A device that is absent is an error, never the CPU.
pub(crate) fn find(name: &str) -> Result<Device> {
    let wanted = match name {
        "auto" => return Ok(available()[0]),
        "cpu" => return Ok(Device::Cpu),
        "mps" => Device::Mps,
        "cuda" => Device::Cuda(0),
        _ => Device::Cuda(name.strip_prefix("cuda:").and_then(|number| number.parse().ok()).ok_or_else(|| {
            NetError::Request(format!("there is no device '{name}': use auto, cpu, cuda, cuda:N or mps"))
        })?),
    };
    let remedy = match wanted {
        _ if available().contains(&wanted) => return Ok(wanted),
        Device::Mps => "it needs an Apple silicon Mac, and a build with LIBTORCH_USE_PYTORCH=1".into(),
        _ if Cuda::device_count() > 0 => format!("this machine's GPUs are cuda:0 to cuda:{}", Cuda::device_count() - 1),
        _ if has_cuda_build() => "libtorch finds no GPU. Check the NVIDIA driver with nvidia-smi, and CUDA_VISIBLE_DEVICES".into(),
        _ => "this gridsmith has the CPU build of libtorch. With an NVIDIA GPU, rebuild it: make build GRIDSMITH_TORCH=cuda".into(),
    };
    Err(NetError::Request(format!("the device {name} is not available: {remedy}")))
}

/// The devices that there are, best first.
pub fn available() -> Vec<Device> {
    let cuda = (0..Cuda::device_count() as usize).map(Device::Cuda);
    cuda.chain(tch::utils::has_mps().then_some(Device::Mps)).chain([Device::Cpu]).collect()
}

pub fn has_cuda_build() -> bool {
    tch::utils::has_cudart() || library("libtorch_cuda.so").is_some()
}

/// The path of a library that this process has loaded, where the system tells.
pub fn library(name: &str) -> Option<String> {
    let maps = std::fs::read_to_string("/proc/self/maps").ok()?;
    maps.lines().find(|line| line.ends_with(name)).and_then(|line| Some(line[line.find('/')?..].to_string()))
}

pub fn name(device: Device) -> String {
    match device {
        Device::Cuda(number) => format!("cuda:{number}"),
        other => format!("{other:?}").to_lowercase(),
    }
}

/// Sets the threads over which libtorch spreads one operation.
pub fn set_threads(threads: usize) {
    tch::set_num_threads(threads as i32);
}
