//! The flags of a Parquet export.

use clap::{Args, ValueEnum};

/// The Hub refuses a card that names any other.
const LICENCES: &str = "
    afl-3.0 agpl-3.0 apache-2.0 apple-amlr apple-ascl artistic-2.0 bigcode-openrail-m bigscience-bloom-rail-1.0
    bigscience-openrail-m bsd bsd-2-clause bsd-3-clause bsd-3-clause-clear bsl-1.0 c-uda cc cc-by-2.0 cc-by-2.5
    cc-by-3.0 cc-by-4.0 cc-by-nc-2.0 cc-by-nc-3.0 cc-by-nc-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0 cc-by-nc-sa-2.0
    cc-by-nc-sa-3.0 cc-by-nc-sa-4.0 cc-by-nd-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cc0-1.0 cdla-permissive-1.0
    cdla-permissive-2.0 cdla-sharing-1.0 creativeml-openrail-m deepfloyd-if-license ecl-2.0 epl-1.0 epl-2.0 etalab-2.0
    eupl-1.1 eupl-1.2 gemma gfdl gpl gpl-2.0 gpl-3.0 isc lgpl lgpl-2.1 lgpl-3.0 lgpl-lr llama2 llama3 llama3.1
    llama3.2 llama3.3 lppl-1.3c mit mpl-2.0 ms-pl ncsa odbl odc-by ofl-1.1 openrail openrail++ osl-3.0 other pddl
    postgresql unknown unlicense wtfpl zlib";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Extra {
    /// The columns prompt, as chat messages, and answer
    Prompts,
    /// The step-by-step solution: steps as JSON, and reasoning as text
    Traces,
    /// The column image, as PNG
    Images,
    /// The column messages, for supervised training: the prompt, then the reasoning and the answer
    Messages,
}

/// What a Parquet export has besides the boards.
#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "For --format parquet")]
pub struct HubOptions {
    /// Further columns
    #[arg(long, value_enum, value_delimiter = ',', value_name = "A,B,...")]
    pub with: Vec<Extra>,
    /// The card's licence, by the Hub's name for it, such as cc-by-4.0 or mit
    #[arg(long, visible_alias = "licence", value_name = "NAME", value_parser = licence_name)]
    pub license: Option<String>,
    /// Leave the board out of each prompt, so that it is only in the image
    #[arg(long)]
    pub board_in_image: bool,
    /// Put so many boards of the training split, with their answers, before each prompt
    #[arg(long, default_value_t = 0, value_name = "N", value_parser = clap::value_parser!(u8).range(..=100))]
    pub examples: u8,
    /// Give those examples their step-by-step solutions too
    #[arg(long)]
    pub worked: bool,
}

fn licence_name(text: &str) -> Result<String, String> {
    let name = text.to_lowercase();
    if LICENCES.split_whitespace().any(|known| known == name) {
        return Ok(name);
    }
    Err(format!("the Hub takes only these names: {}", LICENCES.split_whitespace().collect::<Vec<_>>().join(", ")))
}

impl HubOptions {
    pub(super) fn has(&self, extra: Extra) -> bool {
        self.with.contains(&extra)
    }

    /// Whether some column asks for a solution in words.
    pub(super) fn has_questions(&self) -> bool {
        self.has(Extra::Prompts) || self.has(Extra::Messages)
    }

    pub(super) fn check(&self) -> Result<(), String> {
        match self {
            _ if self.board_in_image && !(self.has_questions() && self.has(Extra::Images)) => {
                Err("--board-in-image needs --with prompts,images or --with messages,images".into())
            }
            _ if self.examples > 0 && !self.has_questions() => {
                Err("--examples needs --with prompts or messages".into())
            }
            _ if self.worked && self.examples == 0 => Err("--worked needs --examples N".into()),
            _ => Ok(()),
        }
    }
}
