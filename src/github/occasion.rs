//! What the event says of the commit to compare with.

use super::event::Event;
use crate::git::Occasion;

pub fn occasion() -> Occasion {
    let event = Event::current();
    let text = |pointer| event.text(pointer).map(str::to_owned);
    let default_branch = text("/repository/default_branch");
    let pull_request = text("/pull_request/base/sha").zip(text("/pull_request/head/sha"));
    match (pull_request, text("/merge_group/base_sha"), text("/before")) {
        (Some((base, head)), ..) => Occasion::PullRequest { base, head },
        (_, Some(base), _) => Occasion::MergeQueue { base },
        (.., Some(before)) => Occasion::Push {
            before,
            forced: event.is_true("/forced"),
            default_branch,
        },
        _ => Occasion::Other { default_branch },
    }
}
