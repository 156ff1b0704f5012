//! The one place where numbers pass between the host and a device. They are counted on the CPU too, so that what a GPU
//! would have to wait for can be tested without one.
#![allow(clippy::disallowed_methods)]

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use tch::kind::Element;
use tch::{Device, Tensor};

static WAITS: AtomicU64 = AtomicU64::new(0);
static NUMBERS: AtomicU64 = AtomicU64::new(0);

/// How often this process has waited for a device.
pub fn waits() -> u64 {
    WAITS.load(Ordering::Relaxed)
}

/// How many numbers it has moved, either way.
pub fn numbers_moved() -> u64 {
    NUMBERS.load(Ordering::Relaxed)
}

/// Numbers that never change. Each thread sends them to a device once, so that a step need not.
pub(crate) fn constant<T: Element>(values: &'static [T], device: Device) -> Tensor {
    thread_local! {
        static SENT: RefCell<HashMap<(usize, usize, Device), Tensor>> = RefCell::default();
    }
    let key = (values.as_ptr().addr(), values.len(), device);
    SENT.with_borrow_mut(|sent| sent.entry(key).or_insert_with(|| upload(values, device)).shallow_clone())
}

pub fn upload<T: Element>(values: &[T], device: Device) -> Tensor {
    upload_tensor(Tensor::from_slice(values), device)
}

pub(crate) fn upload_tensor(on_host: Tensor, device: Device) -> Tensor {
    NUMBERS.fetch_add(on_host.numel() as u64, Ordering::Relaxed);
    match device {
        Device::Cpu => on_host,
        // From pinned memory the copy only joins the device's queue, and libtorch keeps the memory until it is done.
        Device::Cuda(_) => on_host.internal_pin_memory(device).to_device_(device, on_host.kind(), true, false),
        _ => {
            WAITS.fetch_add(1, Ordering::Relaxed);
            on_host.to(device)
        }
    }
}

/// The numbers of an `f32` tensor, in C order. This waits for all the work that the device has been given.
pub(crate) fn download(tensor: &Tensor) -> Vec<f32> {
    WAITS.fetch_add(1, Ordering::Relaxed);
    NUMBERS.fetch_add(tensor.numel() as u64, Ordering::Relaxed);
    let mut values = vec![0.0; tensor.numel()];
    tensor.detach().to(Device::Cpu).contiguous().copy_data(&mut values, tensor.numel());
    values
}
