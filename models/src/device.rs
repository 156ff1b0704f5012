//! Choosing where a network runs.

use gridsmith_data::Result;
use tch::{Cuda, Device, Kind, Tensor};

pub const LIBTORCH_VERSION: &str = "2.15.0";

/// Reads `cuda`, `cuda:N` or `mps`. A device that is absent or broken is an error, never the CPU.
pub(crate) fn find(name: &str) -> Result<Device> {
    let wanted = match name {
        "mps" => Device::Mps,
        "cuda" => Device::Cuda(0),
        _ => Device::Cuda(
            name.strip_prefix("cuda:")
                .and_then(|number| number.parse().ok())
                .ok_or_else(|| format!("there is no device '{name}': use auto, cpu, cuda, cuda:N or mps"))?,
        ),
    };
    let remedy = match wanted {
        _ if available().contains(&wanted) => match try_out(wanted) {
            Ok(()) => return Ok(wanted),
            Err(cause) => cause,
        },
        Device::Mps => "it needs an Apple silicon Mac, and a build with LIBTORCH_USE_PYTORCH=1".into(),
        _ if Cuda::device_count() > 0 => format!("this machine's GPUs are cuda:0 to cuda:{}", Cuda::device_count() - 1),
        _ if has_cuda_build() => "libtorch finds no GPU. Check the NVIDIA driver with nvidia-smi, and CUDA_VISIBLE_DEVICES".into(),
        _ => "this gridsmith has the CPU build of libtorch. With an NVIDIA GPU, rebuild it: make build GRIDSMITH_TORCH=cuda".into(),
    };
    Err(format!("the device {name} is not available: {remedy}").into())
}

/// A card that this libtorch has no kernels for is listed all the same, and fails only at its first operation.
fn try_out(device: Device) -> Result<(), String> {
    let product = Tensor::f_ones([2, 2], (Kind::Float, device)).and_then(|ones| ones.f_matmul(&ones));
    let sum = product.and_then(|product| product.f_sum(Kind::Float)?.f_double_value(&[]));
    sum.map(drop).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().next().unwrap_or_default();
        format!("a small operation fails on it ({cause}). For CUDA, this libtorch needs driver 580 and a card of sm_75 or later, or of sm_80 on aarch64")
    })
}

/// This GPU if it works, or else any other that does.
pub(crate) fn working(preferred: Device) -> Result<Device, String> {
    first_working(preferred, &available(), try_out)
}

fn first_working(
    preferred: Device,
    all: &[Device],
    try_out: impl Fn(Device) -> Result<(), String>,
) -> Result<Device, String> {
    let Err(cause) = try_out(preferred) else { return Ok(preferred) };
    let mut others = all.iter().copied().filter(|other| ![Device::Cpu, preferred].contains(other));
    others.find(|&other| try_out(other).is_ok()).ok_or_else(|| format!("{} is there, but {cause}", name(preferred)))
}

pub fn why_no_gpu() -> &'static str {
    if has_cuda_build() { "libtorch finds no GPU" } else { "this is the CPU build of libtorch" }
}

/// Whether a message of libtorch's says that the device or the host ran out of memory.
pub fn is_out_of_memory(message: &str) -> bool {
    ["out of memory", "can't allocate memory", "ALLOC_FAILED", "bad_alloc"].iter().any(|sign| message.contains(sign))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn auto_passes_over_a_card_that_fails_and_says_why() {
        // No machine has this card, so the real trial fails on it.
        let broken = Device::Cuda(99);
        let why = first_working(broken, &[broken, Device::Cpu], try_out).unwrap_err();
        assert!(why.starts_with("cuda:99 is there, but a small operation fails"));
        let only_second = |device| try_out(if device == broken { broken } else { Device::Cpu });
        assert_eq!(first_working(broken, &[broken, Device::Cuda(1), Device::Cpu], only_second), Ok(Device::Cuda(1)));
    }
}
