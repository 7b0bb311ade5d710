//! Past a stated limit a file is refused by name.

use gpu_ci::io::limits;

use crate::{CLEAN, gate, gate_with};

#[test]
fn a_row_that_never_ends() {
    let start = format!("{CLEAN}{{\"id\": 5, \"prompt\": \"");
    let frame = |bytes: &[u8]| zstd::encode_all(bytes, 1).unwrap();
    let gigabytes = [
        frame(start.as_bytes()),
        frame(&[b'a'; 1 << 20]).repeat(8192),
    ]
    .concat();
    (gate(gigabytes, CLEAN).exits(2)).says("results:5: a row is longer than the limit of 64 MiB");
}

#[test]
fn nesting() {
    let row = |depth| {
        format!(
            r#"{{"id": 1, "f1": 1, "x": {}{}}}"#,
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    gate(row(limits::NESTING - 1), row(1)).exits(0);
    for deep in [
        row(limits::NESTING),
        row(100_000),
        "{\"a\":".repeat(100_000),
    ] {
        gate(deep, CLEAN)
            .exits(2)
            .says("nested deeper than the limit");
    }
}

#[test]
fn slices() {
    let rows = (0..=limits::SLICES).map(|id| format!("{id},c{id},1\n"));
    let table = format!("id,category,f1\n{}", String::from_iter(rows));
    (gate(&table, &table).exits(2)).says("`category` has more than the limit of 10000 slices");
    gate_with("slices: []", &table, &table).exits(0);
}

#[test]
fn columns() {
    let rows = (0..=limits::COLUMNS).map(|id| format!("{{\"id\": {id}, \"k{id}\": 1}}\n"));
    (gate(String::from_iter(rows), CLEAN).exits(2)).says("the limit of 2000 columns");
}

#[test]
fn ids() {
    let table = format!("id,f1\n{},1\n", "x".repeat(limits::NAME_BYTES + 1));
    gate(table, CLEAN)
        .exits(2)
        .says("results:2: the id is over the limit");
}

#[test]
fn a_table_that_is_nearly_all_gaps() {
    let rows = String::from_iter(
        (0..200_000).map(|id| format!("{{\"id\": {id}, \"f1_{}\": 1}}\n", id % 1990)),
    );
    (gate(rows, CLEAN).exits(2))
        .says("past the limit of 10,000,000 cells, fewer than 1 in 100 has a value");
}
