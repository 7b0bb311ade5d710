//! What `init` learns from the repository.

use serde_json::json;

use crate::support::Project;
use crate::{WORKFLOW, git, inputs, yaml};

fn scaffolded(files: &[(&str, &str)], flags: &str) -> Project {
    let project = (files.iter()).fold(Project::new(), |project, (path, text)| {
        project.file(path, text)
    });
    project.gpu_ci(&format!("init {flags}")).exits(0);
    project
}

#[test]
fn the_default_branch_is_the_remotes_else_a_usual_one_else_the_current() {
    let project = Project::new();
    let branches = || {
        project.gpu_ci("init --force").exits(0);
        yaml(&project, WORKFLOW)["on"]["push"]["branches"].clone()
    };
    git(&project, "init -q -b c++,1.0");
    assert_eq!(branches(), json!([r"c\+\+,1.0"]));
    git(&project, "commit -q --allow-empty -m start");
    git(&project, "branch master");
    assert_eq!(branches(), json!(["master"]));
    git(
        &project,
        "symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/release/2",
    );
    assert_eq!(branches(), json!(["release/2"]));
}

#[test]
fn dependencies_are_installed_the_repositorys_way() {
    for (file, text, line) in [
        ("uv.lock", "", "uv sync --locked"),
        ("pyproject.toml", "", "CHOOSE: what installs or builds"),
        ("pyproject.toml", "\n", "CHOOSE: what installs or builds"),
        ("poetry.lock", "", "/poetry\" install"),
        ("pyproject.toml", "[tool.poetry]\n", "/poetry\" install"),
        (
            "requirements.txt",
            "torch",
            "pip install -r requirements.txt\n",
        ),
        ("pyproject.toml", "[project]\n", "pip install -e .\n"),
        (
            "pyproject.toml",
            "[tool.ruff]\n",
            "CHOOSE: what installs or builds",
        ),
        ("pyproject.toml", "tool.uv.package = false", "uv sync"),
        (
            "pyproject.toml",
            "\u{feff}# once [tool.poetry]\r\n[ project ]\r\n",
            "pip install -e .\n",
        ),
        (
            "pyproject.toml",
            "project.requires-python = '>=3.9,!=3.12.*'",
            "python-version: \"3.11\"",
        ),
        (".python-version", "3.10\n", "python-version: \"3.10\""),
        (
            "pyproject.toml",
            "[project]\nrequires-python = \">=3.9,<3.12\"",
            "python-version: \"3.11\"",
        ),
        (
            "pyproject.toml",
            "[tool.poetry.dependencies]\npython = '^3.13'",
            "python-version: \"3.13\"",
        ),
    ] {
        assert!(
            scaffolded(&[(file, text)], "")
                .read(WORKFLOW)
                .contains(line),
            "{file}: {line}"
        );
    }
}

#[test]
fn the_project_itself_is_installed_only_where_that_can_work() {
    let (requirements, package) = (("requirements.txt", "numpy"), ("my_net/a.py", ""));
    let poetry = "[tool.poetry]\nname = 'my-net'";
    for (pyproject, other, line) in [
        ("[project]", requirements, "-r requirements.txt\n"),
        ("[tool.uv.pip]", requirements, "-r requirements.txt\n"),
        ("[project]\n[build-system]", requirements, ".txt -e .\n"),
        ("[build-system]", ("setup.cfg", ""), "pip install -e .\n"),
        (poetry, ("eval.py", ""), "poetry\" install --no-root"),
        (poetry, package, "poetry\" install'\n"),
        ("[project]\n[tool.uv.workspace]", package, "--all-packages"),
    ] {
        let workflow = scaffolded(&[("pyproject.toml", pyproject), other], "").read(WORKFLOW);
        assert!(workflow.contains(line), "{line} is not in\n{workflow}");
    }
}

#[test]
fn a_broken_pyproject_is_named_with_its_line() {
    Project::new()
        .file("pyproject.toml", "[project]\nname = 'a'\nversion 1\n")
        .gpu_ci("init")
        .exits(2)
        .says("pyproject.toml:3: ");
    Project::new()
        .file("pyproject.toml", b"[\0p\0r\0o\0j\0e\0c\0t\0]\0")
        .gpu_ci("init")
        .exits(2)
        .says("pyproject.toml");
}

#[test]
fn a_presets_tool_is_installed_unless_the_requirements_have_it() {
    let installs = |requirements| {
        let project = scaffolded(&[("requirements.txt", requirements)], "--preset lm-eval");
        project.read(WORKFLOW).contains("pip install 'lm-eval[hf]'")
    };
    assert!(installs("torch # not lm-eval\n"));
    assert!(!installs("lm_eval[vllm]==0.4.9\n"));
}

#[test]
fn the_script_its_results_and_its_baseline_are_found() {
    let script = "old = 'baseline-results.json'\nout = \"out/scores.csv\"";
    let project = Project::new()
        .file("scripts/evaluate.py", script)
        .file("baseline.json", "{}");
    project
        .gpu_ci("init")
        .exits(0)
        .says("scripts/evaluate.py")
        .never_says("no baseline yet");
    let inputs = inputs(&project, "gpu");
    assert_eq!(inputs["run"], "python scripts/evaluate.py");
    assert_eq!(inputs["results"], "out/scores.csv");
    assert_eq!(inputs["baseline"], "baseline.json");
}

#[test]
fn cases_come_before_a_summary_and_stdout_is_for_an_eval_that_only_prints() {
    for (script, results) in [
        (
            "dump(s, open('metrics.json', 'w'))\nrows.to_csv('per_case.csv')",
            "per_case.csv",
        ),
        (
            "A = 'results.json'\nB = 'out/results.jsonl'",
            "out/results.jsonl",
        ),
        (
            "for l in open('test.jsonl'): pass\ndump(s, open('eval.json', 'w'))",
            "eval.json",
        ),
        (
            "DATA = 'cases.jsonl'\n# was results.json\nprint(f'accuracy: {a}')",
            "stdout",
        ),
        ("gold = read_csv('human_scores.csv')\nprint(a)", "stdout"),
        (
            "add_argument('--output', default='preds.parquet')\nprint(a)",
            "preds.parquet",
        ),
        ("outputs = model(load('data/test.csv'))\nprint(a)", "stdout"),
        (
            "add('--data', 'test.jsonl'); add('--output', 'preds.jsonl')",
            "preds.jsonl",
        ),
        (
            "OUT = Path('runs/')\nopen(OUT / 'preds.jsonl', 'w')",
            "runs/preds.jsonl",
        ),
        (
            "to = 'runs'\nrows.to_csv(os.path.join(to, 'preds.csv'))",
            "runs/preds.csv",
        ),
        (
            "print('done')\ndump(s, open(sys.argv[1], 'w'))",
            "results.json",
        ),
    ] {
        for (file, flags) in [("eval.py", ""), ("a/b.py", "--run 'python -m a.b'")] {
            let project = scaffolded(&[(file, script)], flags);
            assert_eq!(inputs(&project, "gpu")["results"], results, "{script}");
            assert!(
                project
                    .read(WORKFLOW)
                    .contains(&format!("{results} # CHOOSE"))
            );
        }
    }
}

#[test]
fn the_guess_is_the_file_of_cases_however_its_path_is_written() {
    let summary = "json.dump(s, open('metrics.json', 'w'))\nsummary.to_csv('metrics.csv')";
    for (script, results) in [
        ("CASES = 'cases.jsonl'\nopen(CASES, 'w')", "cases.jsonl"),
        (
            "path = Path('answers.jsonl')\npath.open('w')",
            "answers.jsonl",
        ),
        ("df.to_json('cases.jsonl', lines=True)", "cases.jsonl"),
        ("json.dump(rows, open('cases.json', 'w'))", "cases.json"),
        ("open('./results.jsonl', mode='w')", "results.jsonl"),
        (
            "OUT = 'out'\nopen(f'{OUT}/cases.jsonl', 'w')",
            "out/cases.jsonl",
        ),
        (
            "(Path('out') / 'cases.jsonl').write_text(t)",
            "out/cases.jsonl",
        ),
        (
            "open(os.path.join('a', 'b', 'c.jsonl'), 'w')",
            "a/b/c.jsonl",
        ),
        (
            "D = os.getenv('D', 'a')\nopen(D + '/c.jsonl', 'w')",
            "a/c.jsonl",
        ),
        (
            "df.to_csv(\n    'cases.csv',\n    index=False,\n)",
            "cases.csv",
        ),
        (
            "open(Path(__file__).parent / 'c.jsonl', 'w')",
            "eval/c.jsonl",
        ),
        ("open(os.path.join(root, 'c.jsonl'), 'w')", "c.jsonl"),
        ("open(f'cases-{seed}.jsonl', 'w')", "cases-*.jsonl"),
        (
            "p.add_argument('--to-dir', default='a')\nopen(f'{args.to_dir}/c.csv', 'w')",
            "a/c.csv",
        ),
        (
            "with open('cases.jsonl') as a, open('b.jsonl', 'w') as b:",
            "b.jsonl",
        ),
        ("open('a/' + name + '.jsonl', 'w')", "a/*.jsonl"),
        // A test set is not results, whatever its name.
        (
            "CASES = 'out/cases.jsonl'\nopen(CASES, encoding='utf8')",
            "metrics.csv",
        ),
        (
            "GOLD = Path('scores.jsonl')\nGOLD.read_text()",
            "metrics.csv",
        ),
        (
            "p = 'cases.jsonl'\nopen(p)\ndef save(p): open(p, 'w')",
            "metrics.csv",
        ),
    ] {
        let project = scaffolded(&[("eval/run.py", &format!("{summary}\n{script}"))], "");
        assert_eq!(inputs(&project, "gpu")["results"], results, "{script}");
    }
}

#[test]
fn a_shell_scripts_variables_are_followed_and_usage_text_is_not() {
    for (file, script, results) in [
        (
            "eval.sh",
            "OUT=${OUT:-a}\nmake > \"$OUT\"/c.jsonl",
            "a/c.jsonl",
        ),
        (
            "eval.sh",
            "OUT=a\nmake < cases.jsonl | tee $OUT/c.csv",
            "a/c.csv",
        ),
        ("eval.sh", "echo \"Usage: $0 > results.json\"", "stdout"),
        (
            "eval.py",
            "\"\"\"Usage:\npython eval.py > results.json\n\"\"\"\nprint(a)",
            "stdout",
        ),
        ("eval.py", "json.dump(scores, sys.stdout)", "stdout"),
    ] {
        let project = scaffolded(&[(file, script)], "");
        assert_eq!(inputs(&project, "gpu")["results"], results, "{script}");
    }
}

#[test]
fn a_helper_module_is_not_the_eval() {
    let files = [
        ("eval_utils.py", ""),
        ("eval_data.py", ""),
        ("evaluate.py", "from eval_data import rows\n"),
    ];
    assert_eq!(
        inputs(&scaffolded(&files, ""), "gpu")["run"],
        "python evaluate.py"
    );
}

#[test]
fn committed_data_is_not_taken_for_results() {
    let project = Project::new()
        .file("eval.py", "run('test.jsonl', output='metrics.json')")
        .file("test.jsonl", "");
    crate::git(&project, "init -q");
    crate::git(&project, "add .");
    project.gpu_ci("init").exits(0);
    assert_eq!(inputs(&project, "gpu")["results"], "metrics.json");
}

#[test]
fn a_harness_is_run_when_there_is_no_script() {
    for (file, text, run, results) in [
        (
            "requirements.txt",
            "lm-eval",
            "--log_samples",
            "lm-eval-out",
        ),
        (
            "pyproject.toml",
            "dependencies = ['inspect_ai']",
            "inspect eval",
            "inspect-logs",
        ),
        ("promptfooconfig.yaml", "", "promptfoo eval", "results.json"),
    ] {
        let project = scaffolded(&[(file, text)], "");
        let inputs = inputs(&project, "gpu");
        assert!(inputs["run"].as_str().unwrap().contains(run), "{inputs}");
        assert_eq!(inputs["results"], results);
        assert_eq!(
            yaml(&project, WORKFLOW)["env"]["MODEL"].is_string(),
            text == "lm-eval"
        );
    }
}

#[test]
fn a_given_command_beats_the_script_and_says_where_results_go() {
    let project = scaffolded(
        &[("eval.py", "")],
        "--run 'make eval --config c.json --out=r.jsonl'",
    );
    assert_eq!(inputs(&project, "gpu")["results"], "r.jsonl");
    let project = scaffolded(&[], "--preset pytest --run 'pytest --junit-xml out/t.xml'");
    assert_eq!(inputs(&project, "gpu")["results"], "out/t.xml");
}

#[test]
fn the_runner_of_another_gpu_workflow_and_the_dockerfile_are_used() {
    let other =
        "on: push\njobs:\n  a: {runs-on: ubuntu-latest}\n  b: {runs-on: [self-hosted, a100]}\n";
    let files = [
        (".github/workflows/ci.yml", other),
        ("docker/Dockerfile", ""),
    ];
    let project = scaffolded(&files, "--preset docker");
    assert_eq!(
        yaml(&project, WORKFLOW)["jobs"]["gpu"]["runs-on"],
        json!(["self-hosted", "a100"])
    );
    assert!(
        project
            .read(WORKFLOW)
            .contains("docker build --file docker/Dockerfile ")
    );
}

#[test]
fn the_suites_of_an_existing_config_are_left_to_it() {
    let config = "suites:\n  - {name: q a, run: make, results: r.json, baseline: b.json}\n";
    let project = scaffolded(&[("gpu-ci.config.yml", config)], "");
    assert_eq!(
        inputs(&project, "gpu"),
        json!({"config": "gpu-ci.config.yml"})
    );
    assert_eq!(project.read("gpu-ci.config.yml"), config);
    assert!(
        project
            .read(WORKFLOW)
            .contains("gpu-ci baseline --runs 3 --suite='q a' ")
    );

    project.write(
        "gpu-ci.config.yml",
        format!("{config}  - {{name: b, run: make}}\n"),
    );
    project
        .gpu_ci("init --preset pytest --force")
        .says("will stop with an error")
        .says("`suite: NAME`");
}
