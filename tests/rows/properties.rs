//! The readers against independent writers and parsers, on seeded random input.

use std::collections::BTreeMap;

use crate::support::Project;
use anyhow::Result;
use gpu_ci::config::Reading;
use gpu_ci::model::{ABSENT, Cases, CasesBuilder};
use gpu_ci::readers;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

fn read(content: impl AsRef<[u8]>) -> Result<Cases> {
    let project = Project::new().file("results", content);
    let part = readers::locate(project.path("results").to_str().unwrap())?;
    let read = readers::read(&[part], &Reading::default())?;
    Ok(read.cases.unwrap_or_default())
}

#[derive(Debug, Clone)]
struct Row {
    score: Option<f64>,
    category: String,
    prompt: String,
    extra: Value,
    turn: usize,
}

type Rows = BTreeMap<String, Row>;

const AWKWARD: &str = r#"[a-c "\\/,;{}\[\]:\n\r\té😀\x{1b}]"#;

fn text(before: &str, most: usize, after: &str) -> impl Strategy<Value = String> + use<> {
    proptest::string::string_regex(&format!("{before}{AWKWARD}{{0,{most}}}{after}")).unwrap()
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text("", 40, "").prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((text("", 4, ""), inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

fn rows() -> impl Strategy<Value = Rows> {
    let parts = (
        prop::option::of(any::<f64>()),
        text("<", 2, ">"),
        text("", 60, ""),
        any_json(),
        0..6_usize,
    );
    let row = parts.prop_map(|(score, category, prompt, extra, turn)| Row {
        score,
        category,
        prompt,
        extra,
        turn,
    });
    prop::collection::btree_map(text("q", 20, "z"), row, 2..12)
}

/// Out of id order, each row with its keys in an order of its own.
fn objects(rows: &Rows) -> Vec<Value> {
    let object = |(id, row): (&String, &Row)| {
        let mut members = [
            ("id", json!(id)),
            ("scores", json!({"f1": row.score})),
            ("ok", json!(true)),
            ("category", json!(row.category)),
            ("prompt", json!(row.prompt)),
            ("extra", json!([row.extra])),
        ];
        members.rotate_left(row.turn);
        Value::from_iter(members)
    };
    rows.iter().rev().map(object).collect()
}

/// As Python writes by default: everything beyond ASCII escaped, in surrogate pairs.
fn ascii(json: &str) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ ..128) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(unit).collect()
}

fn layouts(rows: &Rows) -> [String; 7] {
    let objects = objects(rows);
    let lines: String = objects.iter().map(|row| format!("{row}\n")).collect();
    [
        json!(objects).to_string(),
        format!(
            "{:#}",
            json!({"suite": "qa", "cases": objects, "n": rows.len()})
        ),
        objects.iter().map(|row| format!("{row:#}\n")).collect(),
        ascii(&lines),
        lines,
        table(rows, b',', csv::Terminator::CRLF),
        table(rows, b'\t', csv::Terminator::Any(b'\n')),
    ]
}

fn table(rows: &Rows, delimiter: u8, terminator: csv::Terminator) -> String {
    let mut builder = csv::WriterBuilder::new();
    builder.delimiter(delimiter).terminator(terminator);
    let mut out = builder.from_writer(Vec::new());
    out.write_record(["prompt", "id", "f1", "ok", "category"])
        .unwrap();
    for (id, row) in rows.iter().rev() {
        let score = row
            .score
            .map(|score| format!("{score:e}"))
            .unwrap_or_default();
        out.write_record([&row.prompt, id, &score, "True", &row.category])
            .unwrap();
    }
    String::from_utf8(out.into_inner().unwrap()).unwrap()
}

fn assert_holds(cases: &Cases, rows: &Rows) {
    assert!(cases.ids.iter().eq(rows.keys()));
    for (case, row) in rows.values().enumerate() {
        let score = (cases.metrics.get("f1")).map_or(ABSENT, |column| column.values[case]);
        assert_eq!(score.to_bits(), row.score.unwrap_or(ABSENT).to_bits());
        assert_eq!(cases.slices["category"].of(case), Some(&*row.category));
    }
    assert!(cases.slices["category"].names.iter().is_sorted());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_layout_gives_back_what_was_written(rows in rows()) {
        for layout in layouts(&rows) {
            assert_holds(&read(&layout).unwrap(), &rows);
        }
    }

    #[test]
    fn a_json_document_that_is_cut_anywhere_is_refused(rows in rows(), cut in 0.0..1.0) {
        for layout in &layouts(&rows)[..2] {
            let kept = (layout.len() as f64 * cut) as usize;
            prop_assert!(read(&layout.as_bytes()[..kept]).is_err());
        }
    }

    #[test]
    fn broken_structure_is_refused_wherever_serde_json_refuses_it(rows in rows(), pick: usize) {
        let mut list = json!(objects(&rows)).to_string();
        let marks: Vec<_> = list.match_indices(['{', '}', '[', ']', ':', ',', '"']).collect();
        let at = marks[pick % marks.len()].0;
        // Without its quote an escape is merely unknown, which is let pass.
        prop_assume!(!list[..at].ends_with('\\'));
        list.remove(at);
        if serde_json::from_str::<Value>(&list).is_err() {
            prop_assert!(read(&list).is_err(), "{list}");
        }
    }

    #[test]
    fn damage_never_panics(rows in rows(), edits: Vec<(usize, u8)>) {
        for layout in layouts(&rows) {
            let mut bytes = layout.into_bytes();
            for &(at, byte) in edits.iter().take(3) {
                let at = at % bytes.len();
                bytes[at] = byte;
            }
            if let Ok(cases) = read(bytes) {
                prop_assert!(cases.ids.iter().is_sorted_by(|a, b| a < b));
            }
        }
    }

    #[test]
    fn ids_end_in_byte_order_or_a_repeat_is_found(
        ids in prop::collection::vec("(|aaaaaaaaaaaaa|aaaaaaaaaaaaabbbbbbbbbbbbbb)[\\x00abé]{0,9}", 0..60),
    ) {
        let mut builder = CasesBuilder::default();
        let mut expected = BTreeMap::new();
        for (place, id) in ids.iter().enumerate() {
            builder.case(id);
            builder.metric("place", place as f64);
            expected.insert(id.as_str(), place as f64);
        }
        let cases = builder.finish("ids");
        prop_assert_eq!(cases.is_ok(), expected.len() == ids.len());
        if let Ok(cases) = cases {
            let places = cases.metrics.values().flat_map(|column| column.values.clone());
            prop_assert!(cases.ids.iter().zip(places).eq(expected));
        }
    }
}

/// Enough rows for many chunks and a threaded sort, and one row longer than a chunk.
fn many_rows() -> Rows {
    let mut random = fastrand::Rng::with_seed(4);
    let row = |case: usize| {
        let row = Row {
            score: (case > 20_000).then(|| random.f64()),
            category: format!("c{}", case / 1000),
            prompt: "a \"b\",\n]}".repeat(if case == 7 { 300_000 } else { case % 3 }),
            extra: Value::Null,
            turn: case % 6,
        };
        (
            format!("probe-{}/variant/{}", case % 7, random.u64(..)),
            row,
        )
    };
    (0..34_000).map(row).collect()
}

#[test]
fn chunk_boundaries_lose_and_shift_nothing() {
    let rows = many_rows();
    for layout in layouts(&rows) {
        assert_holds(&read(layout).unwrap(), &rows);
    }
}

#[test]
fn the_first_error_of_a_long_file_is_reported_with_its_line() {
    let line = |line: usize| match line {
        30_001 | 45_000 | 59_000 => "{\"id\": oops}\n".to_owned(),
        _ => format!("{{\"id\": {line}, \"f1\": 1, \"prompt\": \"{line:040}\"}}\n"),
    };
    let error = read((1..60_000).map(line).collect::<String>()).unwrap_err();
    assert!(error.to_string().contains("results:30001: "), "{error}");
}
