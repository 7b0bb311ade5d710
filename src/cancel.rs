//! Notices a cancelled job (a signal, or Ctrl-C), so that `run` can stop its children and
//! still write its report.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};

use crate::sys::process;

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From here on a signal no longer ends the process: every wait must poll [`requested`].
pub fn watch() -> Result<()> {
    process::on_cancel(&REQUESTED).context("cannot watch for a cancelled job")
}

pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
