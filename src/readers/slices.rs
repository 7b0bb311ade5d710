//! Slices that are probably meant as one.

use foldhash::HashMap;

use crate::model::{Labels, Results};
use crate::notice::Notice;

/// A warning for each slice column with two names that differ only in case or outer spaces.
pub fn spelt_alike(results: &Results) -> Vec<Notice> {
    let columns = results.cases.iter().flat_map(|cases| &cases.slices);
    let warning = |(column, labels): (&String, &Labels)| {
        let mut seen = HashMap::default();
        let (first, second) = (labels.names.iter())
            .find_map(|name| Some((seen.insert(name.trim().to_lowercase(), name)?, name)))?;
        let origin = &results.origin;
        let what = format!(
            "{origin}: `{column}` has both {first:?} and {second:?}, which are judged as two slices"
        );
        Some(Notice::new(what).fix("Write each slice's name in one way."))
    };
    columns.filter_map(warning).collect()
}
