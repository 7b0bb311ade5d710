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
fn of_two_whole_runs_that_one_eval_logs_the_last_cannot_hide_the_first() {
    let rows = |log: String| log.split_once('\n').unwrap().1.to_owned();
    let run = "run --no-require-gpu --results log.csv --baseline old --run 'cat new >> log.csv'";
    let project = |log: String| Project::new().file("old", healthy()).file("new", log);
    (project(spiked() + &rows(healthy())).gpu_ci(run).exits(2))
        .says("log.csv: the log holds several whole runs")
        .says("a column such as `seed`");
    project(healthy() + &rows(healthy())).gpu_ci(run).exits(0);
    // An earlier job left the first one.
    let appended = project(rows(healthy())).file("log.csv", spiked());
    appended.gpu_ci(run).exits(0).says("several whole runs");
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
    let mut earlier: serde_json::Value = serde_json::from_slice(&old).unwrap();
    earlier["log_history"].as_array_mut().unwrap().truncate(9);
    let project = (Project::new().file("old.json", &old))
        .file("out/checkpoint-90/trainer_state.json", earlier.to_string())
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
    project.prepare("touch -d '1 day ago' out/checkpoint-*/*");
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

#[test]
fn an_older_runs_checkpoint_is_not_read_for_going_further() {
    let state = |scale: f64, steps: u32| {
        let entry = |step| serde_json::json!({"step": step, "loss": scale * falling(step)});
        let log = Vec::from_iter((1..=steps).map(entry));
        serde_json::json!({"is_world_process_zero": true, "log_history": log}).to_string()
    };
    for old in ["checkpoint-100/trainer_state.json", "trainer_state.json"] {
        let project = (Project::new().file("old.json", state(1.0, 50)))
            .file(&format!("out/{old}"), state(1.0, 100))
            .file("out/all_results.json", r#"{"test_accuracy": 0.9}"#)
            .file("out/checkpoint-25/trainer_state.json", state(3.0, 25))
            .file("out/checkpoint-50/trainer_state.json", state(3.0, 50));
        (gate_paths(&project, "out", "old.json").exits(2)).says("nothing says which is the newer");
        project.prepare(&format!(
            "touch -d '1 week ago' out/{old} out/all_results.json"
        ));
        let outcome = gate_paths(&project, "out", "old.json").exits(1);
        assert_eq!(
            outcome.never_says("test_accuracy").metric("loss")["worse"],
            50
        );
        // A run that repeats the old one and stops early.
        project.prepare("rm -r out/checkpoint-50");
        project.write("out/checkpoint-25/trainer_state.json", state(1.0, 25));
        (gate_paths(&project, "out", "old.json").exits(1)).says("lacks 25 steps");
    }
}

#[test]
fn an_mlflow_run_with_no_metric_is_not_passed_over() {
    let meta =
        |start, status| format!("lifecycle_stage: active\nstart_time: {start}\nstatus: {status}\n");
    for experiment in ["0", "1"] {
        let project = (Project::new().file("old", "step,loss\n1,3\n2,2\n"))
            .file("ml/0/meta.yaml", "name: default\nlifecycle_stage: active\n")
            .file("ml/0/a/meta.yaml", meta(1, 3))
            .file("ml/0/a/metrics/loss", "5 3.0 1\n6 2.0 2\n");
        for (status, why) in [
            (4, "failed or was killed"),
            (1, "no metric"),
            (3, "no metric"),
        ] {
            project.write(&format!("ml/{experiment}/b/meta.yaml"), meta(2, status));
            gate_paths(&project, "ml", "old").exits(2).says(why);
        }
        gate_paths(&project, "ml/0/a", "old").exits(0);
        project.write(&format!("ml/{experiment}/b/artifacts/MLmodel"), "flavors");
        gate_paths(&project, "ml", "old").exits(0);
    }
}

/// A curve for each of the labels, of which the first is scaled.
fn sweep(columns: &str, labels: &[&str], scale: f64, is_interleaved: bool) -> String {
    let points = (0..labels.len()).flat_map(|curve| (1..=20).map(move |step| (curve, step)));
    let mut points = Vec::from_iter(points);
    points.sort_by_key(|(_, step)| step * u32::from(is_interleaved));
    let row = |(curve, step): (usize, u32)| {
        let scale = if curve == 0 { scale } else { 1.0 };
        format!("{},{step},{}\n", labels[curve], scale * falling(step))
    };
    format!(
        "{columns},step,loss\n{}",
        String::from_iter(points.into_iter().map(row))
    )
}

#[test]
fn curves_that_share_a_file_are_told_apart_by_a_setting() {
    for (columns, labels, first) in [
        ("lr", &["0.001", "3e-4"][..], "lr=0.001/loss"),
        ("batch_size", &["8", "16", "32"], "batch_size=8/loss"),
        ("precision", &["16", "32"], "precision=16/loss"),
        ("layer", &["1", "2", "4"], "layer=1/loss"),
        ("gpu", &["0", "1"], "gpu=0/loss"),
        ("run_id", &["first", "second"], "run_id=first/loss"),
        ("label", &["ours", "theirs"], "label=ours/loss"),
        (
            "lr,depth",
            &["1,2", "1,4", "3,2", "3,4"],
            "depth=2/lr=1/loss",
        ),
        ("split,lr", &["a,1", "b,1", "a,2", "b,2"], "lr=1/a/loss"),
    ] {
        for is_interleaved in [false, true] {
            let log = |scale| sweep(columns, labels, scale, is_interleaved);
            gives(&suite("", log(1.0), log(1.0)), "pass").never_says("resumed");
            let worse = gives(&suite("", log(1.0), log(3.0)), "regression");
            assert_eq!(worse.metric(first)["worse"], 20);
        }
    }
}

#[test]
fn runs_that_no_column_can_name_are_an_error() {
    let schedule = |peak: f64| {
        let row = |step| format!("{step},{},{}\n", peak / f64::from(step), falling(step));
        String::from_iter((1..=20).map(row))
    };
    let two = format!("step,lr,loss\n{}{}", schedule(0.1), schedule(0.3));
    gives(&suite("", &two, &two), "error").says("another `lr` at the same step");
    let many = format!("step,loss\n{}", healthy()["step,loss\n".len()..].repeat(12));
    gives(&suite("", healthy(), many), "error").says("several values for step 1");
}

#[test]
fn a_second_attempt_is_one_curve_whatever_it_measures_or_changes() {
    let rows = |steps: std::ops::RangeInclusive<u32>, lr: f64, attempt: u32| {
        let row = |step| {
            let noise = f64::from(step * attempt).sin();
            format!(
                "{step},{},{lr},{attempt}00,{noise},2026-01-0{attempt}\n",
                falling(step)
            )
        };
        String::from_iter(steps.map(row))
    };
    let old = losses(40, |_, loss| loss);
    for again in [rows(21..=40, 0.01, 2), rows(1..=40, 0.1, 2)] {
        let log = format!(
            "step,loss,lr,memory_mb,grad_norm,date\n{}{again}",
            rows(1..=30, 0.1, 1)
        );
        gives(&suite("", &old, log), "pass").says("resumed run");
    }
}

#[test]
fn tensorboard_folders_with_many_digits_are_other_runs_unless_the_digits_are_a_time() {
    let [good, bad] =
        ["baseline", "current"].map(|side| sample(&format!("tensorboard/{side}/{EVENTS}")));
    let gate = |folders: [&str; 2], first: &[u8], second: &[u8]| {
        let project = Project::new();
        for (side, events) in [("old", [&good[..], &good]), ("new", [first, second])] {
            for (folder, events) in folders.iter().zip(events) {
                let host = folder
                    .rsplit('_')
                    .next()
                    .filter(|it| it.starts_with("node"));
                let file = EVENTS.replace("host", host.unwrap_or("host"));
                project.write(&format!("{side}/{folder}/{file}"), events);
            }
        }
        gate_paths(&project, "new", "old")
    };
    for (folders, first) in [
        (
            ["bert_bs128_seq512", "gpt_bs128_seq512"],
            "bert_bs128_seq512",
        ),
        (["lr_0.00001", "lr_0.00003"], "lr_0.00001"),
        (["seed_123456", "seed_654321"], "seed_123456"),
        (["bert_20260301-120000", "gpt_20260301-130000"], "bert"),
        (["Mar01_12-00-00_hostA", "Mar01_13-00-00_hostB"], "A"),
    ] {
        let outcome = gate(folders, &bad, &good).exits(1);
        assert_eq!(
            outcome.metric(&format!("{first}/train/loss"))["verdict"],
            "regression"
        );
    }
    for attempts in [
        ["20260301-120000", "20260302-090000"],
        ["2026-03-01_12-00-00_bert", "2026-03-02_09-00-00_bert"],
        ["Mar01_12-00-00_node1", "Mar01_13-00-00_node2"],
        ["1772366400", "1772370000"],
    ] {
        assert_eq!(
            gate(attempts, &good, &good).exits(0).metric("train/loss")["n"],
            100
        );
    }
    let all = records(&good);
    let project = (Project::new().file(&format!("old/{EVENTS}"), &good))
        .file(&format!("new/job_4711001/{EVENTS}"), all[..250].concat())
        .file(&format!("new/job_4711002/{EVENTS}"), all[203..].concat());
    gate_paths(&project, "new", "old").exits(0).says("resumed");
}
