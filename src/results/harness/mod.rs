//! What eval harnesses and test runners write, recognised by content.

use anyhow::Result;

use super::{Located, Results};
use crate::config::Reading;

/// Reads the run that `part` holds, or `None` when none of its files is a harness's.
pub fn read(_part: &Located, _reading: &Reading) -> Result<Option<Results>> {
    Ok(None)
}
