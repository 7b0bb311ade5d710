//! What `base` means, in git as CI has it.

use serde_json::json;

use crate::cases;
use crate::repository::Repository;

/// `main` has commits that fail 0, 1 and 2 cases. `topic` leaves it at the second, and fails 20.
fn branched() -> Repository {
    let repository = Repository::failing(&[0, 1]);
    repository.sh("git checkout -qb topic");
    repository.commit(&[("notes", "x")]);
    repository.commit(&[("answers", &cases(20))]);
    repository.sh("git checkout -q main");
    repository.commit(&[("answers", &cases(2))]);
    repository.sh("git checkout -q topic");
    repository
}

#[track_caller]
fn assert_base(repository: &Repository, commit: &str) {
    repository.against("base").exits(1).says("(regression)");
    assert_eq!(repository.suite()["against"]["commit"], commit);
}

fn pushed(before: &str) -> serde_json::Value {
    json!({"before": before, "forced": before.starts_with("111111111"), "repository": {"default_branch": "main"}})
}

#[test]
fn outside_github_it_is_where_the_branch_left_the_default_one() {
    let repository = branched();
    assert_base(&repository, &repository.hash("main~1"));
}

#[test]
fn a_pull_requests_is_what_github_merged_it_with_though_the_event_is_older() {
    let repository = branched();
    let (tip, stale, head) = (
        repository.hash("main"),
        repository.hash("main~2"),
        repository.hash("topic"),
    );
    repository.sh("git checkout -qb merge main; git merge -q -X theirs -m Merge topic");
    let repository = repository.shallow("merge").on_pull_request(&stale, &head);
    assert_base(&repository, &tip);
    assert_eq!(
        repository.sh("git rev-list --all --count"),
        "1",
        "the user's clone is not deepened"
    );
}

#[test]
fn a_pull_request_that_is_checked_out_unmerged_is_not_judged_by_newer_commits() {
    let repository = branched();
    let (tip, fork) = (repository.hash("main"), repository.hash("main~1"));
    assert_base(
        &repository.shallow("topic").on_pull_request(&tip, "HEAD"),
        &fork,
    );
}

#[test]
fn a_merge_queue_and_a_push_name_their_own() {
    let repository = branched();
    let first = repository.hash("main~2");
    let repository = repository
        .shallow("topic")
        .on("merge_group", json!({"merge_group": {"base_sha": first}}));
    assert_base(&repository, &first);
    assert_base(&repository.on("push", pushed(&first)), &first);
}

#[test]
fn a_first_push_and_a_force_push_go_back_to_where_the_branch_began() {
    let repository = branched();
    let fork = repository.hash("main~1");
    let repository = repository
        .shallow("topic")
        .on("push", pushed(&"0".repeat(40)));
    assert_base(&repository, &fork);
    let repository = repository.on("push", pushed(&"1".repeat(40)));
    assert_base(&repository, &fork);
    repository.against("base").says("force push");
}

#[test]
fn a_force_push_of_the_default_branch_takes_the_parent_and_its_first_commit_has_no_base() {
    let repository = Repository::failing(&[0, 20]);
    let parent = repository.hash("HEAD~1");
    assert_base(
        &repository
            .shallow("main")
            .on("push", pushed(&"1".repeat(40))),
        &parent,
    );
    let first = Repository::failing(&[0])
        .shallow("main")
        .on("push", pushed(&"0".repeat(40)));
    first
        .against("base")
        .exits(0)
        .says("first commit")
        .says("(inconclusive)");
}

#[test]
fn a_named_revision_is_fetched_and_one_that_cannot_be_names_fetch_depth() {
    let repository = branched();
    let wanted = [
        ("main", "main"),
        ("origin/main~1", "main~1"),
        ("HEAD~2", "topic~2"),
    ];
    let wanted = wanted.map(|(name, there)| (name, repository.hash(there)));
    let repository = repository.shallow("topic");
    for (name, commit) in wanted {
        repository.against(name).exits(1);
        assert_eq!(repository.suite()["against"]["commit"], commit);
    }
    repository.sh("git remote set-url origin file:///nowhere");
    repository.against("HEAD~1").exits(2).says("fetch-depth: 0");
    repository
        .on("push", pushed(&"1".repeat(40)))
        .against("base")
        .exits(2)
        .says("fetch-depth: 0");
}

#[test]
fn a_partial_and_sparse_clone_fetches_only_what_the_base_needs() {
    let mut repository = Repository::failing(&[0]);
    repository.commit(&[("large/file", "x")]);
    repository.commit(&[("answers", &cases(10))]);
    repository.sh("git config uploadpack.allowFilter true; git clone -q --sparse --filter=blob:none \"file://$PWD\" ../clone");
    repository.folder = "clone".to_owned();
    let line =
        "run --against HEAD~1 --results out.jsonl --run 'test ! -e large; cp answers out.jsonl'";
    repository.gpu_ci(line).exits(1).says("fell 5.0");
}

#[test]
fn a_checkout_that_another_user_owns_is_read() {
    let repository = Repository::failing(&[0, 10]);
    // Only root can give it away. For anyone else the checkout is at least not writable.
    let given = repository.sh("chown -R 54321 . 2>/dev/null && echo yes || chmod -R a-w .git");
    if given == "yes" {
        assert!(
            repository
                .sh("git status 2>&1 || true")
                .contains("dubious ownership")
        );
    }
    repository.against("HEAD~1").exits(1).says("fell 5.0");
    repository.sh("chmod -R u+w .git");
}

#[test]
fn a_git_hooks_variables_do_not_reach_the_base() {
    let repository = Repository::failing(&[0, 10]);
    let directory = repository.project.path("model/.git");
    let repository = repository
        .env("GIT_INDEX_FILE", directory.join("index"))
        .env("GIT_DIR", directory);
    let line = "run --against HEAD~1 --results out.jsonl --run 'git show HEAD:answers > out.jsonl'";
    repository.gpu_ci(line).exits(1).says("fell 5.0");
    assert_eq!(repository.sh("git status --porcelain"), "");
}

#[test]
fn an_event_that_checks_out_the_default_branch_passes_no_pull_request() {
    for event in ["pull_request_target", "workflow_run", "issue_comment"] {
        let repository = branched();
        let [base, head] = ["main", "topic"].map(|name| repository.hash(name));
        let payload = match event {
            "workflow_run" => json!({"workflow_run": {"event": "pull_request", "head_sha": head}}),
            "issue_comment" => json!({"issue": {"pull_request": {"merged_at": null}}}),
            _ => json!({"pull_request": {"base": {"sha": base}, "head": {"sha": head}}}),
        };
        repository.sh("git checkout -q main");
        let repository = repository.shallow("main").on(event, payload);
        for against in ["base", "HEAD~1", "base --baseline answers"] {
            (repository.against(against).exits(2)).says("the checkout lacks the pull request");
        }
        assert_eq!(repository.report()["context"]["commit"], base);
        assert_eq!(repository.log(), "");
        repository.sh("git fetch -q --depth 1 origin topic; git checkout -q FETCH_HEAD");
        repository.against("base").exits(1).says("(regression)");
    }
}

#[test]
fn nor_does_it_by_a_stored_baseline_unless_the_job_may_fetch_the_change() {
    let head = "'${{ github.event.pull_request.head.sha }}'";
    let steps = [
        ("uses: actions/checkout@v6", 2),
        ("uses: actions/checkout@v6, with: {ref: HEAD}", 2),
        ("uses: actions/cache@v5, with: {key: HEAD}", 2),
        ("run: 'gh pr comment ${{ github.event.number }}'", 2),
        ("uses: actions/checkout@v6, with: {ref: HEAD, path: pr}", 0),
        ("uses: o/gpu-ci@v0, env: {AT: HEAD}", 0),
        ("run: pip install git+$URL@$GITHUB_HEAD_REF", 0),
        ("uses: actions/download-artifact@v8", 0),
    ];
    let job = |step: &str| {
        let step = step.replace(": HEAD", &format!(": {head}"));
        format!("runs-on: gpu, steps: [{{{step}}}, {{uses: o/gpu-ci@v0}}]")
    };
    let remote = ("uses: o/shared/.github/workflows/gpu.yml@v1".to_owned(), 0);
    let repository = branched();
    let payload = json!({"pull_request": {"head": {"sha": repository.hash("topic")}}});
    repository.sh("git checkout -q main");
    let running = "o/r/.github/workflows/gpu.yml@refs/heads/main";
    let repository = repository
        .on("pull_request_target", payload)
        .env("GITHUB_WORKFLOW_REF", running);
    let jobs = steps.map(|(step, code)| (job(step), code));
    for (job, code) in jobs.into_iter().chain([remote]) {
        let workflow =
            format!("on: pull_request_target\nconcurrency: {head}\njobs: {{gpu: {{{job}}}}}");
        repository.commit(&[(".github/workflows/gpu.yml", &workflow)]);
        let suite = "--baseline answers --results out.jsonl";
        let run = repository.gpu_ci(&format!("run --run 'cp answers out.jsonl' {suite}"));
        repository.sh("cp answers out.jsonl");
        let mut gate = repository.project.command(&["gate"]);
        gate.args(suite.split(' '));
        let gate = gate.current_dir(repository.project.path("model")).output();
        for outcome in [run, gate.unwrap().into()] {
            outcome.exits(code).says(match code {
                0 => "(pass)",
                _ => "the checkout lacks the pull request",
            });
        }
    }
}

#[test]
fn a_pull_request_that_moved_on_or_was_merged_by_hand_is_in_the_checkout() {
    let on_target = |repository: Repository, base: &str, head: &str| {
        let payload = json!({"pull_request": {"base": {"sha": base}, "head": {"sha": head}}});
        repository.on("pull_request_target", payload)
    };
    let repository = branched();
    let [base, head] = ["main", "topic"].map(|name| repository.hash(name));
    repository.commit(&[]);
    repository.commit(&[]);
    let repository = on_target(repository.shallow("topic"), &base, &head);
    repository.against("base").exits(1).says("(regression)");

    let repository = branched();
    let [base, head] = ["main", "topic"].map(|name| repository.hash(name));
    repository.sh("git checkout -q main; git merge -q --no-commit -X theirs topic");
    let repository = on_target(repository, &base, &head);
    repository.against("base").exits(1).says("(regression)");
}

#[test]
fn the_checkouts_filters_apply_under_a_git_that_lacks_config_count() {
    let repository = Repository::new();
    repository.sh(r#"git config filter.stored.clean "tr '01' 'ab'"
                     git config filter.stored.smudge "tr 'ab' '01'""#);
    repository.commit(&[(".gitattributes", "n filter=stored"), ("n", "1")]);
    repository.commit(&[("n", "0")]);
    // A stand-in for git before 2.31.
    let git = repository.sh("command -v git");
    let script = format!("#!/bin/sh\nunset GIT_CONFIG_COUNT\nexec {git} \"$@\"\n");
    repository.project.write("bin/git", script);
    repository.sh("chmod +x ../bin/git");
    let path = repository.sh("cd ../bin; echo $PWD:$PATH");
    let line = "run --against HEAD~1 --results out.csv --run '(echo accuracy; cat n) > out.csv'";
    (repository.env("PATH", path).gpu_ci(line).exits(1)).says("accuracy fell");
}
