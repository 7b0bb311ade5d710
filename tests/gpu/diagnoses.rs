use serde_json::json;

use crate::support::Project;
use crate::{assert_unfit, checks, doctor, layers, on, run};

const LAYERS: [&str; 6] = [
    "kernel driver",
    "driver library",
    "devices",
    "requirements",
    "smoke",
    "health",
];

#[test]
fn a_sound_runner_passes_every_layer_and_is_described() {
    let outcome = doctor(&on("t4"), "").exits(0);
    assert_eq!(layers(&outcome, "ok"), LAYERS);
    let runner = &outcome.report()["runner"];
    assert_eq!(runner["driver"], "550.54.15");
    assert_eq!(runner["cuda"], "12.4");
    let t4 = json!({
        "name": "Tesla T4",
        "uuid": "GPU-f0f1f2f3-f4f5-f6f7-f8f9-fafbfcfdfeff",
        "memory_bytes": 15360_u64 << 20,
        "compute": "7.5",
    });
    assert_eq!(runner["gpus"], json!([t4]));
    assert!(checks(&outcome).iter().any(|check| check["name"] == "disk"));
}

#[test]
fn unusual_but_sound_runners_pass_without_a_warning() {
    for scenario in [
        "a100x4",
        "mixed",
        "mig",
        "unified",
        "old-driver",
        "exclusive",
        "no-nvml",
    ] {
        let outcome = doctor(&on(scenario), "").exits(0);
        assert!(
            layers(&outcome, "ok").contains(&"smoke".into()),
            "{scenario}"
        );
        assert_eq!(layers(&outcome, "warning"), [""; 0], "{scenario}");
    }
}

#[test]
fn each_fault_is_blamed_on_its_layer_and_nothing_above_is_tried() {
    let faults: [(&str, &str, &[&str]); 28] = [
        ("no-module", "kernel driver", &["driver is not loaded"]),
        ("blocked", "kernel driver", &["blocked", "cgroup"]),
        (
            "cut-off",
            "kernel driver",
            &["systemd", "Create the container again"],
        ),
        (
            "no-fabric",
            "kernel driver",
            &["802", "nvidia-fabricmanager"],
        ),
        ("no-uvm", "kernel driver", &["999", "nvidia_uvm"]),
        (
            "mismatch",
            "driver library",
            &["803", "version mismatch", "Reboot", "/libcuda.so.1"],
        ),
        ("compat", "driver library", &["804", "cuda-compat"]),
        ("stub", "driver library", &["34", "stubs"]),
        ("insufficient", "driver library", &["35", "too old"]),
        (
            "segfault",
            "driver library",
            &["crashed in cuInit", "SIGSEGV"],
        ),
        (
            "no-device",
            "devices",
            &["CUDA_ERROR_NO_DEVICE", "--gpus all"],
        ),
        ("invalid-device", "devices", &["101", "cannot open"]),
        ("lost", "devices", &["fallen off the bus"]),
        (
            "busy",
            "smoke",
            &[
                "OUT_OF_MEMORY",
                "hold 15.6 GB of its 16.1 GB",
                "PID 4194000",
            ],
        ),
        ("exclusive-busy", "smoke", &["46", "exclusive mode"]),
        ("ecc", "smoke", &["214", "ECC"]),
        ("invalid-ptx", "smoke", &["218", "line 9; fatal"]),
        (
            "ancient-driver",
            "smoke",
            &["222", "Unsupported .version", "440"],
        ),
        ("no-jit", "smoke", &["221", "ptxjitcompiler"]),
        ("new-error", "smoke", &["12345", "dmesg"]),
        (
            "corrupt",
            "smoke",
            &["1 in the first run and 1 in the second", "the same ones"],
        ),
        (
            "flaky",
            "smoke",
            &[
                "0 in the first run and 1 in the second",
                "differ from each other",
            ],
        ),
        ("one-corrupt", "smoke", &["GPU-c0c1c2c3", "wrong values"]),
        ("no-launch", "smoke", &["65536 in the first run", "NaN"]),
        (
            "ecc-history",
            "health",
            &["ECC errors since its last reset: 2"],
        ),
        ("remap-failed", "health", &["row remapping", "Replace"]),
        ("needs-reset", "health", &["asks for a reset"]),
        ("nvml-lost", "health", &["GPU is lost"]),
    ];
    for (scenario, layer, words) in faults {
        let outcome = assert_unfit(doctor(&on(scenario), ""), layer, words);
        let skipped = layers(&outcome, "skipped");
        let mut above = LAYERS.iter().skip_while(|name| **name != layer).skip(1);
        assert!(
            above.all(|name| skipped.contains(&name.to_string())),
            "{scenario}"
        );
    }
}

#[test]
fn a_mask_that_hides_every_gpu_is_named() {
    for (mask, cause) in [
        ("", "An empty"),
        ("3", "names no GPU"),
        ("0,0", "one twice"),
    ] {
        let project = on("t4").env("CUDA_VISIBLE_DEVICES", mask);
        assert_unfit(
            doctor(&project, ""),
            "devices",
            &[cause, "Unset CUDA_VISIBLE_DEVICES"],
        );
    }
}

#[test]
fn a_hidden_gpu_is_not_judged() {
    let project = on("one-corrupt").env("CUDA_VISIBLE_DEVICES", "0,1,2");
    doctor(&project, "").exits(0).says("of 4 in all");
}

#[test]
fn a_gpu_in_poor_health_is_a_warning() {
    for (scenario, words) in [
        ("shared", "other processes hold 6.3 GB"),
        ("hot", "is throttled at 94 °C"),
        ("nvml-mismatch", "version mismatch"),
        ("nvml-stub", "a toolkit's stub"),
        ("ecc-contained", "new work is not affected"),
        ("ecc-retired", "new work is not affected"),
    ] {
        let outcome = doctor(&on(scenario), "").exits(0).says(words);
        assert_eq!(layers(&outcome, "warning"), ["health"]);
    }
}

#[test]
fn memory_that_a_gh200s_system_keeps_is_no_neighbours() {
    let outcome = doctor(&on("gh200"), "").exits(0).says("memory free");
    assert_eq!(layers(&outcome, "warning"), [""; 0]);
}

/// A machine whose driver library does not load, whatever the test machine has.
fn without_a_driver() -> Project {
    let project = Project::new().file("lib/libcuda.so.1", "not a library");
    let folder = project.path("lib");
    project.env("LD_LIBRARY_PATH", folder)
}

#[test]
fn no_driver_is_unfit_and_the_eval_is_not_started() {
    let project = without_a_driver();
    let outcome = run(&project, "", "touch started").exits(3);
    outcome
        .says("the NVIDIA driver library does not load")
        .never_says("panicked");
    assert!(!project.path("started").exists());
}

/// Builds a library that has no function of the driver's.
fn empty_library(project: &Project, path: &str) {
    project.write(path, "");
    project.write("empty.c", "int nothing;");
    let mut compiler = project.program("cc");
    let built = compiler
        .args(["-shared", "-fPIC", "empty.c", "-o", path])
        .status();
    assert!(built.unwrap().success());
}

#[test]
fn a_library_that_lacks_a_symbol_is_no_panic() {
    let project = without_a_driver();
    empty_library(&project, "lib/libcuda.so.1");
    empty_library(&project, "lib/libcuda.so");
    assert_unfit(doctor(&project, ""), "driver library", &["has no cuInit"]);
}

#[test]
fn a_toolkits_link_stub_does_not_hide_the_driver_that_frameworks_load() {
    let project = on("t4");
    empty_library(&project, "stubs/libcuda.so");
    for path in [
        "LD_LIBRARY_PATH=$PWD/stubs:$LD_LIBRARY_PATH",
        // The driver under one name only, and behind it a stub under both.
        "mkdir driver; cp $LD_LIBRARY_PATH/*.so.1 driver; ln -s libcuda.so stubs/libcuda.so.1
         LD_LIBRARY_PATH=$PWD/driver:$PWD/stubs:$LD_LIBRARY_PATH",
    ] {
        let line = format!(r#"{path} exec "$0" doctor"#);
        let mut shell = project.program("sh");
        let output = shell.args(["-c", &line, crate::support::BINARY]).output();
        crate::support::Outcome::from(output.unwrap())
            .exits(0)
            .says("Tesla T4");
    }
}

#[test]
fn with_no_gpu_required_none_is_no_failure() {
    let outcome = run(&without_a_driver(), "--no-require-gpu", "true").exits(0);
    assert_eq!(outcome.report()["runner"]["gpus"], json!([]));
    assert_eq!(layers(&outcome, "warning"), [""; 0]);
}

#[test]
fn with_no_gpu_required_an_unusable_one_is_hidden_from_the_eval() {
    for (scenario, flags, layer) in [("busy", "", "smoke"), ("t4", "--gpu H100", "requirements")] {
        let flags = format!("--no-require-gpu {flags}");
        let outcome = run(
            &on(scenario),
            &flags,
            r#"test "${CUDA_VISIBLE_DEVICES-unset}" = """#,
        )
        .exits(0);
        assert_eq!(outcome.report()["runner"]["gpus"], json!([]));
        assert_eq!(layers(&outcome, "warning"), [layer]);
    }
}

#[test]
fn wrong_values_are_unfit_even_with_no_gpu_required() {
    assert_unfit(
        run(&on("corrupt"), "--no-require-gpu", "true"),
        "smoke",
        &["wrong values"],
    );
}
