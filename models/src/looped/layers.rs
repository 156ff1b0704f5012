//! The looped network's parameters: their shapes, and their values by name in whatever form a path holds them.

use crate::Parameter;
use crate::looped::connections::CHANNELS;
use crate::looped::{Kinds, Looped, Search};

/// The first layer's parameters have no prefix. Those of the second begin with `later.0.`, as in a `ModuleList`.
const LATER: &str = "later.";
/// A board has hundreds of variables, and the sum of their risks should start small.
const FIRST_RISK: f32 = -7.0;

/// Most cells are not cut off.
const FIRST_CUT_OFF: f32 = -2.0;
/// About what an untrained variable sends.
const FIRST_UNIT: f32 = 0.5;

/// One exchange of messages.
// Without training, the matrices are read only in their transposed form.
#[cfg_attr(not(feature = "torch"), allow(dead_code))]
#[derive(Clone)]
pub(crate) struct Layer<T> {
    pub send: T,
    pub send_bias: T,
    pub from_state: T,
    pub from_groups: T,
    pub update: T,
    pub update_bias: T,
    pub variable_kind: T,
    pub group_scale: T,
    pub group_shift: T,
    pub keep: T,
    /// A row for "no" and one for "yes", in a network that searches a tree.
    pub decision: Option<T>,
    /// Where groups have bounds, the message that one of a bound's literals stands for.
    pub unit: Option<T>,
}

/// Turns a variable's state into one number.
#[derive(Clone)]
pub(crate) struct ReadOut<T> {
    pub weight: T,
    pub bias: T,
}

/// What the first layer has besides, where news spreads across connections.
#[cfg_attr(not(feature = "torch"), allow(dead_code))]
#[derive(Clone)]
pub(crate) struct Spreading<T> {
    pub toll: T,
    pub toll_bias: T,
    pub from_cells: T,
    /// Only training reads it.
    pub cut_off: ReadOut<T>,
}

/// All that one loop uses.
#[derive(Clone)]
pub(crate) struct Block<T> {
    pub layers: Vec<Layer<T>>,
    pub read: ReadOut<T>,
    /// In a network that searches a tree.
    pub risk: Option<ReadOut<T>>,
    pub spreading: Option<Spreading<T>>,
}

fn prefix(layer: usize) -> String {
    layer.checked_sub(1).map_or_else(String::new, |later| format!("{LATER}{later}."))
}

pub(super) fn parameters(shape: &Looped) -> Vec<Parameter> {
    let (width, messages) = (shape.width, shape.message_width());
    let Kinds { variable_kinds, group_kinds } = shape.kinds;
    let searches_a_tree = shape.search == Search::Tree;
    let mut parameters = Vec::new();
    for layer in 0..shape.layers {
        let name = |own: &str| prefix(layer) + own;
        parameters.extend(Parameter::layer(&name("send"), &[shape.signs() * messages, width]));
        parameters.push(Parameter::weight(&name("from_state"), &[2 * width, width]));
        parameters.push(Parameter::weight(&name("from_groups"), &[2 * width, shape.signs() * messages]));
        parameters.extend(Parameter::layer(&name("update"), &[width, 2 * width]));
        if layer == 0 {
            parameters.extend(Parameter::layer("read", &[1, width]));
        }
        parameters.push(Parameter::table(&name("variable_kind.weight"), &[variable_kinds, 2 * width], 0.0, 1.0));
        parameters.push(Parameter::table(&name("group_scale.weight"), &[group_kinds, messages], 0.0, 0.35));
        parameters.push(Parameter::table(&name("group_shift.weight"), &[group_kinds, messages], 0.15, 0.25));
        parameters.push(Parameter::table(&name("keep"), &[width], 1.0, 0.0));
        if searches_a_tree {
            parameters.push(Parameter::table(&name("decision.weight"), &[2, 2 * width], 0.0, 1.0));
        }
        if shape.bounded {
            parameters.push(Parameter::table(&name("unit"), &[messages], FIRST_UNIT, 0.0));
        }
    }
    if searches_a_tree {
        let [weight, bias] = Parameter::layer("risk", &[1, width]);
        parameters.extend([weight, Parameter { centre: FIRST_RISK, ..bias }]);
    }
    if shape.spreads {
        parameters.extend(Parameter::layer("toll", &[shape.signs() * CHANNELS, width]));
        parameters.push(Parameter::weight("from_cells", &[2 * width, shape.signs() * CHANNELS]));
        let [weight, bias] = Parameter::layer("cut_off", &[1, width]);
        parameters.extend([weight, Parameter { centre: FIRST_CUT_OFF, ..bias }]);
    }
    parameters
}

impl<T> ReadOut<T> {
    fn map<'a, U>(&'a self, mut convert: impl FnMut(&'a T) -> U) -> ReadOut<U> {
        ReadOut { weight: convert(&self.weight), bias: convert(&self.bias) }
    }
}

impl<T> Block<T> {
    /// Asks for each parameter by its name.
    pub fn named(shape: &Looped, get: impl Fn(&str) -> T) -> Block<T> {
        let searches_a_tree = shape.search == Search::Tree;
        let layer = |layer: usize| {
            let get = |own: &str| get(&(prefix(layer) + own));
            Layer {
                send: get("send.weight"),
                send_bias: get("send.bias"),
                from_state: get("from_state.weight"),
                from_groups: get("from_groups.weight"),
                update: get("update.weight"),
                update_bias: get("update.bias"),
                variable_kind: get("variable_kind.weight"),
                group_scale: get("group_scale.weight"),
                group_shift: get("group_shift.weight"),
                keep: get("keep"),
                decision: searches_a_tree.then(|| get("decision.weight")),
                unit: shape.bounded.then(|| get("unit")),
            }
        };
        let read_out =
            |name: &str| ReadOut { weight: get(&format!("{name}.weight")), bias: get(&format!("{name}.bias")) };
        Block {
            layers: (0..shape.layers).map(layer).collect(),
            read: read_out("read"),
            risk: searches_a_tree.then(|| read_out("risk")),
            spreading: shape.spreads.then(|| Spreading {
                toll: get("toll.weight"),
                toll_bias: get("toll.bias"),
                from_cells: get("from_cells.weight"),
                cut_off: read_out("cut_off"),
            }),
        }
    }

    pub fn map<'a, U>(&'a self, mut convert: impl FnMut(&'a T) -> U) -> Block<U> {
        let layer = |layer: &'a Layer<T>| Layer {
            send: convert(&layer.send),
            send_bias: convert(&layer.send_bias),
            from_state: convert(&layer.from_state),
            from_groups: convert(&layer.from_groups),
            update: convert(&layer.update),
            update_bias: convert(&layer.update_bias),
            variable_kind: convert(&layer.variable_kind),
            group_scale: convert(&layer.group_scale),
            group_shift: convert(&layer.group_shift),
            keep: convert(&layer.keep),
            decision: layer.decision.as_ref().map(&mut convert),
            unit: layer.unit.as_ref().map(&mut convert),
        };
        let layers = self.layers.iter().map(layer).collect();
        let spreading = self.spreading.as_ref().map(|of| Spreading {
            toll: convert(&of.toll),
            toll_bias: convert(&of.toll_bias),
            from_cells: convert(&of.from_cells),
            cut_off: of.cut_off.map(&mut convert),
        });
        let mut read_out = |of: &'a ReadOut<T>| of.map(&mut convert);
        Block { layers, read: read_out(&self.read), risk: self.risk.as_ref().map(read_out), spreading }
    }

    /// Always in the same order.
    #[cfg(feature = "torch")]
    pub fn all(&self) -> Vec<&T> {
        let mut all = Vec::new();
        self.map(|parameter| all.push(parameter));
        all
    }
}
