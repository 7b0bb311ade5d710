//! What an eval prints: pairs and tables, or whatever the config's `patterns` match.

mod label;
mod lines;
mod mentions;
mod names;
mod pairs;
mod patterns;
mod prefix;
mod read;
mod recognise;
mod repeats;
mod several;
mod step;
mod sweep;
mod table;
mod unmarked;
mod value;

pub use self::read::{Output, read_file};
pub use self::recognise::is_printed;
pub use self::value::number;
