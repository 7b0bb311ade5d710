//! What a metric means. No other code interprets a metric's name.

mod accepted;
mod bands;
pub mod columns;
mod configured;
mod curves;
mod kind;
mod meaning;
mod measures;
mod name;
mod printed;
pub mod printed_words;
mod questions;
mod resolve;
mod resolved;
mod restated;
mod scale;
mod sides;
pub mod sweep_words;
mod table;
mod units;
mod vocabulary;
mod wording;
mod words;

pub use accepted::accepted_limit;
pub use bands::Bands;
pub use configured::{Key, Rules, is_named_by};
pub use kind::Kind;
pub use measures::{direction_of_a_measure, is_a_numeric_error, is_memory, unit_in_name};
pub use name::{Meaning, is_a_score, of_name};
pub use printed::{PRINTED, Printed, has_a_known_word, printed, rank_name, repeat_name, shortened};
pub use questions::*;
pub use resolve::{Resolution, STATED, gpus_differ, resolve};
pub use resolved::{Exempt, Resolved, Treatment};
pub use units::in_units_of;
pub use words::scoped_name;
