//! Why a request failed, whether it is worth repeating, and what the user can do.

use std::fmt;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use http::{HeaderMap, StatusCode};
use serde_json::Value;

use crate::notice::Notice;

/// What GitHub asks for after a rate limit that names no time.
const DEFAULT_RATE_LIMIT_WAIT: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub enum Failure {
    Silent,
    Unreachable(String),
    RateLimited(Duration),
    Refused {
        status: StatusCode,
        message: String,
        retry_after: Option<Duration>,
    },
    /// The reply is not one that GitHub would give.
    Unreadable(String),
}

impl Failure {
    pub fn of_reply(status: StatusCode, headers: &HeaderMap, body: &str) -> Self {
        let header = |name| headers.get(name)?.to_str().ok();
        let date = |text| httpdate::parse_http_date(text).ok();
        let seconds = |text: &str| {
            text.parse::<u32>()
                .ok()
                .map(u64::from)
                .map(Duration::from_secs)
        };
        // The server's clock, since a runner's may be off by more than the wait.
        let now = header("date")
            .and_then(date)
            .unwrap_or_else(SystemTime::now);
        let until = |then: SystemTime| then.duration_since(now).unwrap_or_default();

        let retry_after =
            header("retry-after").and_then(|text| seconds(text).or(date(text).map(until)));
        let spent = header("x-ratelimit-remaining") == Some("0");
        let reset = header("x-ratelimit-reset")
            .filter(|_| spent)
            .and_then(seconds);
        let wait = retry_after.or(reset.map(|reset| until(UNIX_EPOCH + reset)));

        let body: Value = serde_json::from_str(body).unwrap_or_default();
        let said = [&body["message"], &body["errors"][0]["message"]];
        let said: Vec<_> = said.into_iter().filter_map(Value::as_str).collect();
        let message: String = said.join(": ").chars().take(300).collect();

        let limited = wait.is_some() || spent || message.to_lowercase().contains("rate limit");
        if status == StatusCode::TOO_MANY_REQUESTS || status == StatusCode::FORBIDDEN && limited {
            return Self::RateLimited(wait.unwrap_or(DEFAULT_RATE_LIMIT_WAIT));
        }
        Self::Refused {
            status,
            message,
            retry_after,
        }
    }

    /// The least wait before another try, or `None` when it would end the same way.
    pub fn wait(&self) -> Option<Duration> {
        match self {
            Self::RateLimited(wait) => Some(*wait),
            Self::Refused {
                status,
                retry_after,
                ..
            } if status.is_server_error() => Some(retry_after.unwrap_or_default()),
            Self::Silent | Self::Unreachable(_) if !self.is_about_trust() => Some(Duration::ZERO),
            _ => None,
        }
    }

    pub fn is(&self, expected: StatusCode) -> bool {
        matches!(self, Self::Refused { status, .. } if *status == expected)
    }

    /// The token may not see or do this. GitHub hides private things behind 404.
    pub fn is_denial(&self) -> bool {
        self.is(StatusCode::FORBIDDEN) || self.is(StatusCode::NOT_FOUND)
    }

    fn is_about_trust(&self) -> bool {
        matches!(self, Self::Unreachable(why) if why.contains("certificate"))
    }

    /// `if_denied` is the fix for a token that may not do this, which depends on the event.
    pub fn notice(&self, if_denied: &str) -> Notice {
        Notice::new(self.to_string()).fix(match self {
            Self::Refused { message, .. } if message.contains("locked") => {
                "Unlock the pull request's conversation."
            }
            _ if self.is_denial() => if_denied,
            _ if self.is(StatusCode::UNAUTHORIZED) => {
                "The token is wrong or has expired. Check the `token` input, or GITHUB_TOKEN."
            }
            _ if self.is_about_trust() => {
                "Add the server's certificate authority to the system's store, or point SSL_CERT_FILE at it."
            }
            Self::RateLimited(_) => {
                "Run the job again later, or set the `token` input to a token with its own limit."
            }
            Self::Refused { status, .. } if status.is_server_error() => {
                "Run the job again once GitHub has recovered."
            }
            _ => "Check that the runner can reach GITHUB_API_URL, and its https_proxy and no_proxy.",
        })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Silent => write!(out, "the request to GitHub timed out"),
            Self::Unreachable(why) => write!(out, "cannot reach GitHub: {why}"),
            Self::RateLimited(wait) => {
                write!(
                    out,
                    "GitHub's rate limit asks for a wait of {} s",
                    wait.as_secs()
                )
            }
            Self::Refused {
                status, message, ..
            } if message.is_empty() => {
                write!(out, "GitHub answered {status}")
            }
            Self::Refused {
                status, message, ..
            } => {
                write!(out, "GitHub answered {status}: {message}")
            }
            Self::Unreadable(why) => write!(out, "cannot read GitHub's reply: {why}"),
        }
    }
}

impl std::error::Error for Failure {}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(status: u16, headers: &[(&'static str, &str)], body: &str) -> Option<u64> {
        let now = [("date", "Thu, 01 Jan 1970 00:16:40 GMT")];
        let pair =
            |(name, value): &(&'static str, &str)| (name.parse().unwrap(), value.parse().unwrap());
        let headers = now.iter().chain(headers).map(pair).collect();
        let failure = Failure::of_reply(StatusCode::from_u16(status).unwrap(), &headers, body);
        failure.wait().map(|wait| wait.as_secs())
    }

    #[test]
    fn the_wait_is_the_one_that_github_asks_for() {
        let (spent, reset) = (
            ("x-ratelimit-remaining", "0"),
            ("x-ratelimit-reset", "1030"),
        );
        assert_eq!(
            wait(403, &[("retry-after", "7"), spent, reset], ""),
            Some(7)
        );
        assert_eq!(wait(403, &[spent, reset], ""), Some(30));
        assert_eq!(
            wait(503, &[("retry-after", "Thu, 01 Jan 1970 00:16:45 GMT")], ""),
            Some(5)
        );
        assert_eq!(
            wait(403, &[], r#"{"message": "a secondary rate limit"}"#),
            Some(60)
        );
        assert_eq!(
            wait(429, &[("retry-after", "99999999999999999999")], ""),
            Some(60)
        );
        assert_eq!(
            wait(403, &[("x-ratelimit-remaining", "9"), reset], ""),
            None
        );
        assert_eq!(wait(422, &[], ""), None);
    }
}
