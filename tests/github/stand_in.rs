//! The stand-in for GitHub of `fixtures/github`, whose README describes its state.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::fixture;

pub struct GitHub {
    pub url: String,
    server: Child,
}

impl GitHub {
    pub fn start() -> Self {
        Self::start_with(None)
    }

    /// With a key and certificate it speaks HTTPS, and its state is out of the test's reach.
    pub fn start_with(pem: Option<&Path>) -> Self {
        let mut command = Command::new("python3");
        command.args(["-B", &fixture("github/stand_in_github.py")]);
        if let Some(pem) = pem {
            command.arg("--tls").arg(pem);
        }
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut url = String::new();
        BufReader::new(server.stdout.take().unwrap())
            .read_line(&mut url)
            .unwrap();
        assert!(url.contains("://127.0.0.1:"), "the stand-in did not start");
        Self {
            url: url.trim().to_owned(),
            server,
        }
    }

    /// Replaces these keys of the state, and returns all of it.
    pub fn set(&self, keys: Value) -> Value {
        let mut socket = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        let (keys, mut reply) = (keys.to_string(), String::new());
        let length = keys.len();
        let request = format!("POST /_state HTTP/1.0\r\ncontent-length: {length}\r\n\r\n{keys}");
        socket.write_all(request.as_bytes()).unwrap();
        socket.read_to_string(&mut reply).unwrap();
        serde_json::from_str(reply.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    pub fn list(&self, key: &str) -> Vec<Value> {
        self.set(json!({}))[key].as_array().unwrap().clone()
    }

    /// How many requests so far had a first line that starts like this.
    pub fn count(&self, start: &str) -> usize {
        let matches = |request: &&Value| request["line"].as_str().unwrap().starts_with(start);
        self.list("requests").iter().filter(matches).count()
    }
}

impl Drop for GitHub {
    fn drop(&mut self) {
        // Waiting closes the server's standard input, which stops it.
        let _ = self.server.wait();
    }
}
