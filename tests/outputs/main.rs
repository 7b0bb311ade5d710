//! Golden outputs, embedding drift and shadow evaluation.

#[path = "../support/mod.rs"]
pub mod support;

mod drift;
mod formats;
mod golden;
mod shadow;

use serde_json::Value;
use support::{Outcome, Project, fixture};

/// A `.npy` file with this header, which need not be true.
fn npy(descr: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': ({shape}), }}\n");
    let length = (header.len() as u16).to_le_bytes();
    [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), data].concat()
}

fn floats(shape: &[usize], values: &[f64]) -> Vec<u8> {
    let shape: String = shape.iter().map(|axis| format!("{axis}, ")).collect();
    let data: Vec<u8> = values.iter().flat_map(|x| x.to_le_bytes()).collect();
    npy("'<f8'", &shape, &data)
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(fixture(&format!("outputs/{name}"))).unwrap()
}

fn sample_rows(name: &str) -> Vec<Value> {
    let text = String::from_utf8(sample(name)).unwrap();
    (text.lines().map(|line| serde_json::from_str(line).unwrap())).collect()
}

/// A suite with these extra keys. Its files have no extension: they are known by content.
fn suite(keys: &str, baseline: &[u8], current: &[u8]) -> Project {
    let config = format!("suites:\n  - {{name: outputs, results: new, baseline: old, {keys}}}\n");
    (Project::new().file("gpu-ci.config.yml", config))
        .file("old", baseline)
        .file("new", current)
}

const GATE: &str = "gate --results new --baseline old --config gpu-ci.config.yml";

fn gate(project: &Project) -> Outcome {
    project.gpu_ci(&format!("{GATE} --format json"))
}
