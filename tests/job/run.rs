//! `gpu-ci run`.

use crate::support::{BINARY, Outcome, Project, fixture};
use crate::{cases, project};

fn run(project: &Project, eval: &str, flags: &str) -> Outcome {
    project.gpu_ci(&format!(
        "run --run '{eval}' --results out.jsonl --baseline eval/baseline.json {flags}"
    ))
}

fn as_a_step(project: Project) -> Project {
    let (summary, outputs) = (project.path("summary.md"), project.path("outputs"));
    (project.env("GITHUB_ACTIONS", "true"))
        .env("GITHUB_STEP_SUMMARY", summary)
        .env("GITHUB_OUTPUT", outputs)
        .env("GITHUB_REPOSITORY", "acme/models")
        .env("GITHUB_SHA", "aaa")
        .env("GITHUB_RUN_ID", "77")
}

#[test]
fn a_regression_fails_the_step_with_outputs_summary_and_annotation() {
    let project = as_a_step(project()).file("worse.jsonl", cases(0..200, 10));
    let outcome = run(
        &project,
        "echo hello; cp worse.jsonl out.jsonl",
        "--gpu T4 --format json",
    )
    .exits(1);
    assert!(outcome.stderr.contains("hello"));
    assert!(
        outcome
            .stderr
            .contains("::error title=gpu-ci%3A regression::eval: accuracy fell 5.0 points")
    );
    assert_eq!(outcome.report(), project.json("gpu-ci-out/report.json"));
    assert_eq!(
        project.read("summary.md"),
        project.read("gpu-ci-out/report.md")
    );
    assert_eq!(
        project.read("outputs"),
        "verdict=regression\ngpu=Tesla T4\nout=gpu-ci-out\n"
    );
}

#[test]
fn an_unfit_runner_does_not_start_the_eval() {
    let project = project();
    run(&project, "touch started", "--gpu H100")
        .exits(3)
        .says("The model was not judged");
    assert!(!project.path("started").exists());
    assert_eq!(project.json("gpu-ci-out/report.json")["verdict"], "unfit");
}

#[test]
fn a_damaged_baseline_is_found_before_the_eval_starts() {
    let project = project().file("eval/baseline.json", "{\"accuracy\": ");
    run(&project, "touch started", "")
        .exits(2)
        .says("eval/baseline.json");
    assert!(!project.path("started").exists());
}

#[test]
fn without_a_gpu_the_report_says_so() {
    let project = Project::new().env("CUDA_VISIBLE_DEVICES", "");
    project
        .gpu_ci("run --no-require-gpu --run true")
        .exits(0)
        .says("No GPU was used");
}

#[test]
fn results_that_the_eval_did_not_write_are_neither_judged_nor_deleted() {
    let project = project().file("out.jsonl", cases(0..200, 0));
    run(&project, "chmod 600 out.jsonl", "")
        .exits(2)
        .says("out.jsonl: the eval did not write it")
        .says("stale");
    assert_eq!(project.read("out.jsonl"), cases(0..200, 0));
    run(&project, "cp eval/baseline.json out.jsonl", "").exits(0);
}

#[test]
fn a_glob_judges_only_its_fresh_files() {
    let project = project().file("runs/old.jsonl", cases(0..200, 50));
    let line = "run --run 'cp eval/baseline.json runs/new.jsonl' --results 'runs/*.jsonl' --baseline eval/baseline.json";
    project.gpu_ci(line).exits(0).says("passed over 1 file");
}

#[test]
fn results_left_by_a_failed_attempt_are_stale_for_the_next() {
    let eval = "test -e out.jsonl || { cp eval/baseline.json out.jsonl; echo CUDA out of memory; exit 1; }";
    let project = project().file("gpu-ci.config.yml", "suites: [{retries: 1}]");
    run(&project, eval, "")
        .exits(2)
        .says("attempt 2")
        .says("did not write it");
}

#[test]
fn the_printed_commands_adopt_the_proposal_for_a_missing_baseline() {
    let project = Project::new()
        .gpu("t4")
        .file("cases.jsonl", cases(0..200, 0));
    let line = "run --run 'cp cases.jsonl out.jsonl' --results out.jsonl --baseline \"my eval/{gpu}.json\" --format json";
    let report = project.gpu_ci(line).exits(2).report();
    assert_eq!(
        project.json("gpu-ci-out/baselines/my eval/t4.json")["gpu"],
        "Tesla T4"
    );
    for command in report["suites"][0]["proposal"]["commands"]
        .as_array()
        .unwrap()
    {
        assert!(
            project
                .program("sh")
                .args(["-c", command.as_str().unwrap()])
                .status()
                .unwrap()
                .success()
        );
    }
    project.gpu_ci(line).exits(0);
}

#[test]
fn on_a_runner_the_commands_download_the_artifact_first() {
    let project = as_a_step(Project::new().gpu("t4")).file("cases.jsonl", cases(0..200, 0));
    run(&project, "cp cases.jsonl out.jsonl", "")
        .exits(2)
        .says("gh run download 77 --repo acme/models --name gpu-ci --dir /tmp/gpu-ci-77-eval\n")
        .says("cp /tmp/gpu-ci-77-eval/baselines/eval/baseline.json eval/baseline.json\n");
}

#[test]
fn a_proposal_stays_inside_out() {
    let project = Project::new().file("results.json", r#"{"f1": 1}"#);
    project
        .gpu_ci("gate --results results.json --baseline ../../absent/b.json --out a/out")
        .exits(2);
    assert!(project.path("a/out/baselines/absent/b.json").exists());
}

#[test]
fn without_results_the_exit_status_is_the_verdict() {
    project().gpu_ci("run --run true").exits(0);
    project().gpu_ci("run --run 'exit 1'").exits(1);
    project()
        .gpu_ci("run")
        .exits(0)
        .says("The runner is healthy: Tesla T4");
    project()
        .gpu_ci("run --run true --baseline eval/baseline.json")
        .exits(2)
        .says("no results to judge");
}

#[test]
fn exit_1_is_accepted_only_when_fresh_junit_records_failures() {
    let failing = fixture("harness/junit/baseline/junit.xml");
    let project = project().file(
        "passing.xml",
        r#"<testsuite><testcase name="a"/></testsuite>"#,
    );
    let test = |file: &str, code: u8| {
        project.gpu_ci(&format!(
            "run --run 'cp {file} junit.xml; exit {code}' --results junit.xml --baseline {file}"
        ))
    };
    test(&failing, 1).exits(0).says("no new failure");
    test(&failing, 2).exits(4);
    test("passing.xml", 1).exits(4);
    run(&project, "cp eval/baseline.json out.jsonl; exit 1", "").exits(4);
}

#[test]
fn a_file_of_the_users_in_out_is_not_overwritten() {
    for name in ["report.json", "report.md", "eval.log"] {
        let project = project().file(name, "mine");
        project
            .gpu_ci("run --run 'touch started' --out .")
            .exits(2)
            .says("would be overwritten");
        assert_eq!(project.read(name), "mine");
        assert!(!project.path("started").exists());
    }
}

#[test]
fn a_mistyped_input_still_sets_outputs_and_writes_the_report() {
    let project = as_a_step(project());
    project
        .gpu_ci("run --timeout=soon --out=o")
        .exits(2)
        .says("`soon` is not a time limit");
    assert!(project.read("outputs").starts_with("verdict=error\n"));
    assert_eq!(project.json("o/report.json")["verdict"], "error");
}

#[test]
fn the_price_gives_the_cost_of_the_runner_and_minutes_count_each_gpu() {
    let project = Project::new()
        .gpu("a100x4")
        .file("gpu-ci.config.yml", "price-per-minute: 2");
    let report = project
        .gpu_ci("run --run true --format json")
        .exits(0)
        .report();
    let [minutes, cost] = ["gpu_minutes", "cost"].map(|field| report[field].as_f64().unwrap());
    assert!(
        cost > 0.0 && (minutes / 4.0 * 2.0 - cost).abs() < 1e-12,
        "{minutes} {cost}"
    );
}

#[test]
fn a_cancelled_job_replaces_an_earlier_report() {
    let project = project();
    project.gpu_ci("run --run true").exits(0);
    let script =
        format!("echo $$ > pid; exec '{BINARY}' run --run 'kill -INT $(cat pid); sleep 60'");
    let cancelled: Outcome = project
        .program("sh")
        .args(["-c", &script])
        .output()
        .unwrap()
        .into();
    cancelled.exits(4).says("cancelled");
    assert_eq!(project.json("gpu-ci-out/report.json")["verdict"], "crashed");
}

#[test]
fn without_an_eval_the_baseline_in_the_results_folder_is_not_this_run() {
    let line = "run --results eval --baseline eval/baseline.json";
    project().gpu_ci(line).exits(2);
    project()
        .file("eval/out.jsonl", cases(0..200, 10))
        .gpu_ci(line)
        .exits(1);
}
