//! A network with its weights, and how it answers boards.

use crate::{Arrays, Network, NetworkKind, Placement, Procedure, by_name};
use gridsmith_puzzles::{Answerer, Puzzle};
use serde_json::{Map, Value};
use std::sync::Arc;

const MAX_PARAMETERS: usize = 1_000_000_000;
/// The field of an `architecture` that names the network.
const KIND: &str = "kind";

/// A network with its weights, in the host's memory.
#[derive(Clone)]
pub struct Net {
    pub puzzle: &'static dyn Puzzle,
    pub kind: &'static NetworkKind,
    pub network: Arc<dyn Network>,
    pub weights: Arrays,
}

impl Net {
    pub(crate) fn check(network: &dyn Network, puzzle: &dyn Puzzle) -> Result<(), String> {
        network.check(puzzle)?;
        match network.parameter_count() {
            ..=MAX_PARAMETERS => Ok(()),
            count => Err(format!(
                "this network would have {count} parameters, past the limit of a billion: lower --width or --depth"
            )),
        }
    }

    /// The network that an `architecture` describes, with no weights yet.
    pub fn described(puzzle: &'static dyn Puzzle, architecture: &Value) -> Result<Net, String> {
        let kind = by_name(architecture[KIND].as_str().ok_or("its architecture names no network")?)?;
        let network = (kind.read)(architecture).map_err(|error| error.to_string())?;
        Net::check(&*network, puzzle)?;
        Ok(Net { puzzle, kind, network, weights: Arrays::default() })
    }

    pub fn untrained(
        puzzle: &'static dyn Puzzle,
        kind: &'static NetworkKind,
        network: Arc<dyn Network>,
        seed: u64,
    ) -> Net {
        Net { puzzle, kind, weights: Arrays::random(network.parameters(), seed), network }
    }

    /// `bytes` are those of a safetensors file.
    pub fn with_weights(self, bytes: &[u8]) -> Result<Net, String> {
        let wanted = self.network.parameters().into_iter().map(|parameter| (parameter.name, parameter.shape));
        Ok(Net { weights: Arrays::read(bytes, wanted.collect())?, ..self })
    }

    /// As `config.json` has it.
    pub fn architecture(&self) -> Value {
        let mut fields = Map::from_iter([(KIND.into(), self.kind.name.into())]);
        fields.extend(self.network.architecture().as_object().cloned().unwrap_or_default());
        fields.into()
    }

    /// The same weights, to answer boards of this puzzle.
    pub fn for_puzzle(self, puzzle: &'static dyn Puzzle) -> Result<Net, String> {
        let (own, wanted) = (self.puzzle.facts(), puzzle.facts());
        if own.name != wanted.name && !self.kind.takes_any_puzzle {
            return Err(format!("this model is for {}, not {}", own.title, wanted.title));
        }
        Ok(Net { puzzle, ..self })
    }

    pub fn answerer(&self, procedure: Procedure, placement: Placement) -> Box<dyn Answerer> {
        let answerer = self.network.answerer(self.puzzle, &self.weights, procedure, placement);
        #[cfg(feature = "torch")]
        if placement.has_rival() {
            let net = self.clone();
            let start_gpu = Box::new(move || Some(net.answerer(procedure, placement.rival().ok()?)));
            return Box::new(crate::together::Together::new(answerer, start_gpu, Placement::SECONDS_WORTH_A_GPU));
        }
        answerer
    }
}
