use gpu_ci::report;
use serde_json::json;

use crate::support::{Project, assert_close};
use crate::{GATE, floats, gate, npy, sample, sample_rows, suite};

#[test]
fn every_pair_of_types_agrees_with_numpy_on_the_edge_of_the_band() {
    let keys = "rtol: 1e-2, atol: 1e-3";
    let outcome = gate(&suite(keys, &sample("golden.npz"), &sample("current.npz"))).exits(1);
    let expected = sample_rows("arrays.jsonl");
    assert!(expected.len() > 30);
    for numpy in expected {
        let metric = outcome.metric(numpy["name"].as_str().unwrap());
        for field in ["outside", "max_error", "max_error_index"] {
            assert_eq!(metric["tensor"][field], numpy[field], "{field} of {numpy}");
        }
        assert_eq!(metric["verdict"] == "pass", numpy["outside"] == 0);
    }
}

#[test]
fn a_run_passes_against_itself_with_no_tolerance() {
    let run = sample("current.npz");
    (suite("rtol: 0, atol: 0", &run, &run).gpu_ci(GATE))
        .exits(0)
        .says("count as equal");
}

#[test]
fn the_report_gives_the_largest_error_its_index_and_the_share_outside() {
    let old = floats(&[2, 2], &[1.0, 2.0, 3.0, 4.0]);
    let new = floats(&[2, 2], &[1.0, 2.0625, 3.5, 4.0]);
    (suite("rtol: 0, atol: 0.1", &old, &new).gpu_ci(GATE))
        .exits(1)
        .says("1 element (25%) outside rtol 0, atol 0.1; largest error 0.5 at [1, 0]");
}

#[test]
fn the_tolerances_are_numpys_until_set() {
    for (value, code) in [(1.000_009, 0), (1.000_011, 1)] {
        (Project::new().file("old.npy", floats(&[], &[1.0])))
            .file("new.npy", floats(&[], &[value]))
            .gpu_ci("gate --results new.npy --baseline old.npy")
            .exits(code);
    }
}

#[test]
fn rtol_is_a_share_of_the_baseline_and_not_of_this_run() {
    let (one, two) = (floats(&[1], &[1.0]), floats(&[1], &[2.0]));
    gate(&suite("rtol: 0.5", &two, &one)).exits(0);
    gate(&suite("rtol: 0.5", &one, &two)).exits(1);
}

#[test]
fn a_changed_shape_is_a_mismatch_even_where_numpy_would_broadcast() {
    let (old, new) = (floats(&[2], &[1.0; 2]), floats(&[1, 2], &[1.0; 2]));
    let outcome = suite("", &old, &new).gpu_ci(GATE).exits(1);
    outcome.says("the shape changed from [2] to [1, 2]");
    assert_eq!(gate(&suite("", &old, &new)).report()["verdict"], "mismatch");
}

#[test]
fn a_new_nan_is_a_regression_under_any_tolerance_and_its_report_reads_back() {
    let old = floats(&[3], &[1.0, 2.0, f64::MAX]);
    let new = floats(&[3], &[f64::INFINITY, f64::NAN, f64::MIN]);
    let project = suite("atol: 1e30", &old, &new);
    (project.gpu_ci(&format!("{GATE} --out out")).exits(1))
        .says("1 new NaN and 1 new infinite value, first at [0]");
    let report = report::read(&project.path("out/report.json")).unwrap();
    assert_eq!(report.verdict.to_string(), "regression");
    assert_eq!(json!(report), project.json("out/report.json"));
}

#[test]
fn arrays_with_nothing_to_compare_never_pass() {
    let (nans, empty) = (floats(&[2], &[f64::NAN; 2]), floats(&[0, 3], &[]));
    (gate(&suite("", &nans, &nans)).exits(1)).says("every element is NaN");
    (gate(&suite("", &empty, &empty)).exits(2)).says("every array is empty");
}

#[test]
fn missing_arrays_are_a_mismatch_and_new_ones_are_listed() {
    let outcome = gate(&suite("", &sample("typed.npz"), &sample("current.npz")))
        .exits(1)
        .says("arrays of the baseline are missing: bfloat16, float16")
        .says("new arrays were not compared: big_endian, bool");
    assert_eq!(outcome.report()["verdict"], "mismatch");
}

#[test]
fn arrays_against_scores_are_a_mismatch() {
    let (array, scores) = (floats(&[1], &[1.0]), br#"{"accuracy": 0.5}"#);
    (gate(&suite("", &array, scores)).exits(1)).says("old holds arrays, and new does not");
    (gate(&suite("", scores, &array)).exits(1)).says("new holds arrays, and old does not");
}

#[test]
fn token_ids_that_slip_through_rtol_get_a_warning() {
    let ids = |id: i32| npy("'<i4'", "1,", &id.to_le_bytes());
    (gate(&suite("rtol: 1e-3", &ids(50_000), &ids(50_007))).exits(0)).says("integers changed");
}

#[test]
fn the_first_of_equal_errors_is_named_with_any_number_of_threads() {
    let mut values = vec![0.0; 300_000];
    let old = floats(&[3, 100_000], &values);
    (values[100_007], values[299_999]) = (1.0, -1.0);
    for threads in ["1", "5"] {
        let project = suite("", &old, &floats(&[3, 100_000], &values));
        let metric = gate(&project.env("RAYON_NUM_THREADS", threads)).metric("array");
        assert_eq!(metric["tensor"]["max_error_index"], json!([1, 7]));
        assert_close(&metric["tensor"]["share_outside"], 2.0 / 3e5, 1e-15);
    }
}

#[test]
fn a_change_of_type_is_named_with_no_brackets_before_the_verdict() {
    let (old, new) = (floats(&[], &[1.0]), npy("'<f4'", "", &3_f32.to_le_bytes()));
    (suite("", &old, &new).gpu_ci(GATE).exits(1))
        .says("; error 2; f32 against a baseline in f64 (regression)");
}

#[test]
fn a_nan_that_only_the_baseline_has_is_explained() {
    let (old, new) = (floats(&[2], &[f64::NAN, 1.0]), floats(&[2], &[1.0; 2]));
    (gate(&suite("", &old, &new)).exits(1)).says("the baseline is NaN or infinite in 1 element");
}

#[test]
fn an_overflow_that_numpy_lets_through_is_not_called_identical() {
    let half = |value: f32| npy("'<f2'", "1,", &half::f16::from_f32(value).to_le_bytes());
    let project = suite("rtol: 2", &half(60_000.0), &half(f32::INFINITY));
    (project.gpu_ci(GATE).exits(0))
        .says("1 new infinite value")
        .never_says("identical");
}

#[test]
fn arrays_of_the_users_are_not_overwritten() {
    let arrays = |name: &str| {
        std::fs::read(crate::support::fixture(&format!("outputs/{name}.npz"))).unwrap()
    };
    let project = crate::support::Project::new()
        .file("new.npz", arrays("current"))
        .file("golden.npz", arrays("golden"))
        .file("baselines/golden.npz", arrays("typed"));
    let gate = |out: &str| {
        project.gpu_ci(&format!(
            "gate --results new.npz --baseline golden.npz --out {out}"
        ))
    };
    gate(".").exits(1).says("is not gpu-ci's");
    project
        .gpu_ci("baseline --results new.npz --output baselines/golden.npz")
        .exits(2);
    assert_eq!(
        std::fs::read(project.path("baselines/golden.npz")).unwrap(),
        arrays("typed")
    );

    std::fs::create_dir(project.path("made")).unwrap();
    for out in ["fresh", "fresh", "made", "made"] {
        gate(out).exits(1).never_says("is not gpu-ci's");
    }
}

#[test]
fn baseline_runs_records_an_array_from_one_run() {
    let array = floats(&[2], &[1.0, 2.0]);
    let config =
        "suites: [{run: echo >> runs; cp array out.npy, results: out.npy, baseline: golden.npy}]";
    let project = Project::new()
        .file("gpu-ci.config.yml", config)
        .file("array", &array);
    project
        .gpu_ci("baseline --runs 3 --no-require-gpu")
        .exits(0)
        .says("1 run");
    assert_eq!(std::fs::read(project.path("golden.npy")).unwrap(), array);
    assert_eq!(project.read("runs"), "\n");
}
