fn main() -> std::process::ExitCode {
    gpu_ci::cli::main()
}
