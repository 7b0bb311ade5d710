use std::net::TcpListener;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{Outcome, Project};
use crate::{attempts, run_suite, signal, start, suite, survivors};

/// Answers 503 twice, then 200 at /health.
const SERVER: &str = "
import http.server, os, socketserver
class Handler(http.server.BaseHTTPRequestHandler):
    asked = 0
    def do_GET(self):
        Handler.asked += 1
        code = 404 if self.path != '/health' else 503 if Handler.asked < 3 else 200
        if os.path.exists('sick'):
            print('RuntimeError: CUDA out of memory', flush=True)
            code = 500
        if code == 200:
            open('ready', 'w').close()
        self.send_response(code)
        self.end_headers()
print(os.getpid(), file=open('pids', 'a'), flush=True)
socketserver.TCPServer.allow_reuse_address = True
socketserver.TCPServer((os.environ['HOST'], int(os.environ['PORT'])), Handler).serve_forever()
";
const SERVE: &str = "python3 server.py";

struct Served {
    project: Project,
    address: String,
    /// Holds the port on 127.0.0.1, so that no other test is given it.
    _reserved: TcpListener,
}

impl Served {
    fn new() -> Self {
        let reserved = TcpListener::bind("127.0.0.1:0").unwrap();
        let (host, port) = ("127.0.0.2", reserved.local_addr().unwrap().port());
        let project = Project::new().file("server.py", SERVER);
        Self {
            project: project.env("HOST", host).env("PORT", port.to_string()),
            address: format!("{host}:{port}"),
            _reserved: reserved,
        }
    }

    fn env(mut self, name: &str, value: &str) -> Self {
        self.project = self.project.env(name, value);
        self
    }

    fn suite(&self, service: &str, eval: &str) -> Value {
        let ready = format!("http://{}/health", self.address);
        json!({"run": eval, "timeout": "2m", "service": {"run": service, "ready": ready, "timeout": "2m"}})
    }

    fn run(&self, service: &str, eval: &str) -> Outcome {
        run_suite(&self.project, self.suite(service, eval))
    }
}

#[test]
fn the_eval_waits_for_ready_and_the_service_is_stopped_however_it_ends() {
    for (eval, exit) in [("test -e ready", 0), ("exit 1", 1), ("kill -KILL $$", 4)] {
        let served = Served::new();
        served
            .run(SERVE, eval)
            .exits(exit)
            .never_says("GET /health");
        assert!(
            served
                .project
                .read("gpu-ci-out/job.service.log")
                .contains("GET /health")
        );
        assert_eq!(survivors(&served.project), [""; 0]);
    }
}

#[test]
fn a_service_in_the_background_is_kept_and_then_stopped() {
    let served = Served::new();
    served
        .run(&format!("setsid {SERVE} &"), "test -e ready")
        .exits(0);
    assert_eq!(survivors(&served.project), [""; 0]);
}

#[test]
fn the_service_gets_the_pins_and_no_token() {
    let served = Served::new().env("GH_TOKEN", "a-token-made-for-this-test");
    served
        .run(
            &format!("echo $PYTHONHASHSEED${{GH_TOKEN:-}} >seen; {SERVE}"),
            "true",
        )
        .exits(0);
    assert_eq!(served.project.read("seen"), "0\n");
}

#[test]
fn the_ready_request_bypasses_proxies() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", proxy.local_addr().unwrap());
    let served = Served::new().env("http_proxy", &url).env("ALL_PROXY", &url);
    served.run(SERVE, "true").exits(0);
    proxy.set_nonblocking(true).unwrap();
    assert!(proxy.accept().is_err());
}

#[test]
fn a_service_that_dies_while_starting_fails_with_its_log() {
    let served = Served::new();
    served.project.write("last-words", "::error::bad weights\n");
    let outcome = (served.run("cat last-words; exit 7", "touch ran").exits(4))
        .says("the service exited with code 7")
        .says("\\::error::bad weights");
    assert!(
        suite(&outcome)["problem"]
            .to_string()
            .contains("gpu-ci-out/job.service.log")
    );
    assert!(!outcome.stdout.contains("bad weights"));
    assert!(!served.project.path("ran").exists());
}

#[test]
fn a_service_that_dies_under_the_eval_is_blamed_whatever_the_eval_does_next() {
    let kill = "kill $(cat pids); while [ -e /proc/$(cat pids) ]; do sleep 0.01; done";
    for next in ["sleep 600", "exit 1", "exit 0"] {
        let outcome = Served::new()
            .run(SERVE, &format!("{kill}; {next}"))
            .exits(4);
        let problem = suite(&outcome)["problem"]["message"].to_string();
        assert!(problem.contains("the service"), "{next}: {problem}");
    }
}

#[test]
fn a_service_that_never_becomes_ready_times_out() {
    let served = Served::new();
    let mut config = served.suite("echo $$ >>pids; sleep 600", "true");
    config["service"]["timeout"] = "4s".into();
    run_suite(&served.project, config)
        .exits(4)
        .says("not ready after 4s")
        .says("Nothing listened");
    assert_eq!(survivors(&served.project), [""; 0]);
}

#[test]
fn a_server_left_by_another_job_is_never_scored() {
    let served = Served::new();
    let _stale = TcpListener::bind(&served.address).unwrap();
    served
        .run(SERVE, "touch ran")
        .exits(4)
        .says("already listens");
    assert!(!served.project.path("ran").exists());
}

#[test]
fn a_retry_restarts_a_dead_service_and_keeps_a_live_one() {
    let served = Served::new();
    let fails_once = |mark: &str| {
        format!("[ -e {mark} ] || {{ touch {mark}; echo CUDA out of memory; exit 1; }}")
    };
    let mut config = served.suite(&format!("{}; {SERVE}", fails_once("a")), &fails_once("b"));
    config["retries"] = 2.into();
    let outcome = run_suite(&served.project, config).exits(0);
    assert_eq!(attempts(&outcome).len(), 3);
    assert_eq!(served.project.read("pids").lines().count(), 1);
}

#[test]
fn a_cancel_stops_a_service_that_is_starting_or_serving() {
    let waits = "echo $$ >>pids; touch started; sleep 600";
    for (service, eval) in [(waits, "true"), (SERVE, waits)] {
        let served = Served::new();
        let child = start(&served.project, served.suite(service, eval));
        signal(child, Signal::INT).exits(4).says("cancelled");
        assert_eq!(survivors(&served.project), [""; 0]);
    }
}

#[test]
fn a_batching_server_is_reported_as_unpinned_until_its_switch_is_on() {
    let (vllm, sglang) = ("VLLM_BATCH_INVARIANT", "--enable-deterministic-inference");
    for (users, command, advice) in [
        ("0", "vllm serve", Some(vllm)),
        ("1", "vllm serve", None),
        ("0", "VLLM_BATCH_INVARIANT=1 vllm serve", None),
        ("1", "VLLM_BATCH_INVARIANT=0 vllm serve", Some(vllm)),
        ("0", "sglang serve", Some(sglang)),
        ("0", "sglang serve --enable-deterministic-inference", None),
    ] {
        let name = command.split(' ').find(|word| !word.contains('=')).unwrap();
        let stand_in = format!("{name}() {{ {SERVE}; }}; {command}");
        let outcome = Served::new()
            .env(vllm, users)
            .run(&stand_in, "true")
            .exits(0);
        let unpinned = suite(&outcome)["pins"]["unpinned"].to_string();
        assert!(
            unpinned.contains(advice.unwrap_or("[]")),
            "{command}: {unpinned}"
        );
    }
}

#[test]
fn a_service_that_stays_up_and_answers_only_errors_is_a_crash() {
    let outcome = Served::new().run(SERVE, "touch sick").exits(4);
    outcome.says("/health answers 500: CUDA ran out of memory");
}

#[test]
fn one_that_gets_over_it_is_not() {
    let recovers = format!("(until rm sick 2>/dev/null; do sleep 1; done) & {SERVE}");
    Served::new().run(&recovers, "touch sick").exits(0);
}
