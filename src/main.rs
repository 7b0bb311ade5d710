fn main() -> std::process::ExitCode {
    gpu_ci::sys::process::start(gpu_ci::cli::main)
}
