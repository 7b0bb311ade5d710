use crate::{assert_unfit, doctor, on, run};

#[test]
fn requirements_that_the_runner_meets_pass() {
    for (scenario, flags) in [
        (
            "t4",
            "--gpu t4 --min-memory 16GB --min-driver 550 --min-cuda 12.4 --min-compute 7.5",
        ),
        ("no-nvml", "--min-memory 16GB"),
        ("old-driver", "--min-memory 16GB"),
        ("l40s", "--gpu L40S --min-memory 48GB"),
        ("h100", "--gpu 'H100 SXM' --min-memory 80GB"),
        ("a100x4", "--gpu 'A100 80GB' --gpu-count 4"),
        ("mixed", "--gpu L40S --gpu-count 1"),
    ] {
        doctor(&on(scenario), flags).exits(0);
    }
}

#[test]
fn each_unmet_requirement_says_what_was_wanted_and_found() {
    for (scenario, flags, seen, fix) in [
        ("l40s", "--gpu L4", "wanted L4, found NVIDIA L40S", "--gpu"),
        (
            "a100x4",
            "--gpu A10",
            "wanted A10, found NVIDIA A100",
            "--gpu",
        ),
        ("t4", "--min-memory 17GB", "with 16.1 GB", "--min-memory"),
        ("l40s", "--min-memory 49GB", "with 48.3 GB", "--min-memory"),
        ("h100", "--min-memory 86GB", "with 85.5 GB", "--min-memory"),
        ("mig", "--min-memory 80GB", "with 10.2 GB", "--min-memory"),
        ("t4", "--min-compute 8.0", "with 7.5", "--min-compute"),
        (
            "t4",
            "--min-driver 550.100",
            "found 550.54.15",
            "--min-driver",
        ),
        ("t4", "--min-cuda 12.10", "found 12.4", "--min-cuda"),
        (
            "a100x4",
            "--gpu-count 8",
            "wanted 8 GPUs, found 4",
            "--gpu-count",
        ),
        ("mixed", "--gpu L40S", "found Tesla T4", "Set `gpu.count`"),
        (
            "mixed",
            "--gpu L40S --gpu-count 2",
            "found Tesla T4",
            "--gpu",
        ),
    ] {
        assert_unfit(doctor(&on(scenario), flags), "requirements", &[seen, fix]);
    }
}

#[test]
fn any_one_of_the_configured_models_will_do() {
    let config = "gpu:\n  model: [H100, L40S]\n";
    doctor(&on("l40s").file("gpu-ci.config.yml", config), "").exits(0);
    let project = on("t4").file("gpu-ci.config.yml", config);
    assert_unfit(
        doctor(&project, ""),
        "requirements",
        &["wanted H100 or L40S"],
    );
}

#[test]
fn the_wrong_gpu_does_not_start_the_eval() {
    let project = on("t4");
    assert_unfit(
        run(&project, "--gpu A100", "touch started"),
        "requirements",
        &[],
    );
    assert!(!project.path("started").exists());
}
