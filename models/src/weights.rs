//! Named tensors, and their safetensors bytes.

use crate::architecture::{Architecture, Init};
use crate::{Error, Result};
use gridsmith_puzzles::{Stream, seeded};
use rand::Rng;
use safetensors::tensor::{Dtype, SafeTensors, TensorView};
use tch::{Device, Tensor};

/// A list of `f32` tensors with their names.
#[derive(Default)]
pub struct Weights {
    pub names: Vec<String>,
    pub tensors: Vec<Tensor>,
}

fn tensor(values: &[f32], shape: &[usize], device: Device) -> Tensor {
    Tensor::from_slice(values).reshape(shape.iter().map(|&length| length as i64).collect::<Vec<_>>()).to(device)
}

impl Weights {
    /// Drawn from our own generator, so that a seed gives the same start on every device.
    pub(crate) fn random(architecture: &Architecture, seed: u64, device: Device) -> Weights {
        let mut weights = Weights::default();
        for ((name, shape, Init { centre, reach }), index) in architecture.plan().into_iter().zip(0..) {
            let rng = &mut seeded(seed, Stream::Weights, index);
            let values = (0..shape.iter().product()).map(|_: usize| centre + reach * (2.0 * rng.random::<f32>() - 1.0));
            weights.push(name, tensor(&values.collect::<Vec<_>>(), &shape, device));
        }
        weights
    }

    pub fn push(&mut self, name: String, tensor: Tensor) {
        self.names.push(name);
        self.tensors.push(tensor);
    }

    /// The numbers of a tensor on any device, in C order.
    pub fn values(tensor: &Tensor) -> Vec<f32> {
        let mut values = vec![0.0; tensor.numel()];
        tensor.detach().to(Device::Cpu).contiguous().copy_data(&mut values, tensor.numel());
        values
    }

    pub fn are_finite(&self) -> bool {
        self.tensors.iter().all(|tensor| tensor.isfinite().all().int64_value(&[]) == 1)
    }

    pub fn to_safetensors(&self) -> Vec<u8> {
        let bytes = |tensor| Weights::values(tensor).into_iter().flat_map(f32::to_le_bytes).collect::<Vec<u8>>();
        let bytes: Vec<Vec<u8>> = self.tensors.iter().map(bytes).collect();
        let views = self.tensors.iter().zip(&bytes).map(|(tensor, bytes)| {
            let shape = tensor.size().into_iter().map(|length| length as usize).collect();
            TensorView::new(Dtype::F32, shape, bytes).expect("the bytes are the tensor's")
        });
        safetensors::serialize(self.names.iter().zip(views), None).expect("names and shapes are plain")
    }

    /// Overwrites each tensor with the one of its name in a safetensors file, which must hold no others.
    pub fn load(&mut self, bytes: &[u8]) -> Result<()> {
        let file = SafeTensors::deserialize(bytes)
            .map_err(|error| Error(format!("it is damaged, or not safetensors ({error})")))?;
        if let Some(name) = file.names().into_iter().find(|name| !self.names.iter().any(|ours| ours == name)) {
            return Err(Error(format!("it holds a tensor {name:?}, which this model does not have")));
        }
        for (name, target) in self.names.iter().zip(&mut self.tensors) {
            let view = file.tensor(name).map_err(|_| Error(format!("it has no tensor {name}")))?;
            let shape: Vec<usize> = target.size().into_iter().map(|length| length as usize).collect();
            if view.dtype() != Dtype::F32 || view.shape() != shape {
                return Err(Error(format!(
                    "{name} is {:?} {:?}, where F32 {shape:?} is wanted",
                    view.dtype(),
                    view.shape()
                )));
            }
            let values: Vec<f32> = view.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
            if !values.iter().all(|value| value.is_finite()) {
                return Err(Error(format!("{name} holds a number that is not finite")));
            }
            tch::no_grad(|| target.copy_(&tensor(&values, &shape, Device::Cpu)));
        }
        Ok(())
    }
}
