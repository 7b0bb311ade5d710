//! GPUs and their memory, as messages name them.

use super::Device;

pub fn gigabytes(bytes: u64) -> String {
    crate::config::Memory { bytes }.to_string()
}

pub fn uuids(gpus: &[Device]) -> Vec<String> {
    gpus.iter().map(|gpu| gpu.uuid.clone()).collect()
}

/// `Tesla T4`, or `4 × NVIDIA L4 and Tesla T4`.
pub fn describe(gpus: &[Device]) -> String {
    let mut counts = indexmap::IndexMap::<&str, usize>::new();
    for gpu in gpus {
        *counts.entry(&gpu.name).or_default() += 1;
    }
    let groups = counts.into_iter().map(|(name, count)| match count {
        1 => name.to_owned(),
        _ => format!("{count} × {name}"),
    });
    groups.collect::<Vec<_>>().join(" and ")
}

/// One GPU among several, with as much of its UUID as `nvidia-smi -L` needs to tell it apart.
pub fn label(gpu: &Device) -> String {
    format!("{} ({:.12})", gpu.name, gpu.uuid)
}
