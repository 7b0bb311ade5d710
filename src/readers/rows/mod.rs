//! Results that an eval writes for itself: a scores object, or rows in JSON, CSV or Parquet.
//!
//! Each format cuts its file into chunks of whole rows. Threads turn chunks into small tables,
//! which hold no free text, and those are joined into the file's table.

mod by_metric;
mod cell;
mod classes;
mod columns;
mod csv;
mod curve;
mod curve_names;
mod field;
mod file;
mod finish;
mod json;
mod long;
mod metric_labels;
mod naming;
mod number;
mod parquet;
mod read;
mod references;
mod role;
mod shape;
mod sweep;
mod sweep_columns;
mod table;
mod texts;
mod tokens;
mod units;
mod wording;

pub use self::csv::{header, records};
pub use self::file::Syntax;
pub use self::number::{Mark, Spelt, number_in, spelt};
pub use self::read::{is_evident, read};
pub use self::tokens::UNGATED as UNGATED_LOGPROBS;
pub use crate::metric::is_a_score_among_settings;
