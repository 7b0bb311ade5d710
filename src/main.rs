fn main() -> std::process::ExitCode {
    gpu_ci::sys::signals::settle();
    gpu_ci::cli::main()
}
