//! What `lint` reads, prints and exits with.

use std::fs;

use crate::support::{Outcome, Project, fixture};

fn careless() -> String {
    fs::read_to_string(fixture("workflow/careless.yml")).unwrap()
}

fn lint(workflow: impl AsRef<[u8]>, flags: &str) -> Outcome {
    let project = Project::new().file(".github/workflows/w.yml", workflow);
    project.gpu_ci(&format!("lint {flags}"))
}

#[test]
fn a_finding_has_its_rule_place_cost_and_fix() {
    insta::assert_snapshot!(lint(careless(), "").exits(1).stdout);
}

#[test]
fn the_same_job_on_a_cpu_gets_no_findings() {
    let on_cpu = careless()
        .replace("[self-hosted, gpu]", "ubuntu-latest")
        .replace("example/gpu-ci", "example/other");
    lint(on_cpu, "")
        .exits(0)
        .says("no findings (0 GPU jobs in 1 workflow)");
}

#[test]
fn advice_alone_exits_zero() {
    let workflow = "on: workflow_dispatch\njobs:\n  a: {runs-on: gpu, timeout-minutes: 5}\n";
    lint(workflow, "")
        .exits(0)
        .says("w.yml:3: advice[no-gpu-assertion]");
}

#[test]
fn every_encoding_and_line_ending_gives_the_same_lines() {
    let text = careless();
    let expected = lint(&text, "").stdout;
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        windows.into_bytes(),
        utf16,
        text.replace('\n', "\r").into_bytes(),
    ] {
        assert_eq!(lint(bytes, "").exits(1).stdout, expected);
    }
}

#[test]
fn a_string_or_list_may_go_on_at_any_indentation_as_on_github() {
    let workflow = "on: push\njobs:\n  a:\n    if: \"true &&\n    true\"\n    runs-on: [\n    self-hosted,\n  gpu]\n";
    lint(workflow, "")
        .exits(1)
        .says("w.yml:3: error[no-timeout]");
}

#[test]
fn anchors_and_merges_are_followed() {
    let workflow = "on: workflow_dispatch\njobs:\n  a: &a {runs-on: gpu, timeout-minutes: 5}\n  b: {<<: *a}\n  c: *a\n";
    lint(workflow, "")
        .exits(0)
        .says("3 GPU jobs")
        .says("w.yml:5 in `c`");
}

#[test]
fn a_called_workflow_and_a_local_action_are_looked_into() {
    let called = "on: workflow_call\njobs:\n  a:\n    runs-on: [self-hosted, gpu]\n    timeout-minutes: 5\n    steps: [{uses: ./setup}]\n";
    Project::new()
        .file(".github/workflows/called.yml", called)
        .file(
            ".github/workflows/w.yml",
            "on: pull_request\njobs:\n  a: {uses: ./.github/workflows/called.yml}\n",
        )
        .file(
            "setup/action.yml",
            "runs:\n  steps:\n    - run: nvidia-smi\n",
        )
        .gpu_ci("lint")
        .says("w.yml:3: advice[fork-code]")
        .never_says("no-gpu-assertion");
}

#[test]
fn only_the_caller_that_asks_a_shared_workflow_for_a_gpu_is_a_gpu_job() {
    let inputs = "{on: {type: string, default: big}, cuda: {type: boolean}}";
    let callers = "on: pull_request\njobs:
  plain: {uses: ./.github/workflows/shared.yml}
  fast: {uses: ./.github/workflows/shared.yml, with: {on: a100, cuda: true}}\n";
    for job in [
        "{runs-on: '${{ inputs.on }}'}",
        "{runs-on: \"${{ inputs.cuda && 'a100' || 'big' }}\"}",
        "{runs-on: a100, if: inputs.cuda}",
        "{runs-on: big, steps: [{if: inputs.on != 'big', run: nvidia-smi}]}",
    ] {
        let shared = format!("on: {{workflow_call: {{inputs: {inputs}}}}}\njobs: {{a: {job}}}\n");
        Project::new()
            .file(".github/workflows/shared.yml", shared)
            .file(".github/workflows/w.yml", callers)
            .gpu_ci("lint .github/workflows/w.yml")
            .says("the GPU of `fast`")
            .never_says("`plain`");
    }
}

#[test]
fn an_environment_counts_if_the_called_workflow_enters_it() {
    let callers = "on: pull_request\njobs:
  held: {uses: ./.github/workflows/shared.yml, with: {environment: reviewed}}
  open: {uses: ./.github/workflows/shared.yml}\n";
    let lint = |job: &str| {
        let inputs = "{environment: {type: string}}";
        let shared = format!("on: {{workflow_call: {{inputs: {inputs}}}}}\njobs: {{a: {job}}}\n");
        let project = Project::new().file(".github/workflows/shared.yml", shared);
        let project = project.file(".github/workflows/w.yml", callers);
        project.gpu_ci("lint .github/workflows/w.yml")
    };
    lint("{runs-on: a100, environment: '${{ inputs.environment }}'}")
        .says("the GPU of `open`")
        .never_says("the GPU of `held`");
    lint("{runs-on: a100, steps: [{run: 'conda activate ${{ inputs.environment }}'}]}")
        .says("the GPU of `held`");
}

#[test]
fn a_repeated_finding_is_said_once_with_its_places() {
    let job = "{runs-on: gpu, steps: [{run: nvidia-smi}]}";
    let workflow = format!("on: workflow_dispatch\njobs:\n  a: {job}\n  b: {job}\n");
    let project = Project::new()
        .file("v.yml", &workflow)
        .file("w.yml", &workflow);
    let text = (project.gpu_ci("lint v.yml w.yml").exits(1))
        .says("v.yml:3: error[no-timeout]: GPU job `a` has no timeout\n  also: v.yml:4 in `b`\n  also: w.yml:3 in `a`\n")
        .says("1 error and 0 pieces of advice, in 4 places");
    assert_eq!(text.stdout.matches("cost:").count(), 1);
    let table = project.gpu_ci("lint v.yml w.yml --format markdown");
    table.says("| v.yml:3, v.yml:4, w.yml:3, w.yml:4 |");
    let report = project.gpu_ci("lint v.yml w.yml --format json").report();
    assert_eq!(report["findings"].as_array().unwrap().len(), 4);
}

#[test]
fn each_message_is_true_of_its_places_and_a_rule_gives_its_fix_once() {
    let job = |image| format!("{{runs-on: gpu, container: {image}}}");
    let (one, two) = (job("org/one"), job("org/two"));
    let workflow = format!(
        "on: pull_request\njobs:\n  a: {one}\n  b: {two}\n  c: {one}\n  d: {{runs-on: a100}}\n"
    );
    let text = lint(&workflow, "")
        .says("`org/one` has no tag, so it means `latest`\n  also: .github/workflows/w.yml:5 in `c`\n.github/workflows/w.yml:4: advice[floating-image]: `org/two` has no tag")
        .stdout;
    assert_eq!(text.matches("fix: Name an exact version").count(), 1);
    assert_eq!(text.matches("advice[fork-code]").count(), 1);
    lint(&workflow, "--format markdown").says("org/two");
}

#[test]
fn a_workflow_that_is_switched_off_is_passed_over() {
    for text in [
        "jobs: {a: {runs-on: gpu}}",
        "---\n# on: push\n\n  # jobs:\n",
        "\n",
        "",
    ] {
        lint(text, "").exits(0).says("no findings (0 GPU jobs");
    }
}

#[test]
fn findings_that_need_different_options_are_not_repeats() {
    let job = |runner| format!("{{runs-on: {runner}, timeout-minutes: 5, container: 'a:1'}}");
    let (nvidia, amd) = (job("gpu"), job("mi300"));
    lint(format!("on: push\njobs:\n  a: {nvidia}\n  b: {amd}\n"), "")
        .says("without `--gpus`")
        .says("without `--device /dev/kfd --device /dev/dri`");
}

#[test]
fn another_projects_own_action_is_not_taken_for_ours() {
    let workflow = "on: push\njobs:\n  a: {runs-on: macos-latest, steps: [{uses: ./}]}\n";
    let project = Project::new().file(".github/workflows/w.yml", workflow);
    project.write("action.yml", "name: setup-zig\n");
    project.gpu_ci("lint").exits(0);
    project.write("action.yml", "name: gpu-ci\n");
    project.gpu_ci("lint").exits(1).says("error[not-linux]");
}

#[test]
fn a_comment_silences_a_rule_for_a_line_a_job_or_the_file() {
    let silenced = format!("# gpu-ci: ignore[fork-code]\n{}", careless())
        .replace(
            "  eval:",
            "  eval: # gpu-ci: ignore[no-timeout, ignored-gate] for now",
        )
        .replace(
            "--privileged",
            "--privileged # gpu-ci: ignore[privileged-container]",
        )
        .replace(
            "    container:",
            "    # gpu-ci: ignore[container-no-gpus]\n    container:",
        );
    let left = lint(&silenced, "")
        .exits(1)
        .says("1 error and")
        .says("5 silenced");
    left.says("error[comment-permission]");
    let second_job = silenced + "  other: {runs-on: gpu}\n";
    lint(second_job, "").says("GPU job `other` has no timeout");
}

#[test]
fn fork_code_says_how_to_silence_it_where_a_setting_protects_the_runner() {
    let comment = "# gpu-ci: ignore[fork-code]";
    let workflow = "on: pull_request\njobs:\n  a: {runs-on: a100, timeout-minutes: 5}";
    lint(workflow, "")
        .exits(0)
        .says(&format!("is private, put `{comment}` on the job's line"));
    lint(format!("{workflow} {comment}"), "")
        .exits(0)
        .never_says("fork-code");
}

#[test]
fn a_misspelt_rule_silences_nothing_and_is_pointed_out() {
    lint(
        careless().replace("  eval:", "  eval: # gpu-ci: ignore[no-timout]"),
        "",
    )
    .says("error[no-timeout]")
    .says("w.yml:7: there is no rule `no-timout`")
    .says("The nearest is `no-timeout`");
}

#[test]
fn what_cannot_be_checked_is_an_error_with_its_place() {
    let bomb: String = (1..30)
        .map(|n| format!("a{n}: &a{n} [*a{m}, *a{m}]\n", m = n - 1))
        .collect();
    let wrap = |n: u32| {
        format!(
            "a{n}: &a{n} {}*a{}{}\n",
            "[".repeat(250),
            n - 1,
            "]".repeat(250)
        )
    };
    let tower: String = (1..28).map(wrap).collect();
    for (text, message) in [
        (format!("a0: &a0 x\n{tower}"), "nested too deeply"),
        ("name: x".into(), "w.yml:1: not a workflow"),
        ("jobs:\n  a: [\n".into(), "w.yml:3: not valid YAML"),
        (
            "jobs:\n  a: {runs-on: x}\n  a: {runs-on: gpu}\n".into(),
            "w.yml:3: not valid YAML",
        ),
        (
            "jobs:\n  a:\n  runs-on: gpu\n".into(),
            "w.yml:2: job `a` has no `runs-on`",
        ),
        (
            "jobs: {a: {runs-on: x}}\n---\njobs: {}\n".into(),
            "w.yml:3: a second YAML document",
        ),
        ("jobs: {a: {runs-on: x}}\n\0".into(), "w.yml"),
        (format!("a0: &a0 x\n{bomb}"), "not valid YAML"),
        (
            "- ".repeat(200_000),
            "w.yml:1: not valid YAML: nested too deeply",
        ),
    ] {
        lint(text, "").exits(2).says(message);
    }
    Project::new()
        .gpu_ci("lint")
        .exits(2)
        .says(".github/workflows: cannot read");
}

#[test]
fn one_unreadable_file_does_not_hide_the_others() {
    let project = Project::new().file("w.yml", careless());
    let report = project
        .gpu_ci("lint absent.yml w.yml w.yml --format json")
        .exits(2)
        .report();
    assert_eq!(report["kind"], "gpu-ci-lint");
    assert_eq!(report["workflows"], 1);
    assert_eq!(report["findings"][0]["file"], "w.yml");
    assert!(
        report["unreadable"][0]["message"]
            .as_str()
            .unwrap()
            .starts_with("absent.yml")
    );
}

#[test]
fn jobs_that_need_each_other_do_not_hang_it() {
    let workflow = "on: pull_request\njobs:\n  a: {runs-on: gpu, needs: b}\n  b: {runs-on: gpu, needs: [a, b, c]}\n";
    lint(workflow, "").exits(1).says("2 GPU jobs");
}

#[test]
fn on_a_runner_findings_are_annotations_and_a_summary_in_which_names_stay_text() {
    let hostile = careless().replace("  eval:", "  \"x|<b>\\n::stop-commands::t ##[error]\":");
    let project = Project::new().file("w.yml", hostile).file("summary.md", "");
    let summary = project.path("summary.md");
    let project = project
        .env("GITHUB_ACTIONS", "true")
        .env("GITHUB_STEP_SUMMARY", summary);
    let outcome = (project.gpu_ci("lint ./w.yml").exits(1))
        .never_says("\n::stop-commands")
        .never_says("\n##[");
    let annotated = |start: &str, line: &str| {
        let mut lines = outcome.stderr.lines();
        lines.any(|own| own.starts_with(start) && own.contains("file=w.yml") && own.contains(line))
    };
    assert!(
        annotated("::error ", "line=18") && annotated("::warning ", "line=10"),
        "{}",
        outcome.stderr
    );
    let summary = project.read("summary.md");
    assert!(
        summary.contains("| error | `no-timeout` |") && !summary.contains("x|<b>"),
        "{summary}"
    );
}

#[test]
fn an_alias_whose_anchor_was_deleted_is_explained() {
    let project = Project::new().file("w.yml", "on: push\nname: *gone\njobs: {}\n");
    project
        .gpu_ci("lint w.yml")
        .exits(2)
        .says("Put back the `&name`");
}
