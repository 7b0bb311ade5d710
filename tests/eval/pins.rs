use serde_json::{Value, json};

use crate::support::{Outcome, Project};
use crate::{run, run_under, suite};

fn pins(outcome: Outcome) -> Value {
    suite(&outcome.exits(0))["pins"].clone()
}

/// The advice that the report gives for a command, all in one text.
fn unpinned(project: &Project, command: &str) -> String {
    pins(run(project, command))["unpinned"].to_string()
}

#[test]
fn the_report_lists_what_was_set_and_what_was_left_alone() {
    let project = Project::new().env("CUBLAS_WORKSPACE_CONFIG", ":16:8");
    let pins = pins(run(
        &project,
        "echo $PYTHONHASHSEED $CUBLAS_WORKSPACE_CONFIG >seen",
    ));
    assert_eq!(project.read("seen"), "0 :16:8\n");
    assert_eq!(pins["environment"]["PYTHONHASHSEED"], "0");
    assert_eq!(pins["kept"], json!({"CUBLAS_WORKSPACE_CONFIG": ":16:8"}));
    assert_eq!(
        (&pins["python"], &pins["unpinned"]),
        (&json!([]), &json!([]))
    );
}

#[test]
fn off_pins_nothing() {
    let command = "test -z \"${PYTHONHASHSEED:-}${PYTHONPATH:-}\"; python3 -c 'import random'";
    let pins = pins(run_under(&Project::new(), "off", command));
    assert_eq!(
        (&pins["environment"], &pins["python"]),
        (&json!({}), &json!([]))
    );
}

#[test]
fn only_strict_sets_the_switches_that_can_fail_an_eval() {
    let command = "echo \"${TF_DETERMINISTIC_OPS:-},$XLA_FLAGS\" >seen";
    for (mode, users, seen) in [
        ("warn", "--a", ",--a\n"),
        ("strict", "--a", "1,--a --xla_gpu_deterministic_ops=true\n"),
        (
            "strict",
            "--xla_gpu_deterministic_ops=false",
            "1,--xla_gpu_deterministic_ops=false\n",
        ),
    ] {
        let project = Project::new().env("XLA_FLAGS", users);
        run_under(&project, mode, command).exits(0);
        assert_eq!(project.read("seen"), seen);
    }
}

#[test]
fn a_users_value_that_pins_nothing_is_kept_and_reported() {
    let project = Project::new().env("PYTHONHASHSEED", "random");
    assert!(
        unpinned(&project, "test $PYTHONHASHSEED = random")
            .contains("PYTHONHASHSEED is set to `random`")
    );
}

#[test]
fn a_python_that_the_hook_cannot_reach_is_reported_with_the_reason() {
    let project = Project::new().file("wrapper", "unset PYTHONPATH; exec \"$@\"");
    for (command, reason) in [
        ("python3 -uI -c pass", "under -I"),
        ("PYTHONPATH=src python3 -c pass", "replaces PYTHONPATH"),
        ("sh wrapper python3 -c pass", "dropped PYTHONPATH"),
    ] {
        assert!(unpinned(&project, command).contains(reason), "{command}");
    }
    for command in [
        "PYTHONPATH=\"src:$PYTHONPATH\" python3 -Wignore::ImportWarning -c pass -I",
        "PYTHONPATH=$(pwd):$PYTHONPATH python3 -c pass",
        "true",
    ] {
        assert_eq!(unpinned(&project, command), "[]", "{command}");
    }
}

#[test]
fn a_container_is_told_how_to_get_the_pins() {
    let project = Project::new();
    let stand_in = "docker() { :; }; docker run";
    assert!(unpinned(&project, &format!("{stand_in} image")).contains("Add --env-file"));
    let with_file = unpinned(
        &project,
        &format!("{stand_in} --env-file \"$GPU_CI_ENV_FILE\" image"),
    );
    assert!(with_file.contains("container is not seeded"));
}

#[test]
fn frameworks_that_only_strict_can_pin_are_reported_under_warn() {
    let stand_in = "class random:\n    set_seed = print";
    let project = Project::new()
        .file("jax.py", "")
        .file("tensorflow.py", stand_in);
    let command = "python3 -c 'import jax, tensorflow' >seed";
    let advice = unpinned(&project, command);
    assert!(advice.contains("JAX") && advice.contains("TensorFlow"));
    assert_eq!(project.read("seed"), "0\n");
    assert_eq!(
        pins(run_under(&project, "strict", command))["unpinned"],
        json!([])
    );
}

#[test]
fn a_library_that_cannot_be_seeded_still_imports_and_is_reported() {
    let project = Project::new().file("torch.py", "");
    let pins = pins(run(&project, "python3 -c 'import torch'"));
    assert!(
        pins["unpinned"]
            .to_string()
            .contains("torch could not be pinned")
    );
    assert!(!pins["python"].to_string().contains("torch"));
}
