//! The `mhtml` command. Its code is in `cli`.

fn main() -> std::process::ExitCode {
    mhtml::cli::main()
}
