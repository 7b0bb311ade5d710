//! A part of a report that is folded away until it is asked for.

use serde::Serialize;

use super::table::Table;
use crate::notice::Notice;

#[derive(Debug, Default, Serialize)]
pub struct Fold {
    pub summary: String,
    pub notice: Option<Notice>,
    pub items: Vec<String>,
    pub table: Option<Table>,
}
