//! Named tensors on a device.

use crate::Arrays;
use crate::arrays::Array;
use crate::transfer::{download, upload_tensor};
use tch::{Device, Kind, Tensor};

/// A list of `f32` tensors with their names.
#[derive(Default)]
pub struct Weights {
    pub names: Vec<String>,
    pub tensors: Vec<Tensor>,
}

fn tensor(array: &Array) -> Tensor {
    Tensor::from_slice(&array.values).reshape(array.shape.iter().map(|&length| length as i64).collect::<Vec<_>>())
}

fn shape(tensor: &Tensor) -> Vec<usize> {
    tensor.size().into_iter().map(|length| length as usize).collect()
}

/// A layer norm over the last dimension, with no weights of its own.
pub(crate) fn normalised(x: &Tensor) -> Tensor {
    const EPSILON: f64 = 1e-5;
    x.layer_norm(&x.size()[x.dim() - 1..], None::<Tensor>, None, EPSILON, false)
}

impl Weights {
    pub(crate) fn from_host(arrays: &Arrays, device: Device) -> Weights {
        let (names, tensors) =
            arrays.0.iter().map(|array| (array.name.clone(), upload_tensor(tensor(array), device))).unzip();
        Weights { names, tensors }
    }

    pub fn to_host(&self) -> Arrays {
        let array = |(name, tensor): (&String, _)| Array {
            name: name.clone(),
            shape: shape(tensor),
            values: Weights::values(tensor),
        };
        Arrays(self.names.iter().zip(&self.tensors).map(array).collect())
    }

    /// The same tensors, not a copy of them.
    pub(crate) fn shared(&self) -> Weights {
        Weights { names: self.names.clone(), tensors: self.tensors.iter().map(Tensor::shallow_clone).collect() }
    }

    /// `name` must be one of the network's parameters.
    pub(crate) fn named(&self, name: &str) -> &Tensor {
        let at = self.names.iter().position(|ours| ours == name);
        &self.tensors[at.expect("a network asks only for its own parameters")]
    }

    /// Its weight and its bias.
    pub(crate) fn of_layer(&self, layer: &str) -> [&Tensor; 2] {
        ["weight", "bias"].map(|part| self.named(&format!("{layer}.{part}")))
    }

    pub(crate) fn linear(&self, layer: &str, x: &Tensor) -> Tensor {
        let [weight, bias] = self.of_layer(layer);
        x.linear(weight, Some(bias))
    }

    /// Padded so that it keeps the size.
    pub(crate) fn convolution(&self, layer: &str, x: &Tensor) -> Tensor {
        let [weight, bias] = self.of_layer(layer);
        x.conv2d(weight, Some(bias), 1, weight.size()[2] / 2, 1, 1)
    }

    pub fn push(&mut self, name: String, tensor: Tensor) {
        self.names.push(name);
        self.tensors.push(tensor);
    }

    /// The numbers of a tensor on any device, in C order.
    pub fn values(tensor: &Tensor) -> Vec<f32> {
        download(tensor)
    }

    pub fn are_finite(&self) -> bool {
        let is_finite = |tensor: &Tensor| download(&tensor.isfinite().all().to_kind(Kind::Float)) == [1.0];
        self.tensors.iter().all(is_finite)
    }

    pub fn to_safetensors(&self) -> Vec<u8> {
        self.to_host().to_safetensors()
    }

    /// Overwrites each tensor with the one of its name in a safetensors file, which must hold no others.
    pub fn overwrite(&mut self, bytes: &[u8]) -> Result<(), String> {
        let wanted = self.names.iter().cloned().zip(self.tensors.iter().map(shape)).collect();
        for (target, array) in self.tensors.iter_mut().zip(Arrays::read(bytes, wanted)?.0) {
            let source = upload_tensor(tensor(&array), target.device());
            tch::no_grad(|| target.copy_(&source));
        }
        Ok(())
    }
}
