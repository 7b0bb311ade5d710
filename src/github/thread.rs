//! Keeping one comment for each key on a pull request.

use std::cell::OnceCell;

use http::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{Answer, Client};
use super::marker::Marker;
use super::pull::Pull;

/// The author of whatever a job's own token writes.
const ACTIONS: &str = "github-actions[bot]";

#[derive(Deserialize)]
struct Comment {
    id: u64,
    body: Option<String>,
    /// Null for a deleted account.
    #[serde(default)]
    user: Value,
}

pub enum CommentOutcome {
    Created,
    Updated,
    /// The comment holds a newer run's report.
    Superseded,
    NotNeeded,
}

pub struct Thread<'a> {
    client: &'a Client,
    pull: &'a Pull,
    own_login: OnceCell<Option<String>>,
}

impl<'a> Thread<'a> {
    pub fn new(client: &'a Client, pull: &'a Pull) -> Self {
        Self {
            client,
            pull,
            own_login: OnceCell::new(),
        }
    }

    /// Updates the marker's comment, or creates it where `may_create`.
    pub fn put(&self, marker: &Marker, body: &str, may_create: bool) -> Answer<CommentOutcome> {
        let body = json!({"body": body});
        let mut creations = 0;
        // A create whose reply was lost may have worked, so each try starts by looking.
        let (outcome, mut ours) = self.client.retrying(|| {
            let mut ours = self.own_comments(marker)?;
            while let Some((id, theirs)) = ours.first() {
                if marker.yields_to(theirs, self.pull.head.sha.as_deref()) {
                    return Ok((CommentOutcome::Superseded, Vec::new()));
                }
                match self.change(Method::PATCH, *id, Some(&body)) {
                    Err(deleted) if deleted.is(StatusCode::NOT_FOUND) => drop(ours.remove(0)),
                    result => return result.map(|()| (CommentOutcome::Updated, ours)),
                }
            }
            if !may_create {
                return Ok((CommentOutcome::NotNeeded, ours));
            }
            creations += 1;
            self.client
                .change(Method::POST, &self.path(), Some(&body))?;
            Ok((CommentOutcome::Created, ours))
        })?;
        // Twins come from a create that GitHub was slow to list, or from two runs at once. The
        // comment stands either way, and the next run tries again.
        if creations > 1 {
            ours = self.own_comments(marker).unwrap_or_default();
        }
        for (twin, _) in ours.iter().skip(1) {
            let _ = self.change(Method::DELETE, *twin, None);
        }
        Ok(outcome)
    }

    fn path(&self) -> String {
        format!("issues/{}/comments", self.pull.number)
    }

    fn change(&self, method: Method, id: u64, body: Option<&Value>) -> Answer<()> {
        self.client
            .change(method, &format!("issues/comments/{id}"), body)
    }

    /// Oldest first.
    fn own_comments(&self, marker: &Marker) -> Answer<Vec<(u64, Marker)>> {
        let mut ours = Vec::new();
        for comment in self.client.list::<Comment>(&self.path())? {
            let found = comment.body.as_deref().and_then(Marker::read);
            if let Some(found) = found.filter(|found| found.has_key_of(marker))
                && self.is_us(&comment.user)?
            {
                ours.push((comment.id, found));
            }
        }
        Ok(ours)
    }

    /// The token could edit anyone's comment, so the marker alone proves nothing.
    fn is_us(&self, author: &Value) -> Answer<bool> {
        let Some(login) = author["login"].as_str() else {
            return Ok(false);
        };
        if login == ACTIONS {
            return Ok(true);
        }
        let own = match self.own_login.get() {
            Some(own) => own,
            None => {
                let own = self.client.own_login()?;
                self.own_login.get_or_init(|| own)
            }
        };
        Ok(own.as_deref() == Some(login))
    }
}
