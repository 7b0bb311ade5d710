//! What each training tool writes. The fixtures of Trainer, TensorBoard and MLflow are real.

use crate::support::fixture;
use crate::*;

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(fixture(&format!("curves/{name}"))).unwrap()
}

fn gate_paths(project: &Project, results: &str, baseline: &str) -> Outcome {
    project.run(&[
        "gate",
        "--results",
        results,
        "--baseline",
        baseline,
        "--format",
        "json",
    ])
}

#[test]
fn each_tools_slower_run_fails_at_its_step_and_passes_against_itself() {
    for (baseline, current, metric, step) in [
        (
            "trainer-state/baseline.json",
            "trainer-state/current.json",
            "loss",
            6.0,
        ),
        (
            "tensorboard/baseline",
            "tensorboard/current",
            "train/loss",
            6.0,
        ),
        ("mlflow/baseline", "mlflow/slower", "loss", 2.0),
        (
            "ultralytics/baseline.csv",
            "ultralytics/current.csv",
            "metrics/map50(b)",
            2.0,
        ),
    ] {
        let [baseline, current] =
            [baseline, current].map(|name| fixture(&format!("curves/{name}")));
        let found = gate_paths(&Project::new(), &current, &baseline)
            .exits(1)
            .metric(metric);
        assert_eq!(found["verdict"], "regression", "{current}");
        assert_eq!(found["curve"]["first"]["step"], step, "{current}");
        gate_paths(&Project::new(), &current, &current).exits(0);
    }
}

#[test]
fn megatrons_golden_values_are_curves_in_both_layouts() {
    let old = sample("megatron-longer-run/baseline.json");
    gives(
        &suite("", &old, sample("megatron-longer-run/current.json")),
        "pass",
    );
    let golden = |values: &str| {
        format!(
            r#"{{"lm loss": {{"start_step": 1, "end_step": 4, "step_interval": 1, "values": {values}}}}}"#
        )
    };
    gives(&suite("", &old, golden("[9.75, 9.5, 9.25, 9.0]")), "pass");
    gives(
        &suite("", &old, golden("[9.75, 9.5, 9.9, 9.0]")),
        "regression",
    );
    gives(
        &suite("", golden(r#"{"1": 9.75, "2": "nan"}"#), &old),
        "pass",
    );
    gives(&suite("", &old, golden(r#"{"1": "soon"}"#)), "error");
    let quoted = golden("[9.75, 9.5, 9.25, 9.0]").replace(": 1,", r#": "1","#);
    gives(&suite("", &old, quoted), "pass");
}

#[test]
fn detectron2s_lines_hold_each_metric_at_its_own_iterations() {
    let log = |ap: f64, eta: u32| {
        format!(
            "{{\"data_time\": 0.01, \"eta_seconds\": {eta}, \"iteration\": 19, \"lr\": 0.001, \"time\": 0.{eta}, \"total_loss\": 2.5}}\n\
             {{\"data_time\": 0.02, \"eta_seconds\": 0, \"iteration\": 39, \"lr\": 0.002, \"time\": 0.{eta}, \"total_loss\": 1.5}}\n\
             {{\"bbox/AP\": {ap}, \"iteration\": 40}}\n"
        )
    };
    gives(&suite("", log(31.0, 5), log(31.0, 9)), "pass");
    gives(&suite("", log(31.0, 5), log(22.0, 5)), "regression");
}

#[test]
fn the_finest_counter_is_the_axis_and_a_split_names_the_curve() {
    let log = |last: f64| {
        format!(
            "epoch,step,split,loss\n0,1,train,3\n0,2,train,2\n0,2,val,2.5\n1,3,train,1\n1,3,val,{last}\n"
        )
    };
    let outcome = gives(&suite("", log(2.0), log(2.4)), "regression");
    assert_eq!(outcome.metric("train/loss")["verdict"], "pass");
    assert_eq!(outcome.metric("val/loss")["curve"]["first"]["step"], 3.0);
    let long = |last: f64| {
        format!("step,metric,value\n1,loss,3\n1,accuracy,0.5\n2,loss,2\n2,accuracy,{last}\n")
    };
    assert_eq!(
        gives(&suite("", long(0.8), long(0.6)), "regression").metric("accuracy")["verdict"],
        "regression"
    );
}

#[test]
fn one_models_row_does_not_replace_anothers() {
    let table = |first: f64| format!("model,epoch,accuracy\na,3,{first}\nb,3,0.9\n");
    assert_eq!(
        gives(&suite("", table(0.8), table(0.5)), "regression").metric("a/accuracy")["worse"],
        1
    );
}

#[test]
fn rows_with_an_id_are_cases_and_one_row_is_scores() {
    for rows in ["id,step,loss\na,1,2\nb,2,1\n", "epoch,loss\n3,1\n"] {
        assert!(gives(&suite("", rows, rows), "pass").metric("loss")["curve"].is_null());
    }
}

#[test]
fn a_resumed_log_is_read_and_repeated_steps_are_refused() {
    let resumed = losses(60, |step, loss| if step > 50 { 9.0 } else { loss });
    let rest = Vec::from_iter(healthy().lines().skip(51).map(str::to_owned)).join("\n");
    gives(&suite("", healthy(), resumed + &rest), "pass").says("goes back to step 51");
    // The earlier run's last steps must not stand in for those that the later one never reached.
    gives(
        &suite(
            "",
            healthy(),
            healthy() + &losses(30, |_, loss| loss)["step,loss\n".len()..],
        ),
        "mismatch",
    );
    let evaluated_again = "step,loss\n10,3\n20,2.1\n20,2.2\n10,3\n20,2.1\n20,2\n";
    gives(
        &suite("", "step,loss\n10,3\n20,2\n", evaluated_again),
        "pass",
    );
    let two_ranks = "step,loss\n1,3\n1,3.1\n2,2\n2,2.1\n3,1\n3,1.1\n";
    gives(&suite("", two_ranks, two_ranks), "error").says("several values for step 1");
    gives(&suite("", healthy(), "step,loss\n1,3\n,2\n3,1\n"), "error")
        .says("new:3: the row has no `step`");
}

#[test]
fn trainers_folder_is_read_by_its_last_state() {
    let [old, new] =
        ["baseline", "current"].map(|side| sample(&format!("trainer-state/{side}.json")));
    let project = (Project::new().file("old.json", &old))
        .file("out/checkpoint-90/trainer_state.json", &new)
        .file("out/checkpoint-100/trainer_state.json", &old)
        .file("out/model.safetensors", "weights")
        .file(
            "out/all_results.json",
            r#"{"epoch": 0.72, "test_accuracy": 0.9}"#,
        );
    assert_eq!(
        gate_paths(&project, "out", "old.json")
            .exits(0)
            .metric("test_accuracy")["current"],
        0.9
    );
    gate_paths(&project, "out", "old.json").never_says("trial_name");
    project.write("out/trainer_state.json", &new);
    gate_paths(&project, "out", "old.json").exits(1);
    project.write("out/other/trainer_state.json", &new);
    gate_paths(&project, "out", "old.json")
        .exits(2)
        .says("two training runs");
}

#[test]
fn a_trainers_counter_is_read_when_the_config_names_it() {
    let state = |steps: u32| {
        let log = r#"[{"step": 1, "loss": 2}, {"step": 2, "loss": 1}]"#;
        format!(
            r#"{{"global_step": {steps}, "total_flos": {steps}e9, "is_world_process_zero": true, "log_history": {log}}}"#
        )
    };
    let keys = "metrics: {total_flos: {max: 3e9}, global_step: {min: 2}}";
    gives(&suite(keys, state(2), state(2)), "pass");
    gives(&suite(keys, state(2), state(4)), "regression");
}

const EVENTS: &str = "events.out.tfevents.0.host.0";

/// The file's records, each with its framing.
fn records(mut file: &[u8]) -> Vec<&[u8]> {
    let next = || {
        let length = u64::from_le_bytes(*file.first_chunk()?);
        file.split_off(..length as usize + 16)
    };
    std::iter::from_fn(next).collect()
}

#[test]
fn tensorboards_files_are_joined_and_a_cut_record_is_left_out() {
    let events = sample(&format!("tensorboard/baseline/{EVENTS}"));
    let all = records(&events);
    let project = (Project::new().file(&format!("old/{EVENTS}"), &events))
        .file(
            &format!("new/version_9/{EVENTS}"),
            [&all[..250].concat(), &all[250][..20]].concat(),
        )
        .file(&format!("new/version_10/{EVENTS}"), all[203..].concat())
        .file("new/version_10/events.out.tfevents.1.host.1", all[0]);
    let outcome = gate_paths(&project, "new", "old")
        .exits(0)
        .says("cut short")
        .says("resumed run");
    assert_eq!(outcome.metric("train/loss")["n"], 100);
    gate_paths(&project, "new/version_9", "old")
        .exits(1)
        .says("of the baseline, from step");
}

#[test]
fn writers_that_share_a_tag_are_told_apart_by_their_folders() {
    let [old, new] =
        ["baseline", "current"].map(|side| sample(&format!("tensorboard/{side}/{EVENTS}")));
    let project = Project::new();
    for (folder, events) in [
        ("old/a", &old),
        ("old/b", &old),
        ("new/a", &new),
        ("new/b", &old),
    ] {
        project.write(&format!("{folder}/{EVENTS}"), events);
    }
    let outcome = gate_paths(&project, "new", "old").exits(1);
    assert_eq!(outcome.metric("a/train/loss")["verdict"], "regression");
    assert_eq!(outcome.metric("b/train/loss")["verdict"], "pass");
}

#[test]
fn damaged_or_empty_events_are_an_error() {
    let events = sample(&format!("tensorboard/baseline/{EVENTS}"));
    let mut damaged = events.clone();
    damaged[20_000] ^= 1;
    gives(&suite("", &events, damaged), "error").says("damaged at byte");
    gives(&suite("", &events, records(&events)[0]), "error").says("no scalar");
}

#[test]
fn events_beside_other_results_are_listed_and_not_read() {
    let project = (Project::new().file("old.json", r#"{"accuracy": 0.9}"#))
        .file("new/scores.json", r#"{"accuracy": 0.9}"#)
        .file(
            &format!("new/logs/{EVENTS}"),
            sample(&format!("tensorboard/baseline/{EVENTS}")),
        );
    gate_paths(&project, "new", "old.json")
        .exits(0)
        .says("a tracker's log")
        .never_says("train/loss");
}

#[test]
fn mlflows_latest_run_is_read_unless_it_failed() {
    let project = Project::new().file("old", "step,loss\n1,3\n2,2\n");
    let run = |name: &str, start: u32, status: u32, loss: &str| {
        let meta = format!("lifecycle_stage: active\nstart_time: {start}\nstatus: {status}\n");
        project.write(&format!("mlruns/0/{name}/meta.yaml"), meta);
        project.write(&format!("mlruns/0/{name}/metrics/loss"), loss);
        gate_paths(&project, "mlruns", "old")
    };
    run("b", 1, 3, "5 3.0 1\n6 2.0 2\n").exits(0);
    run("a", 2, 3, "7 3.0 1\n")
        .exits(1)
        .says("passed over 1 earlier MLflow run");
    run("c", 3, 3, "8 2.0 2\n").exits(0);
    run("c", 3, 3, "8 2.")
        .exits(2)
        .says("loss:1: expected a time");
    run("c", 3, 4, "8 2.0 2\n")
        .exits(2)
        .says("failed or was killed");
}

#[test]
fn curves_that_share_a_file_are_told_apart_by_any_column_of_text() {
    for (column, labels) in [("optimizer", ["adamw", "sgd"]), ("rank", ["0", "1"])] {
        let log = |first: f64| {
            let block = |label: &str, scale: f64| {
                String::from_iter(
                    (1..=20).map(|step| format!("{label},{step},{}\n", scale * falling(step))),
                )
            };
            format!(
                "{column},step,loss\n{}{}",
                block(labels[0], first),
                block(labels[1], 1.0)
            )
        };
        gives(&suite("", log(1.0), log(1.0)), "pass");
        let worse = gives(&suite("", log(1.0), log(3.0)), "regression");
        assert_eq!(
            worse.metric(&format!("{}/loss", labels[0]))["verdict"],
            "regression"
        );
    }
}

#[test]
fn text_that_changes_along_one_curve_does_not_split_it() {
    let row = |step| {
        format!(
            "{},{step},{}\n",
            if step < 9 { "warm-up" } else { "decay" },
            falling(step)
        )
    };
    let resumed = String::from_iter((1..=15).chain(12..=20).map(row));
    let resumed = format!("schedule,step,loss\n{resumed}");
    gives(&suite("", losses(20, |_, loss| loss), resumed), "pass");
}

#[test]
fn a_run_that_starts_again_does_not_inherit_what_it_no_longer_logs() {
    let log = |evaluates: bool| {
        String::from_iter((1..=20).map(|step| {
            let loss = format!("{{\"step\": {step}, \"loss\": {}}}\n", falling(step));
            match evaluates && step % 10 == 0 {
                true => format!("{loss}{{\"step\": {step}, \"accuracy\": 0.4}}\n"),
                false => loss,
            }
        }))
    };
    gives(&suite("", log(true), log(true) + &log(true)), "pass");
    gives(&suite("", log(true), log(true) + &log(false)), "mismatch").says("accuracy");
}
