//! Where the workflow gets the gpu-ci action.

use serde::Serialize;

use crate::pattern::pattern;

const PLACEHOLDER: &str = "OWNER/gpu-ci@v0";

#[derive(Serialize)]
pub struct Action {
    /// What follows `uses:`.
    uses: String,
    is_placeholder: bool,
    is_local: bool,
    /// Whether its ref is a tag or a branch.
    floats: bool,
}

impl Action {
    pub fn settle(given: Option<&str>) -> Self {
        let mut uses = given.map_or_else(published, str::to_owned);
        let is_placeholder = uses == PLACEHOLDER;
        let is_local = uses.starts_with("./");
        let floats = !is_local && !pattern!(r"@[0-9a-f]{40}$").is_match(&uses);
        if floats {
            uses += " # zizmor: ignore[unpinned-uses] CHOOSE: pin it to a commit";
        }
        Self {
            uses,
            is_placeholder,
            is_local,
            floats,
        }
    }
}

fn published() -> String {
    let url = env!("CARGO_PKG_REPOSITORY").trim_end_matches('/');
    let major = env!("CARGO_PKG_VERSION_MAJOR");
    match url.strip_prefix("https://github.com/") {
        Some(name) => format!("{}@v{major}", name.trim_end_matches(".git")),
        None => PLACEHOLDER.to_owned(),
    }
}
