fn main() -> std::process::ExitCode {
    weft_app::cli::main()
}
