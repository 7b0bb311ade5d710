//! What `init` writes, and what it refuses.

use serde_json::json;

use crate::support::{Outcome, Project};
use crate::{PRESETS, WORKFLOW, inputs, yaml};

#[test]
fn the_default_workflow_and_its_next_steps() {
    let project = Project::new()
        .file("eval/run.py", "open('results.jsonl', 'w')")
        .file("uv.lock", "");
    let outcome = project
        .gpu_ci("init --runner gpu-t4 --gpu T4 --action example/gpu-ci@v0")
        .exits(0);
    assert_eq!(outcome.stderr, "");
    insta::assert_snapshot!(outcome.stdout + "\n" + &project.read(WORKFLOW));
}

#[test]
fn every_preset_is_limited_pinned_and_clean_under_lint() {
    for preset in PRESETS.split(' ') {
        let project = Project::new();
        project
            .gpu_ci(&format!(
                "init --preset {preset} --forks --container example/model:1.2"
            ))
            .exits(0);
        project
            .gpu_ci("lint")
            .exits(0)
            .says("no findings")
            .never_says("(0 GPU jobs");
        for path in [WORKFLOW, ".github/workflows/gpu-ci-comment.yml"] {
            let workflow = yaml(&project, path);
            assert_eq!(workflow["permissions"], json!({}), "{preset}");
            for (id, job) in workflow["jobs"].as_object().unwrap() {
                assert!(!job["timeout-minutes"].is_null(), "{preset}: {id}");
                for step in job["steps"].as_array().unwrap() {
                    let Some((action, commit)) =
                        step["uses"].as_str().and_then(|uses| uses.split_once('@'))
                    else {
                        continue;
                    };
                    assert!(
                        commit.len() == 40 || action.ends_with("/gpu-ci"),
                        "{preset}: {action}"
                    );
                    if action == "actions/checkout" {
                        assert_eq!(step["with"]["persist-credentials"], false, "{preset}: {id}");
                    }
                }
            }
        }
    }
}

#[test]
fn a_proposed_baseline_in_a_hidden_folder_is_uploaded() {
    for preset in PRESETS.split(' ') {
        let project = Project::new();
        project.gpu_ci(&format!("init --preset {preset}")).exits(0);
        let workflow = yaml(&project, WORKFLOW);
        let jobs = workflow["jobs"].as_object().unwrap().values();
        let steps = jobs.flat_map(|job| job["steps"].as_array().unwrap());
        let upload = steps
            .map(|step| &step["with"])
            .find(|with| with["name"] == "gpu-ci");
        assert_eq!(upload.unwrap()["include-hidden-files"], true, "{preset}");
    }
}

#[test]
fn neither_a_later_push_nor_a_failed_shard_cancels_a_run() {
    let project = Project::new();
    project.gpu_ci("init --preset sharded").exits(0);
    let workflow = yaml(&project, WORKFLOW);
    let group = workflow["concurrency"]["group"].as_str().unwrap();
    assert!(group.contains("== 'push' && github.sha || github.ref"));
    assert_eq!(workflow["jobs"]["shard"]["strategy"]["fail-fast"], false);
}

#[test]
fn uv_brings_python_to_a_bare_cuda_image() {
    Project::new()
        .file("uv.lock", "")
        .gpu_ci("init --container nvidia/cuda:12.4.1-base")
        .exits(0)
        .never_says("has no Python");
}

#[test]
fn lint_notices_when_a_safeguard_is_taken_out() {
    for (preset, safeguard, rule) in [
        ("eval", "HELD: ", "fork-code"),
        ("eval", "pull-requests: write", "comment-permission"),
        ("sharded", "if: always()", "no-upload-on-failure"),
        ("ephemeral", "if: always() &&", "skippable-teardown"),
    ] {
        let project = Project::new();
        project.gpu_ci(&format!("init --preset {preset}")).exits(0);
        let workflow = project.read(WORKFLOW);
        let kept: Vec<_> = workflow
            .lines()
            .filter(|line| !line.contains(safeguard))
            .collect();
        project.write(WORKFLOW, kept.join("\n"));
        project.gpu_ci("lint").says(&format!("[{rule}]"));
    }
}

#[test]
fn nothing_is_written_while_one_file_is_in_the_way() {
    let project = Project::new().file("gpu-ci.config.yml", "mine");
    project
        .gpu_ci("init --preset service")
        .exits(2)
        .says("gpu-ci.config.yml already exists")
        .says("--force");
    assert_eq!(project.read("gpu-ci.config.yml"), "mine");
    assert!(!project.path(".github").exists());
    project.gpu_ci("init --preset service --force").exits(0);
    assert!(project.read("gpu-ci.config.yml").contains("vllm serve"));
    project.gpu_ci("init").exits(2).says(WORKFLOW);
}

#[test]
fn the_placeholder_action_is_called_one() {
    let outcome = Project::new().gpu_ci("init").exits(0);
    let is_published = !env!("CARGO_PKG_REPOSITORY").is_empty();
    assert_eq!(
        outcome.stdout.contains("Replace OWNER/gpu-ci@v0"),
        !is_published
    );
}

#[test]
fn an_action_pinned_to_a_commit_needs_no_exemption() {
    let project = Project::new();
    project
        .gpu_ci(&format!("init --action example/gpu-ci@{}", "a".repeat(40)))
        .exits(0);
    assert!(!project.read(WORKFLOW).contains("zizmor"));
}

#[test]
fn the_users_text_stays_text() {
    let command = "echo \"a: b\" # 'c' << d >> <% e %>\nprintf '%s' '${{ secrets.X }}' \\\n  *";
    let escaped = command.replace("${{", "${{ '$' }}{{");
    let flags = [
        "init",
        "--run",
        command,
        "--gpu",
        "4090",
        "--runner",
        "no, a: b #c,${{ vars.X }}",
    ];
    let project = Project::new();
    project.run(&flags).exits(0).says("kept as text");
    assert_eq!(inputs(&project, "gpu")["run"], escaped);
    assert_eq!(inputs(&project, "gpu")["gpu"], "4090");
    let labels = json!(["no", "a: b #c", "${{ '$' }}{{ vars.X }}"]);
    assert_eq!(yaml(&project, WORKFLOW)["jobs"]["gpu"]["runs-on"], labels);

    project
        .run(&[&flags[..], &["--force", "--preset", "service"]].concat())
        .exits(0);
    assert_eq!(
        yaml(&project, "gpu-ci.config.yml")["suites"][0]["run"],
        command
    );
}

#[test]
fn a_detected_name_stays_one_word_to_the_shell() {
    let project = Project::new().file("eval $(touch pwned) 'x': #.py", "print('ran')");
    project.gpu_ci("init").exits(0);
    let run = inputs(&project, "gpu")["run"]
        .as_str()
        .unwrap()
        .replacen("python", "python3", 1);
    Outcome::from(project.program("sh").args(["-c", &run]).output().unwrap())
        .exits(0)
        .says("ran");
    assert!(!project.path("pwned").exists());
}

#[test]
fn values_that_can_mean_nothing_are_refused() {
    for (flags, advice) in [
        ("--action example/gpu-ci", "OWNER/REPO@REF"),
        ("--action 'a/b@v0 # x'", "OWNER/REPO@REF"),
        ("--runner a,,b", "self-hosted,linux,gpu"),
        ("--container 'a --privileged'", "an image's name"),
        ("--gpu ''", "such as T4"),
        ("--run ' '", "write the command"),
        ("--preset evals", "eval"),
    ] {
        let project = Project::new();
        project
            .gpu_ci(&format!("init {flags}"))
            .exits(2)
            .says(advice);
        assert!(!project.path(".github").exists());
    }
}

#[test]
fn a_flag_that_is_unused_or_unwise_gets_a_warning() {
    for (flags, warning) in [
        ("--preset ephemeral --runner gpu", "--runner was not used"),
        (
            "--preset docker --container a:1",
            "--container was not used",
        ),
        ("--preset docker", "no Dockerfile was found"),
        ("--container pytorch/pytorch", "has no tag"),
        ("--container nvidia/cuda:12.4.1-base", "has no Python"),
        ("--runner ubuntu-latest", "`ubuntu-latest` has no GPU"),
        ("", "no script was found"),
    ] {
        Project::new()
            .gpu_ci(&format!("init {flags}"))
            .exits(0)
            .says(warning);
    }
}

#[test]
fn a_preset_that_installs_torch_checks_that_it_can_use_the_gpu() {
    for (preset, requirement, checks) in [
        ("lm-eval", "", true),
        ("service", "", true),
        ("safety", "", true),
        ("eval", "torch==2.9.0", true),
        ("training", "lightning", true),
        ("pytest", "torch", true),
        ("sharded", "vllm", true),
        ("eval", "lm-eval", true),
        ("eval", "jax", false),
        ("docker", "torch", false),
        ("smoke", "torch", false),
    ] {
        let project = Project::new().file("requirements.txt", requirement);
        project.gpu_ci(&format!("init --preset {preset}")).exits(0);
        let workflow = project.read(WORKFLOW);
        assert_eq!(workflow.contains("frameworks: torch"), checks, "{preset}");
    }
}
