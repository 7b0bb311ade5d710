//! What a scaffolded workflow gates against, and the checkout that it needs for that.

use serde_json::{Value, json};

use crate::support::{BINARY, Outcome, Project};
use crate::{PRESETS, WORKFLOW, git, inputs, yaml};

fn step(project: &Project, is_wanted: impl Fn(&Value) -> bool) -> Value {
    let workflow = yaml(project, WORKFLOW);
    let mut steps = workflow["jobs"]["gpu"]["steps"].as_array().unwrap().iter();
    steps
        .find(|step| is_wanted(step))
        .cloned()
        .unwrap_or_default()
}

fn checkout(project: &Project) -> Value {
    step(project, |step| step["with"]["persist-credentials"] == false)["with"].clone()
}

#[test]
fn by_default_one_commit_gates_against_the_base_and_its_record() {
    for preset in ["eval", "ephemeral", "speed"] {
        let project = Project::new().file("requirements.txt", "");
        let outcome = project.gpu_ci(&format!("init --preset {preset}")).exits(0);
        outcome.never_says("first run fails");
        let (inputs, workflow) = (inputs(&project, "gpu"), yaml(&project, WORKFLOW));
        assert_eq!(inputs["against"], "base");
        assert_eq!(inputs["setup"], "python -m pip install -r requirements.txt");
        assert!(inputs["baseline"].is_null());
        assert!(step(&project, |step| step["name"] == "Install").is_null());
        assert_eq!(checkout(&project)["fetch-depth"], 0);
        assert_eq!(workflow["jobs"]["gpu"]["permissions"]["actions"], "read");
        assert_eq!(workflow["on"]["push"]["branches"], json!(["main"]));
    }
}

#[test]
fn every_push_uploads_its_record_under_the_name_that_is_fetched() {
    for (folder, name) in [(".", "gpu-ci"), ("ranker", "gpu-ci-ranker")] {
        for preset in ["eval", "ephemeral", "speed"] {
            let project = Project::new().file("ranker/eval.py", "");
            git(&project, "init -q");
            project.prepare(&format!("cd {folder}; '{BINARY}' init --preset {preset}"));
            let workflow = yaml(&project, &format!(".github/workflows/{name}.yml"));
            let steps = workflow["jobs"]["gpu"]["steps"].as_array().unwrap();
            let (upload, fetched) = (steps.last().unwrap(), &workflow["env"]["GPU_CI_ARTIFACT"]);
            assert_eq!(upload["if"], "always()");
            assert_eq!(upload["with"]["name"], fetched.as_str().unwrap_or("gpu-ci"));
            let out = format!("{folder}/gpu-ci-out");
            assert_eq!(upload["with"]["path"], out.trim_start_matches("./"));
            let group = workflow["concurrency"]["group"].as_str().unwrap();
            assert!(group.contains("github.event_name == 'push' && github.sha"));
        }
    }
}

#[test]
fn no_step_of_the_scaffold_puts_the_base_in_doubt() {
    for (folder, lock) in [(".", "uv.lock"), ("ranker", "poetry.lock")] {
        let project = Project::new()
            .file(".gitattributes", "*.pt filter=lfs")
            .file("pyproject.toml", "")
            .file(lock, "")
            .file("ranker/unused.py", "");
        git(&project, "init -q");
        project.prepare(&format!("cd {folder}; '{BINARY}' init"));
        git(&project, "add .");
        git(&project, "commit -qm Start");
        project.prepare(&format!(
            "echo | tee pyproject.toml {lock} ranker/unused.py"
        ));
        // In place of an installer, which would read these and make an environment.
        let setup = format!(
            "cat $(git rev-parse --show-cdup){{pyproject.toml,{lock}}}; python3 -m venv --clear --without-pip .venv"
        );
        let eval = ".venv/bin/python -c \"print('accuracy: 0.9')\"";
        let mut run = project.program(BINARY);
        run.current_dir(project.path(folder))
            .args(["run", "--run", eval, "--setup", &setup])
            .args(["--results=stdout", "--against=HEAD", "--no-require-gpu"]);
        Outcome::from(run.output().unwrap()).exits(0).says("(pass)");
    }
}

#[test]
fn a_baseline_that_exists_or_is_asked_for_is_used_instead() {
    for (file, flags, baseline) in [
        ("baseline.json", "", "baseline.json"),
        ("other", "--baseline", "eval/baseline.json"),
        ("baseline.json", "--baseline b-{gpu}.json", "b-{gpu}.json"),
    ] {
        let project = Project::new().file(file, "{}");
        let outcome = project.gpu_ci(&format!("init {flags}")).exits(0);
        assert_eq!(outcome.stdout.contains("first run fails"), file != baseline);
        assert_eq!(inputs(&project, "gpu")["baseline"], baseline);
        assert!(inputs(&project, "gpu")["against"].is_null());
    }
}

#[test]
fn a_file_of_another_name_is_the_baseline_only_if_it_has_scores() {
    for (file, text, is_used) in [
        (
            "eval_data/baseline_config.json",
            r#"{"lr": 0.1, "batch_size": 8}"#,
            false,
        ),
        (
            "evals/baseline.json",
            r#"{"precision": 16, "seed": 1}"#,
            false,
        ),
        (
            "eval/baseline_prompts.jsonl",
            r#"{"id": 1, "prompt": "a"}"#,
            false,
        ),
        ("evals/baseline-t4.json", r#"{"accuracy": 0.9}"#, true),
        ("eval/baseline.json", "{}", true),
    ] {
        let project = Project::new().file(file, text);
        let said = project.gpu_ci("init").exits(0).stdout;
        assert_eq!(
            said.contains(&format!("; baseline {file}")),
            is_used,
            "{file}"
        );
        assert_eq!(
            inputs(&project, "gpu")["against"].is_null(),
            is_used,
            "{file}"
        );
    }
}

#[test]
fn a_suite_that_nothing_would_judge_is_pointed_out() {
    for (first, second, warns) in [
        ("results: r, baseline: b", "results: r", true),
        ("results: r, against: base", "results: r", true),
        ("timeout: 1m", "results: r", true),
        ("results: r", "results: r", false),
        ("results: r, baseline: b", "results: junit.xml", false),
        (
            "timeout: 1m",
            "results: r, metrics: {f1: {min: 0.5}}",
            false,
        ),
    ] {
        let config = format!(
            "suites:\n- {{name: a, run: make, {first}}}\n- {{name: b, run: make, {second}}}"
        );
        let project = Project::new().file("gpu-ci.config.yml", &config);
        let outcome = project.gpu_ci("init").exits(0).never_says("suite `a`");
        for words in ["gpu-ci.config.yml:3: suite `b`", "Add `against: base`"] {
            assert_eq!(outcome.stderr.contains(words), warns, "{config}");
        }
    }
}

#[test]
fn a_config_gets_the_base_only_if_it_compares_with_nothing() {
    for (keys, added, needs_history) in [
        ("results: r", &["setup", "against"][..], true),
        ("results: r, against: base", &["setup"], true),
        ("results: r, against: base, setup: make", &[], true),
        ("results: r, baseline: b", &[], false),
        ("timeout: 1m", &[], false),
    ] {
        let config = format!("suites: [{{run: make, {keys}}}]");
        let project = Project::new()
            .file("gpu-ci.config.yml", config)
            .file("uv.lock", "");
        project.gpu_ci("init").exits(0);
        let inputs = inputs(&project, "gpu");
        assert_eq!(
            Vec::from_iter(inputs.as_object().unwrap().keys().skip(1)),
            added,
            "{keys}"
        );
        assert_eq!(
            checkout(&project)["fetch-depth"] == 0,
            needs_history,
            "{keys}"
        );
        assert!(project.read(WORKFLOW).contains("uv sync"), "{keys}");
    }
}

#[test]
fn a_config_that_holds_only_rules_gets_the_eval_from_the_workflow() {
    let project = Project::new()
        .file("gpu-ci.config.yml", "suites: [{unrelated: [notebooks]}]")
        .file("eval.py", "print(accuracy)");
    project.gpu_ci("init").exits(0).never_says("replaces");
    let inputs = inputs(&project, "gpu");
    assert_eq!(inputs["run"], "python eval.py");
    assert_eq!(inputs["against"], "base");
}

#[test]
fn no_preset_uses_a_yaml_anchor() {
    let anchor = regex_lite::Regex::new(r"(?m): [&*]\w").unwrap();
    for preset in PRESETS.split(' ') {
        let project = Project::new();
        project
            .gpu_ci(&format!("init --preset {preset} --gpu T4 --baseline"))
            .exits(0);
        assert!(!anchor.is_match(&project.read(WORKFLOW)), "{preset}");
    }
}

#[test]
fn submodules_are_checked_out_and_the_bases_lfs_files_are_fetched_with_the_token() {
    // In place of git-lfs, it asks git for credentials as that does.
    let lfs = "#!/bin/sh\necho \"$@\"\necho url=https://example.invalid | git credential fill\n";
    let project = Project::new()
        .file(".gitmodules", "[submodule \"kernels\"]")
        .file("weights/.gitattributes", "*.pt filter=lfs -text")
        .file("bin/git-lfs", lfs);
    git(&project, "init -q");
    git(&project, "add weights");
    let commits = ["one", "two", "three"].map(|message| {
        git(&project, &format!("commit -q --allow-empty -m {message}"));
        git(&project, "rev-parse HEAD")
    });
    project.gpu_ci("init").exits(0).says("Git LFS; submodules");
    assert_eq!(checkout(&project)["lfs"], true);
    assert_eq!(checkout(&project)["submodules"], "recursive");

    project.prepare("chmod +x bin/git-lfs");
    let script = step(&project, |step| step["env"]["TOKEN"].is_string())["run"].clone();
    let script = format!("PATH=$PWD/bin:$PATH\n{}", script.as_str().unwrap());
    for (base, fetched) in [("", 1), (&"0".repeat(40), 1), (&commits[0], 0)] {
        let mut shell = project.program("sh");
        shell
            .args(["-ec", &script])
            .envs([("BASE", base), ("TOKEN", "secret")]);
        Outcome::from(shell.output().unwrap())
            .exits(0)
            .says(&format!("fetch origin {}", commits[fetched]))
            .says("password=secret");
    }
    assert!(!project.read(".git/config").contains("secret"));
}
