//! Room that an eval needs besides the GPU's: shared memory and disk.

use std::env;
use std::path::PathBuf;

use super::Status;
use super::wording::gigabytes;
use crate::notice::Notice;
use crate::sys::files::{self, free_bytes};
use crate::sys::host;

/// Docker's default is 64 MiB, which a few batches from a data loader fill.
const SMALL_SHARED_MEMORY: u64 = 256 << 20;
/// Less than most checkpoints.
const NEARLY_FULL: u64 = 2_000_000_000;

pub fn shared_memory() -> Option<(Status, Notice)> {
    free_bytes(host::shared_memory()?).map(judge_shared_memory)
}

fn judge_shared_memory(free: u64) -> (Status, Notice) {
    if free >= SMALL_SHARED_MEMORY {
        return (
            Status::Ok,
            Notice::new(format!("{} free in /dev/shm", gigabytes(free))),
        );
    }
    let notice = Notice::new(format!("only {} MB is free in /dev/shm", free >> 20))
        .cause("A container gets 64 MB by default. Data loaders and NCCL die with a bus error when it fills.")
        .fix("Start the container with `--shm-size=8g` or `--ipc=host`; on Kubernetes, mount an emptyDir of medium Memory there.");
    (Status::Warning, notice)
}

/// The fullest of the disks that take results, temporary files and downloaded models.
pub fn disk() -> Option<(Status, Notice)> {
    let home = env::var_os(host::HOME).map(PathBuf::from);
    let places = [
        ("the working directory", Some(PathBuf::from("."))),
        ("the temporary folder", Some(env::temp_dir())),
        ("the home folder", home),
    ];
    let mut disks = Vec::new();
    let measured = places.into_iter().filter_map(|(place, folder)| {
        let folder = folder?;
        let disk = files::identity(&folder).ok()?.0;
        let counts = files::is_writable(&folder) && !disks.contains(&disk);
        counts.then(|| disks.push(disk))?;
        Some((free_bytes(&folder)?, place))
    });
    measured.min().map(|(free, place)| judge_disk(free, place))
}

fn judge_disk(free: u64, place: &str) -> (Status, Notice) {
    let seen = format!("{} free for {place}", gigabytes(free));
    if free >= NEARLY_FULL {
        return (Status::Ok, Notice::new(seen));
    }
    let notice = Notice::new(format!("the disk is nearly full: {seen}"))
        .cause("Model caches, images and old workspaces pile up on a runner that is kept.")
        .fix("Clear ~/.cache/huggingface and run `docker system prune`, or give the runner a larger disk.");
    (Status::Warning, notice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_containers_default_shared_memory_is_a_warning() {
        let (status, notice) = judge_shared_memory(64 << 20);
        assert_eq!(status, Status::Warning);
        assert_eq!(notice.message, "only 64 MB is free in /dev/shm");
        assert_eq!(judge_shared_memory(1 << 30).0, Status::Ok);
    }

    #[test]
    fn a_nearly_full_disk_is_a_warning() {
        assert_eq!(judge_disk(300_000_000, "here").0, Status::Warning);
        assert_eq!(judge_disk(20_000_000_000, "here").0, Status::Ok);
    }
}
