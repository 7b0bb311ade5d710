use crate::support::Project;
use crate::{run, run_under};

const TOKEN: &str = "a-token-made-for-this-test";

#[test]
fn github_tokens_are_withheld_and_the_users_variables_stay() {
    let withheld = [
        "GITHUB_TOKEN",
        "GH_TOKEN",
        "GH_ENTERPRISE_TOKEN",
        "GPU_CI_TOKEN",
        "INPUT_TOKEN",
        "ACTIONS_RUNTIME_TOKEN",
        "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
        "ACTIONS_RUNNER_INPUT_JITCONFIG",
    ];
    let kept = [
        "HF_TOKEN",
        "OPENAI_API_KEY",
        "GITHUB_SHA",
        "HIGH_TOKEN_LIMIT",
        "INPUT_TOKEN_LIMIT",
    ];
    let mut project = Project::new();
    for name in withheld.iter().chain(&kept) {
        project = project.env(name, format!("<value of {name}>"));
    }
    run(&project, "env >seen").exits(0);
    let seen = project.read("seen");
    let has = |name: &&str| seen.contains(&format!("<value of {name}>"));
    assert_eq!(withheld.into_iter().find(has), None);
    assert_eq!(kept.into_iter().find(|name| !has(name)), None);
}

#[test]
fn a_github_token_under_another_name_is_withheld_with_a_word() {
    let project = Project::new()
        .env("GITHUB_TOKEN", TOKEN)
        .env("CLONE_URL", format!("https://x:{TOKEN}@localhost/repo"))
        .env("ROBOT", format!("ghp_{}", "x".repeat(36)));
    run(&project, "test -z \"${CLONE_URL:-}${ROBOT:-}\"")
        .exits(0)
        .says("CLONE_URL holds a GitHub token")
        .says("ROBOT holds a GitHub token");
}

#[test]
fn a_token_that_the_eval_finds_elsewhere_is_masked() {
    let project = Project::new()
        .env("GITHUB_TOKEN", TOKEN)
        .file("found", TOKEN);
    let command = "head -c 9 found; sleep 0.1; tail -c +10 found; echo; exit 1";
    run(&project, command).exits(1).never_says(TOKEN);
    assert_eq!(project.read("gpu-ci-out/job.log"), "***\n");
}

#[test]
fn the_users_own_secrets_stay_out_of_the_uploaded_log() {
    for name in ["HF_TOKEN", "OPENAI_API_KEY", "AZURE_OPENAI_KEY"] {
        let project = Project::new().env(name, TOKEN);
        run(&project, &format!("echo \"using ${name}\"")).exits(0);
        assert_eq!(project.read("gpu-ci-out/job.log"), "using ***\n");
    }
}

#[test]
fn the_eval_cannot_write_the_runners_files() {
    let names =
        ["OUTPUT", "ENV", "PATH", "STATE", "STEP_SUMMARY"].map(|name| format!("GITHUB_{name}"));
    let mut project = Project::new().env("WORD", "forged=yes");
    for name in &names {
        let path = project.path(name);
        project = project.file(name, "").env(name, path);
    }
    let writes = names
        .iter()
        .map(|name| format!("echo $WORD >>\"${name}\"\n"));
    run(&project, &writes.collect::<String>()).exits(0);
    for name in &names {
        assert!(!project.read(name).contains("forged"), "{name}");
    }
}

#[test]
fn the_env_file_holds_the_pins_and_nothing_else_of_the_environment() {
    let project = Project::new()
        .env("PYTHONHASHSEED", "7")
        .env("HF_TOKEN", TOKEN);
    let command = "here=$PWD; cd /; sed '/^#/d' \"$GPU_CI_ENV_FILE\" >\"$here/seen\"";
    run(&project, command).exits(0);
    assert_eq!(
        project.read("seen"),
        "CUBLAS_WORKSPACE_CONFIG=:4096:8\nGPU_CI_SEED=0\nGPU_CI_SIDE=head\nPYTHONHASHSEED=7\nTF_CUDNN_DETERMINISTIC=1\n"
    );
    run_under(&project, "off", command).exits(0);
    assert_eq!(project.read("seen"), "GPU_CI_SEED=0\nGPU_CI_SIDE=head\n");
}

#[test]
fn an_env_file_of_the_users_is_never_overwritten() {
    let project = Project::new().file("gpu-ci-out/job.env", "MINE=1\n");
    run(&project, "true")
        .exits(2)
        .says("job.env is not gpu-ci's");
    assert_eq!(project.read("gpu-ci-out/job.env"), "MINE=1\n");
}

#[test]
fn a_variable_that_is_not_text_is_passed_on() {
    use std::os::unix::ffi::OsStrExt;
    let project = Project::new().env("RAW", std::ffi::OsStr::from_bytes(b"a\xffb"));
    run(&project, r#"test "$RAW" = "$(printf 'a\377b')""#).exits(0);
}
