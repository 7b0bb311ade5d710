//! Rows of log-probabilities, gated by `drift`.

use crate::support::assert_close;
use crate::*;

const DRIFT: &str = "drift: {max-kl: 0.01}";

fn rows(lists: &[&str]) -> String {
    let row = |(id, list)| format!("{{\"id\": \"r{id}\", \"logprobs\": {list}}}\n");
    lists.iter().enumerate().map(row).collect()
}

fn old() -> String {
    rows(&["[-1, -2]", "[null, -0.5, -3, -1]", "[-4]"])
}

fn damaged() -> String {
    rows(&["[-1.1, -2]", "[null, -0.3, -4, -1]", "[-3.5]"])
}

#[test]
fn the_estimate_and_its_interval_are_clustered_by_row() {
    let project = suite(DRIFT, old(), damaged());
    let found = gives(&project, "regression").metric("logprobs");
    // Worked out in numpy, as the cluster-robust error of a regression on a constant.
    assert_close(&found["current"], 0.0904734813, 1e-8);
    assert_close(&found["interval"][1], 0.28349188, 1e-6);
    assert_eq!(found["n"], 6);
    let worst = found["fell"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| &row["id"]);
    assert_eq!(Vec::from_iter(worst), ["r2", "r1", "r0"]);
    project
        .gpu_ci(GATE)
        .says("over 6 tokens, above max-kl 0.01")
        .says("The rows that moved most");
    gives(&suite("drift: {max-kl: 0.1}", old(), damaged()), "pass").says("inside the interval");
    assert_eq!(
        gives(&suite(DRIFT, old(), old()), "pass").metric("logprobs")["current"],
        0.0
    );
}

#[test]
fn one_ruined_row_is_a_regression_however_wide_the_interval() {
    let with = |last: &str| rows(&[&["[-1, -2]"; 50][..], &[last]].concat());
    gives(&suite(DRIFT, with("[-900]"), with("[-0.1]")), "regression");
    gives(&suite(DRIFT, with("[-0.1]"), with("[-900]")), "regression");
}

#[test]
fn other_tokens_are_a_mismatch() {
    for (second, reason) in [
        ("[null, -0.5, -3]", "the row r1 has 2 tokens"),
        ("[null, null, -3, -1]", "the row r1 has 2 tokens"),
        ("[null, -0.5, NaN, -1]", "token 3 of the row r1"),
        ("[null, -0.5, -Infinity, -1]", "token 3 of the row r1"),
        ("null", "no `logprobs` for the row r1"),
    ] {
        gives(
            &suite(DRIFT, old(), rows(&["[-1, -2]", second, "[-4]"])),
            "mismatch",
        )
        .says(reason);
    }
    gives(&suite(DRIFT, old(), rows(&["[-1, -2]"])), "mismatch").says("did not run");
}

#[test]
fn what_is_no_log_probability_is_an_error() {
    for list in [
        "[0.9, 0.1]",
        "[\"the\"]",
        "[{\"logprob\": -1}]",
        "-3.5",
        "[[-1, -2]]",
    ] {
        gives(&suite(DRIFT, old(), rows(&["[-1]", list])), "error").says("new:2:");
    }
}

#[test]
fn they_are_stored_averaged_and_read_from_csv() {
    let project = suite(DRIFT, "", old());
    let record = "baseline --results new --output old --config gpu-ci.config.yml";
    project.gpu_ci(record).exits(0);
    assert!(
        project
            .read("old")
            .contains("\n    \"r1\": [null,-0.5,-3,-1],\n")
    );
    project.write(
        "new",
        "id,logprobs\nr0,\"[-1.0625, -2]\"\nr1,\"[None, -0.5, -3, -1]\"\nr2,[-4]\n",
    );
    project.gpu_ci(&format!("{record} --add")).exits(0);
    assert!(project.read("old").contains("[-1.03125,-2]"));
    project.write("new", damaged());
    gives(&project, "regression");
    project.gpu_ci(&format!("{record} --add")).exits(2);
}

#[test]
fn other_columns_are_gated_beside_them() {
    let row =
        |correct: u8| {
            String::from_iter((0..20).map(|id| {
                format!("{{\"id\": {id}, \"correct\": {correct}, \"logprobs\": [-1]}}\n")
            }))
        };
    assert_eq!(
        gives(&suite(DRIFT, row(1), row(0)), "regression").metric("logprobs")["verdict"],
        "pass"
    );
}

#[test]
fn without_drift_the_error_gives_the_line_to_add() {
    gives(&suite("", old(), old()), "error").says("drift: {max-kl:");
    let project = suite(DRIFT, old(), old());
    (project
        .gpu_ci("explain new --config gpu-ci.config.yml")
        .exits(0))
    .says("log-probabilities of 6 tokens");
}

#[test]
fn baseline_runs_shows_the_limit_that_gates_them() {
    let project = suite(&format!("run: cp rows new, {DRIFT}"), "", "").file("rows", old());
    let outcome = project.gpu_ci("baseline --runs 2 --no-require-gpu");
    outcome.exits(0).says("0.01").never_says("not gated");
}
