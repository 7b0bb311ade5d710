//! JSON in its three layouts: a list of rows, rows one after another, or an object of scores that
//! may hold rows.

mod cuts;
mod document;
mod lists;
mod nested;
mod numbers;
mod row;
mod scanner;
mod scores;
mod streamed;
mod strings;

pub use self::document::{opens_an_object, read};
