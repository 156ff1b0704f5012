use std::process::ExitCode;

fn main() -> ExitCode {
    gridsmith::main(std::env::args_os()).into()
}
