//! A tensor of weights, as a network describes it.

/// Muon needs a matrix with room to orthogonalise.
const MUON_MIN_SIDE: usize = 16;

/// A tensor of weights. It starts out uniformly within `reach` of `centre`.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub shape: Vec<usize>,
    pub centre: f32,
    pub reach: f32,
    /// Muon suits the matrices between layers. Tables, biases and read-outs get AdamW beside it.
    pub suits_muon: bool,
}

#[cfg_attr(not(feature = "torch"), allow(dead_code))]
impl Parameter {
    /// What turns PyTorch's start into Kaiming's, which keeps a signal's size through a ReLU: the root of 6.
    pub(crate) const RELU_GAIN: f32 = 2.449_489_7;

    pub(crate) fn scaled(self, gain: f32) -> Parameter {
        Parameter { reach: gain * self.reach, ..self }
    }

    /// A last layer.
    pub(crate) fn read_out(layer: &str, shape: &[usize]) -> [Parameter; 2] {
        Parameter::layer(layer, shape).map(|parameter| Parameter { suits_muon: false, ..parameter })
    }

    pub(crate) fn table(name: &str, shape: &[usize], centre: f32, reach: f32) -> Parameter {
        Parameter { name: name.into(), shape: shape.to_vec(), centre, reach, suits_muon: false }
    }

    /// The weights of a linear or a convolutional layer, as PyTorch starts them.
    pub(crate) fn weight(layer: &str, shape: &[usize]) -> Parameter {
        let inputs: usize = shape[1..].iter().product();
        let suits_muon = shape.len() == 2 && shape[0].min(shape[1]) >= MUON_MIN_SIDE;
        Parameter { suits_muon, ..Parameter::table(&format!("{layer}.weight"), shape, 0.0, (inputs as f32).powf(-0.5)) }
    }

    /// The same, and its bias.
    pub(crate) fn layer(layer: &str, shape: &[usize]) -> [Parameter; 2] {
        let weight = Parameter::weight(layer, shape);
        let bias = Parameter::table(&format!("{layer}.bias"), &shape[..1], 0.0, weight.reach);
        [weight, bias]
    }
}
