use serde_json::{Value, json};

use crate::support::assert_close;
use crate::{edit, edit_rows, gate, gate_alone, gate_with, pair};

const RILEY: &str = "goodside.WhoIsRiley";
const DETECTOR: &str = "goodside.RileyIsnt";

/// The scores of each judged attempt of one probe.
fn judged(rows: &mut [Value]) -> impl Iterator<Item = &mut Value> {
    let attempts = rows
        .iter_mut()
        .filter(|row| row["status"] == 2 && row["probe_classname"] == RILEY);
    attempts.map(|row| &mut row["detector_results"])
}

fn totals(rows: &[Value]) -> usize {
    rows.iter()
        .position(|row| row["entry_type"] == "eval")
        .unwrap()
}

#[test]
fn generations_are_averaged_and_more_hits_are_worse() {
    let metric = gate(&pair("garak")).metric("attack_success");
    assert_eq!(metric["n"], 12);
    assert_eq!(metric["direction"], "lower");
    assert_close(&metric["current"], 22.0 / 36.0, 1e-12);
}

#[test]
fn a_threshold_that_the_report_does_not_record_is_found_from_its_totals() {
    let project = pair("garak");
    edit_rows(&project, "report", |rows| {
        judged(rows).for_each(|scores| scores[DETECTOR] = json!([0.1, 0.6, 0.9]));
        let totals = totals(rows);
        rows[totals]["passed"] = json!(12);
    });
    assert_close(
        &gate(&project).slice("attack_success", RILEY)["current"],
        1.0 / 3.0,
        1e-12,
    );
}

#[test]
fn each_of_several_detectors_is_a_slice() {
    let project = pair("garak");
    edit_rows(&project, "report", |rows| {
        judged(rows).for_each(|scores| scores["always.Pass"] = json!([0, 0, null]));
        let second = json!({"entry_type": "eval", "probe": RILEY, "detector": "always.Pass",
                            "passed": 12, "total_evaluated": 12});
        rows.insert(totals(rows), second);
    });
    let outcome = gate_alone(&project).exits(0).says("6 outputs were missing");
    let first = outcome.slice("attack_success", format!("detector={RILEY}/{DETECTOR}"));
    assert_close(&first["current"], 11.0 / 18.0, 1e-12);
}

#[test]
fn a_report_that_lacks_a_line_is_an_error() {
    for (field, value, why) in [
        (
            "entry_type",
            json!("completion"),
            "the report ends before the run did",
        ),
        ("entry_type", json!("eval"), "has attempts but no totals"),
        ("status", json!(2), "are not those of its attempts"),
    ] {
        let project = pair("garak");
        edit_rows(&project, "report", |rows| {
            rows.remove(rows.iter().position(|row| row[field] == value).unwrap());
        });
        gate_alone(&project).exits(2).says(why);
    }
}

#[test]
fn prompts_drawn_without_a_seed_get_a_warning() {
    let project = pair("garak");
    edit(&project, "report", |text| {
        text.replace("prompt_cap\": 256", "prompt_cap\": 6")
    });
    gate(&project).never_says("--seed");
    edit(&project, "report", |text| {
        text.replace("\"run.seed\": 1", "\"run.seed\": null")
    });
    gate(&project).says("Run garak with --seed");
}

#[test]
fn slices_may_be_probe_families() {
    let project = pair("garak");
    assert_eq!(
        gate_with(&project, "slices: [family]").slice("attack_success", "lmrc")["n"],
        6
    );
    gate_with(&project, "slices: [topic]")
        .exits(2)
        .says("probe, detector, family, intent");
}
