//! A base that runs here has the head's packages, weights and variables. So it is believed only if
//! each changed file is accounted for.

mod accounts;
mod installed;
mod kinds;
mod makefile;
mod reach;

pub use accounts::{Evidence, doubts};
