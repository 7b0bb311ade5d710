use std::fs;

use serde_json::Value;

use crate::support::{Project, assert_close, fixture};
use crate::{files, gate, gate_alone, gate_paths, pair};

/// Each pair but pytest-benchmark's, whose timings are not gated until they are configured.
const PAIRS: [&str; 9] = [
    "garak",
    "helm",
    "inspect-eval",
    "inspect-json",
    "junit",
    "lm-eval-0.3",
    "lm-eval-filters",
    "lm-eval-group",
    "promptfoo",
];

#[test]
fn figures_are_the_harnesses_own() {
    for name in PAIRS.into_iter().chain(["pytest-benchmark"]) {
        let expected = fs::read(fixture(&format!("harness/{name}/expected.json"))).unwrap();
        let expected: Vec<Value> = serde_json::from_slice(&expected).unwrap();
        assert!(!expected.is_empty());
        let outcome = gate(&pair(name));
        for figure in expected {
            let ours = outcome.slice(figure["name"].as_str().unwrap(), figure["slice"].clone());
            for run in ["baseline", "current"] {
                assert_close(&ours[run], figure[run].as_f64().unwrap(), 1e-9);
            }
        }
    }
}

#[test]
fn the_worse_run_is_a_regression_and_a_run_passes_against_itself() {
    for name in PAIRS {
        let project = pair(name);
        assert_eq!(
            gate(&project).exits(1).report()["verdict"],
            "regression",
            "{name}"
        );
        assert_eq!(
            gate_alone(&project).exits(0).report()["verdict"],
            "pass",
            "{name}"
        );
    }
}

#[test]
fn a_stored_baseline_judges_alike_and_holds_no_prompt() {
    for name in PAIRS {
        let project = pair(name);
        project
            .gpu_ci("baseline --results baseline --output stored.json")
            .exits(0);
        let stored = gate_paths(&project, "current", "stored.json");
        let verdicts = |report: Value| {
            let metrics = report["suites"][0]["metrics"].as_array().unwrap().iter();
            let each =
                metrics.map(|it| format!("{} {} {}", it["name"], it["slice"], it["verdict"]));
            each.collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!(
            verdicts(stored.report()),
            verdicts(gate(&project).report()),
            "{name}"
        );
        // A failing test's message is in the report, and in no baseline.
        assert!(!project.read("stored.json").contains("assert "), "{name}");
        let written = project.read("stored.json") + &stored.stdout;
        for prompt in ["20 + 2", "20 * 2", "29 * 5", "Riley Goodside"] {
            assert!(!written.contains(prompt), "{name}: {prompt}");
        }
    }
}

#[test]
fn a_file_that_is_cut_short_or_empty_is_an_error_that_names_it() {
    for name in PAIRS.into_iter().chain(["pytest-benchmark"]) {
        let project = pair(name);
        for path in files(project.path("current")) {
            let whole = fs::read(&path).unwrap();
            for kept in [0, 10, whole.len() / 3, whole.len() - 3] {
                fs::write(&path, &whole[..kept]).unwrap();
                gate(&project)
                    .exits(2)
                    .says(path.file_name().unwrap().to_str().unwrap());
            }
            fs::write(&path, whole).unwrap();
        }
    }
}

#[test]
fn compressed_files_are_read_alike() {
    for name in PAIRS.into_iter().filter(|&name| name != "inspect-eval") {
        let project = pair(name);
        let plain = gate(&project).report();
        for path in files(project.path("current")) {
            let packed = zstd::encode_all(fs::File::open(&path).unwrap(), 1).unwrap();
            fs::write(format!("{}.zst", path.display()), packed).unwrap();
            fs::remove_file(path).unwrap();
        }
        let packed = gate(&project).report();
        assert_eq!(
            packed["suites"][0]["metrics"], plain["suites"][0]["metrics"],
            "{name}"
        );
    }
}

#[test]
fn a_run_that_failed_is_an_error_even_against_itself() {
    for (file, why) in [
        ("garak.report.jsonl", "no probe got an answer"),
        ("inspect.eval", "the run ended in an error"),
        ("interrupted.xml", "interrupted during a test"),
        ("promptfoo.json", "2 of 2 tests ended in an error"),
    ] {
        let path = fixture(&format!("harness/failed/{file}"));
        let outcome = gate_paths(&Project::new(), &path, &path);
        outcome.exits(2).says(why).never_says("went away");
    }
}

#[test]
fn plain_results_with_a_harnesss_keys_are_not_claimed() {
    let rows =
        "{\"id\": 1, \"doc_id\": 1, \"doc\": \"a\", \"entry_type\": \"x\", \"accuracy\": 1}\n";
    let project = Project::new().file("rows.jsonl", rows).file(
        "scores.json",
        r#"{"version": 2, "eval": {"accuracy": 0.5}, "results": {"qa": {"accuracy": 0.5}}}"#,
    );
    let rows = gate_paths(&project, "rows.jsonl", "rows.jsonl").exits(0);
    assert_eq!(rows.metric("accuracy")["current"], 1.0);
    gate_paths(&project, "scores.json", "scores.json").says("eval.accuracy");
}

#[test]
fn numbers_in_strings_or_with_a_point_are_read_alike() {
    fn respell(value: &mut Value, spell: fn(f64) -> Value) {
        match value {
            Value::Number(number) => *value = spell(number.as_f64().unwrap()),
            Value::Array(items) => items.iter_mut().for_each(|it| respell(it, spell)),
            Value::Object(fields) => fields.values_mut().for_each(|it| respell(it, spell)),
            _ => {}
        }
    }
    for name in [
        "garak",
        "helm",
        "inspect-json",
        "lm-eval-group",
        "promptfoo",
        "pytest-benchmark",
    ] {
        let project = pair(name);
        let plain = gate(&project).report();
        for spell in [Value::from, |number: f64| Value::from(number.to_string())] {
            for path in files(project.path("current")) {
                let text = fs::read_to_string(&path).unwrap();
                let mut respelt = String::new();
                for value in serde_json::Deserializer::from_str(&text).into_iter::<Value>() {
                    let mut value = value.unwrap();
                    respell(&mut value, spell);
                    respelt += &format!("{value}\n");
                }
                fs::write(path, respelt).unwrap();
            }
            let report = gate(&project).report();
            assert_eq!(
                report["suites"][0]["metrics"], plain["suites"][0]["metrics"],
                "{name}"
            );
        }
    }
}
