fn main() -> std::process::ExitCode {
    sandbox_probe::run()
}
