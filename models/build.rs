//! The build script of every crate that links libtorch.

use std::env;
use std::path::Path;

fn main() {
    println!("cargo:rerun-if-env-changed=DEP_TCH_LIBTORCH_LIB");
    // torch-sys sets this, so it is absent from a build without the networks.
    let Some(folder) = env::var_os("DEP_TCH_LIBTORCH_LIB") else { return };
    let folder = Path::new(&folder).canonicalize().expect("libtorch's lib folder exists");

    // The first path serves the archive of `make dist`; the second, a build in place.
    println!("cargo:rustc-link-arg=-Wl,-rpath,$ORIGIN/../lib/gridsmith");
    println!("cargo:rustc-link-arg=-Wl,-rpath,{}", folder.display());
    if env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("linux") {
        return;
    }
    // RPATH, unlike RUNPATH, also serves the libraries that libtorch itself loads.
    println!("cargo:rustc-link-arg=-Wl,--disable-new-dtags");
    // Nothing calls libtorch_cuda by name, so the linker would drop it and no GPU would be found.
    if folder.join("libtorch_cuda.so").exists() {
        println!("cargo:rustc-link-arg=-Wl,--no-as-needed,-ltorch_cuda,--as-needed");
    }
}
