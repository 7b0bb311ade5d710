//! Results that an eval writes for itself: a scores object, or rows in JSON, CSV or Parquet.
//!
//! Each format cuts its file into chunks of whole rows. Threads turn chunks into small tables,
//! which hold no free text, and those are joined into the file's table.

mod cell;
mod csv;
mod field;
mod file;
mod finish;
mod json;
mod names;
mod number;
mod parquet;
mod read;
mod table;
mod texts;

pub use self::names::names_settings;
pub use self::read::{is_evident, read};
