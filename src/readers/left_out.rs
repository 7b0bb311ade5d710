//! Collecting the numbers of a file that are not read as metrics.

use indexmap::{IndexMap, IndexSet};

use crate::model::LeftOut;

/// More names than this with one reason are counted, and not listed.
const LISTED: usize = 8;

pub const SETTINGS: &str = "settings of the run";
pub const BOOKKEEPING: &str = "it identifies or dates, and measures nothing";
pub const FREE_TEXT: &str = "named like an input or an answer";
pub const LIST: &str = "a list, and not one number";
pub const MIXED: &str = "it holds text as well as numbers";
pub const SPREAD: &str = "a spread or a count";
pub const NO_NUMBER: &str = "is left out, as it holds text or a list and not a number";
pub const NO_NUMBER_FIX: &str = "Write one number, true or false.";

/// Names by their reason.
#[derive(Default)]
pub struct Omissions(IndexMap<String, IndexSet<String>>);

impl Omissions {
    pub fn add(&mut self, name: &str, reason: &str) {
        let names = self.0.entry(reason.to_owned()).or_default();
        names.insert(name.to_owned());
    }

    pub fn extend(&mut self, more: Vec<LeftOut>) {
        more.iter().for_each(|it| self.add(&it.name, &it.reason));
    }

    pub fn finish(self) -> Vec<LeftOut> {
        let mut all = Vec::new();
        for (reason, names) in self.0 {
            let mut names = Vec::from_iter(names);
            if names.len() > LISTED {
                let more = names.drain(LISTED..).count();
                names[LISTED - 1] += &format!(" and {more} more");
            }
            all.extend(names.into_iter().map(|name| LeftOut {
                name,
                reason: reason.clone(),
            }));
        }
        all
    }
}
