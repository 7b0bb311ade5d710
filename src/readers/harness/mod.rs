//! What eval harnesses and test runners write, recognised by content.

mod garak;
mod helm;
mod inspect;
mod junit;
mod lm_eval;
mod metadata;
mod promptfoo;
mod pytest_benchmark;
mod quoting;
mod read;
mod reader;
mod runs;
mod slicing;
mod sniff;
mod task;
mod tasks;
mod value;

pub use self::read::{quotes_unasked, read};
use self::reader::{Harness, Input, Role};
pub use self::sniff::{Opening, plain_name as file_name};
