//! Named arrays in the host's memory, and their safetensors bytes.

use crate::Parameter;
use gridsmith_puzzles::{Stream, seeded};
use rand::Rng;
use safetensors::tensor::{Dtype, SafeTensors, TensorView};

#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub shape: Vec<usize>,
    /// In C order.
    pub values: Vec<f32>,
}

/// Arrays of `f32` with their names.
#[derive(Clone, Default)]
pub struct Arrays(pub Vec<Array>);

fn open(bytes: &[u8]) -> Result<SafeTensors<'_>, String> {
    SafeTensors::deserialize(bytes).map_err(|error| format!("it is damaged, or not safetensors: {error}"))
}

impl Arrays {
    /// Drawn from our own generator, so that a seed gives the same start on every device.
    pub(crate) fn random(parameters: Vec<Parameter>, seed: u64) -> Arrays {
        let array = |(Parameter { name, shape, centre, reach, .. }, index)| {
            let rng = &mut seeded(seed, Stream::Weights, index);
            let count: usize = shape.iter().product();
            let values = (0..count).map(|_| centre + reach * (2.0 * rng.random::<f32>() - 1.0)).collect();
            Array { name, shape, values }
        };
        Arrays(parameters.into_iter().zip(0..).map(array).collect())
    }

    /// Reads a safetensors file that holds arrays of just these names and shapes.
    pub(crate) fn read(bytes: &[u8], wanted: Vec<(String, Vec<usize>)>) -> Result<Arrays, String> {
        let file = open(bytes)?;
        if let Some(name) = file.names().into_iter().find(|name| wanted.iter().all(|(ours, _)| ours != name)) {
            return Err(format!("it holds a tensor {name:?}, which this model does not have"));
        }
        let array = |(name, shape): (String, Vec<usize>)| {
            let view = file.tensor(&name).map_err(|_| format!("it has no tensor {name}"))?;
            if view.dtype() != Dtype::F32 || view.shape() != shape {
                return Err(format!("{name} is {:?} {:?}, where F32 {shape:?} is wanted", view.dtype(), view.shape()));
            }
            let values: Vec<f32> = view.data().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
            if !values.iter().all(|value| value.is_finite()) {
                return Err(format!("{name} holds a number that is not finite"));
            }
            Ok(Array { name, shape, values })
        };
        wanted.into_iter().map(array).collect::<Result<_, _>>().map(Arrays)
    }

    pub(crate) fn read_all(bytes: &[u8]) -> Result<Arrays, String> {
        let all = open(bytes)?.iter().map(|(name, view)| (name.into(), view.shape().to_vec())).collect();
        Arrays::read(bytes, all)
    }

    /// The numbers of an array, in C order.
    pub fn get(&self, name: &str) -> Option<&[f32]> {
        self.0.iter().find(|array| array.name == name).map(|array| &array.values[..])
    }

    pub fn to_safetensors(&self) -> Vec<u8> {
        let bytes: Vec<Vec<u8>> =
            self.0.iter().map(|array| array.values.iter().flat_map(|value| value.to_le_bytes()).collect()).collect();
        let views = self.0.iter().zip(&bytes).map(|(array, bytes)| {
            (&array.name, TensorView::new(Dtype::F32, array.shape.clone(), bytes).expect("the bytes are the array's"))
        });
        safetensors::serialize(views, None).expect("names and shapes are plain")
    }
}
