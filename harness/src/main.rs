fn main() -> std::process::ExitCode {
    sandbox_matrix::run()
}
