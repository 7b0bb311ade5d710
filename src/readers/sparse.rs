//! Refusing a table that is nearly all gaps.

use crate::io::limits::{CELLS_A_VALUE, SPARSE_CELLS};
use crate::notice::{Notice, counted};

pub fn too_sparse(origin: &str) -> Notice {
    let cells = counted(SPARSE_CELLS, "cell");
    Notice::new(format!(
        "{origin}: past the limit of {cells}, fewer than 1 in {CELLS_A_VALUE} has a value"
    ))
    .cause("Every key is a column, and takes memory for every case.")
    .fix("Give all rows the same keys, and write what differs as a value, such as a `category`.")
}
