use std::process::ExitCode;

/// Reading and solving make many small allocations, which took a fifth of their time in glibc's allocator. The feature
/// `override` gives it to libtorch too, which makes a small network train an eighth faster.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    gridsmith::main(std::env::args_os()).into()
}
