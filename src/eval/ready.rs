//! Asks a service whether it is ready. The request goes straight to it, never through a proxy.

use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fmt, thread};

use anyhow::{Result, bail};

use crate::notice::Notice;
use crate::sys::host::CONNECT_WITHIN;

/// Some health checks generate a token before they answer.
const ANSWER_WITHIN: Duration = Duration::from_secs(10);
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Endpoint {
    /// `host:port`.
    address: String,
    path: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    NoListener,
    /// Something accepted the connection, and did not answer in HTTP.
    Silence,
    Status(u16),
}

impl Answer {
    pub fn is_ready(self) -> bool {
        matches!(self, Self::Status(200..300))
    }
}

impl Endpoint {
    pub fn parse(url: &str) -> Result<Self> {
        let uri = url.parse::<http::Uri>().unwrap_or_default();
        let (Some("http"), Some(host)) = (uri.scheme_str(), uri.host()) else {
            bail!(
                Notice::new("the service's `ready` is not an http:// URL")
                    .fix("Write one like http://127.0.0.1:8000/health.")
            );
        };
        let names_port = uri
            .authority()
            .is_some_and(|all| !all.as_str().ends_with(host));
        let Some(port) = uri.port_u16().or((!names_port).then_some(80)) else {
            bail!(
                Notice::new("the port in the service's `ready` is not a number up to 65535")
                    .fix("Write the number itself: `ready` does not expand variables.")
            );
        };
        let query = uri.query().map(|query| format!("?{query}"));
        Ok(Self {
            address: format!("{host}:{port}"),
            path: format!("{}{}", uri.path(), query.unwrap_or_default()),
        })
    }

    pub fn listens(&self) -> bool {
        self.connect().is_ok()
    }

    /// Not the opposite of listening: a busy server may be slow to accept.
    pub fn refuses(&self) -> bool {
        (self.connect()).is_err_and(|error| error.kind() == io::ErrorKind::ConnectionRefused)
    }

    /// Asks again and again until the receiver is dropped. A slow answer holds up no cancel.
    pub fn poll(&self) -> Receiver<Answer> {
        let (sender, answers) = mpsc::channel();
        let endpoint = self.clone();
        thread::spawn(move || {
            let mut pause = FIRST_PAUSE;
            loop {
                let answer = endpoint.ask();
                if sender.send(answer).is_err() || answer.is_ready() {
                    break;
                }
                thread::sleep(pause);
                pause = LONGEST_PAUSE.min(pause * 3 / 2);
            }
        });
        answers
    }

    fn connect(&self) -> io::Result<TcpStream> {
        let mut failure = io::ErrorKind::ConnectionRefused.into();
        for address in self.address.to_socket_addrs()? {
            match TcpStream::connect_timeout(&address, CONNECT_WITHIN) {
                Ok(stream) => return Ok(stream),
                Err(error) if error.kind() == io::ErrorKind::TimedOut => failure = error,
                Err(_) => {}
            }
        }
        Err(failure)
    }

    fn ask(&self) -> Answer {
        match self.connect().map(|stream| self.status(stream)) {
            Err(_) => Answer::NoListener,
            Ok(Ok(Some(code))) => Answer::Status(code),
            Ok(_) => Answer::Silence,
        }
    }

    fn status(&self, mut stream: TcpStream) -> io::Result<Option<u16>> {
        let Self { address, path } = self;
        let request =
            format!("GET {path} HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n");
        stream.set_read_timeout(Some(ANSWER_WITHIN))?;
        stream.write_all(request.as_bytes())?;
        let mut start = [0; "HTTP/1.1 200".len()];
        stream.read_exact(&mut start)?;
        // Hanging up on an unread reply would put a broken-pipe trace in the server's log.
        stream.set_read_timeout(Some(LONGEST_PAUSE))?;
        let _ = io::copy(&mut stream.take(64 << 10), &mut io::sink());
        let start = String::from_utf8_lossy(&start);
        let code = start
            .strip_prefix("HTTP/")
            .and_then(|rest| rest.split_once(' '));
        Ok(code.and_then(|(_, digits)| digits.parse().ok()))
    }
}

impl fmt::Display for Endpoint {
    /// Without the query, which may hold a key.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.split('?').next().unwrap_or_default();
        write!(out, "http://{}{path}", self.address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_absent_port_means_80() {
        let address = |url| Endpoint::parse(url).ok().map(|endpoint| endpoint.address);
        assert_eq!(address("http://localhost/health").unwrap(), "localhost:80");
        assert_eq!(address("http://[::1]:8000").unwrap(), "[::1]:8000");
        assert_eq!(address("http://localhost:$PORT/health"), None);
        assert_eq!(address("http://localhost:80000/health"), None);
    }
}
