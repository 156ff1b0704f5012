use std::process::ExitCode;

fn main() -> ExitCode {
    gridsmith::cli::main(std::env::args_os()).into()
}
