//! Makes `gridsmith/_twins.py` of the example's PyTorch modules. The example is released as one file that stands alone,
//! so it cannot import them from the package.

use std::{env, fs, path::Path};

const EXAMPLE: &str = "../examples/gridsmith_torch.py";
const END_OF_MODULES: &str = "# The package takes the modules above";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={EXAMPLE}");
    let example = fs::read_to_string(EXAMPLE)?;
    let (modules, _) = example.split_once(END_OF_MODULES).ok_or("the example does not say where its modules end")?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("_twins.py"), modules)?)
}
