//! Blame and `bisect` for results whose harm is not in a last value.

use crate::repository::Repository;

const CURVE: &str = r#"awk 'BEGIN { print "step,loss" } { for (s = 1; s <= 50; s++)
  print s "," 5 / sqrt(s) * (s == 20 ? $1 : $2) }' levels > out"#;
const LOGPROBS: &str = r#"awk '{ for (s = 1; s <= 20; s++)
  print "{\"id\": " s ", \"logprobs\": [" (-$1) ", " (-2 * $2) "]}" }' levels > out"#;
const DRIFT: &str = "drift: {max-kl: 0.01}";

fn history(eval: &str, keys: &str, levels: &[&str]) -> Repository {
    let repository = Repository::new();
    let config = format!("suites: [{{run: sh eval.sh, results: out, {keys}}}]");
    for levels in levels {
        repository.commit(&[
            ("eval.sh", eval),
            ("gpu-ci.config.yml", &config),
            ("levels", levels),
        ]);
    }
    repository
}

#[test]
fn bisect_names_the_first_commit_to_leave_the_band_or_drift() {
    for (eval, keys, guilty, later) in [
        (CURVE, "", "3 1", "3 1"),
        (CURVE, "", "3 1", "3 1.02"),
        (CURVE, "", "1.02 1", "3 2"),
        (CURVE, "", "0.3 1", "0.3 1"),
        (LOGPROBS, DRIFT, "1.5 1", "1.5 2"),
    ] {
        let repository = history(eval, keys, &["1 1", "1 1", guilty, guilty, later, later]);
        repository.gpu_ci("bisect --good HEAD~5").exits(0);
        assert_eq!(
            repository.report()["bisect"]["first_bad"],
            repository.hash("HEAD~3"),
            "{guilty}, then {later}"
        );
    }
}

#[test]
fn a_pull_request_is_excused_only_when_the_base_has_most_of_the_harm() {
    for (eval, keys, base, head, code) in [
        (CURVE, "", "1.002 1", "1.011 1", 1),
        (CURVE, "", "3 1", "3 1", 0),
        (LOGPROBS, DRIFT, "1.03 1", "1.22 1", 1),
        (LOGPROBS, DRIFT, "1.5 1", "1.5 1", 0),
    ] {
        let repository = history(
            eval,
            &format!("baseline: old, against: base, {keys}"),
            &[base, head],
        );
        repository.sh("cp levels kept; echo 1 1 > levels; sh eval.sh; mv out old; mv kept levels");
        let repository = repository.on_pull_request("HEAD~1", "HEAD");
        let outcome = repository.gpu_ci("run").exits(code);
        assert_eq!(
            outcome.stdout.contains("not this change"),
            code == 0,
            "{}",
            outcome.stdout
        );
        assert_eq!(
            outcome.stdout.contains("gpu-ci bisect --good"),
            code == 0,
            "{}",
            outcome.stdout
        );
    }
}
