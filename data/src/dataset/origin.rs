//! What made a set of boards, and whether two sets share solutions by chance or by a leak.

use crate::Request;

/// Up to this generator, a board's random numbers depended on the seed and its index alone.
pub const LAST_LEAKY_GENERATOR: u32 = 2;

/// Why two sets that [`Origin::is_twin_of`] each other share solutions, and what to do.
pub const LEAK: &str = "an earlier generator made both from one seed, and so gave them the same solutions under other \
    clues. Generate one of them again";

#[derive(Clone)]
pub struct Origin {
    pub puzzle: String,
    /// The earliest that had a part in it.
    pub generator: u32,
    pub settings: Request,
}

impl Origin {
    /// Whether both made different boards from the same random numbers. A solution that they share is then no chance.
    pub fn is_twin_of(&self, other: &Origin) -> bool {
        let is_leaky = |origin: &Origin| origin.generator <= LAST_LEAKY_GENERATOR && origin.settings.imported.is_none();
        let is_same_kind = self.puzzle == other.puzzle && self.settings.style == other.settings.style;
        is_leaky(self) && is_leaky(other) && self.settings.seed == other.settings.seed && !is_same_kind
    }
}
