//! GitHub Enterprise Server, proxies and private certificate authorities.

use serde_json::json;

use crate::job::{FAIL, Job, PASS};
use crate::stand_in::GitHub;
use crate::support::Project;

/// A stand-in that speaks HTTPS, and a folder with its `certificate.pem`.
fn private_server() -> (GitHub, Project) {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let (certificate, key) = (made.cert.pem(), made.signing_key.serialize_pem());
    let files = Project::new()
        .file("server.pem", key + &certificate)
        .file("certificate.pem", certificate);
    (GitHub::start_with(Some(&files.path("server.pem"))), files)
}

fn trusting(job: Job, variable: &'static str, files: &Project) -> Job {
    job.env(variable, files.path("certificate.pem").to_str().unwrap())
}

#[test]
fn an_enterprise_server_is_asked_below_its_own_path() {
    let github = GitHub::start();
    let job = Job::new(&github).env("GITHUB_API_URL", &format!("{}/api/v3/", github.url));
    let job = job.env("GITHUB_TOKEN", "app-token").scores(FAIL);
    job.comment("");
    job.scores(PASS).comment("");
    github.shows(&[PASS.1]);
    assert_eq!(github.count("POST /api/graphql"), 1);
    assert_eq!(github.count("GET /repos"), 0);
}

#[test]
fn a_private_authority_is_trusted_only_once_the_machine_trusts_it() {
    let (github, files) = private_server();
    let stranger = Job::new(&github).scores(PASS).comment("");
    stranger
        .says("::warning")
        .says("SSL_CERT_FILE")
        .never_says("trying again");
    let job = |variable| trusting(Job::new(&github), variable, &files).scores(PASS);
    job("SSL_CERT_FILE").comment("").says("commented");
    job("NODE_EXTRA_CA_CERTS").comment("").says("updated");
}

#[test]
fn https_goes_through_the_proxy_which_never_sees_the_token() {
    let ((github, files), proxy) = (private_server(), GitHub::start());
    let job = trusting(Job::new(&github), "SSL_CERT_FILE", &files);
    let job = job
        .env("https_proxy", &proxy.url.replace("://", "://user:secret@"))
        .scores(PASS);
    job.comment("").says("commented");
    let seen = proxy.list("requests");
    assert_eq!(seen[0]["line"], github.url.replace("https://", "CONNECT "));
    assert_eq!(
        seen[0]["headers"]["proxy-authorization"],
        "Basic dXNlcjpzZWNyZXQ="
    );
    assert!(!json!(seen).to_string().contains("job-token"));

    job.env("no_proxy", "127.0.0.1").comment("").says("updated");
    assert_eq!(proxy.count(""), seen.len());
}

#[test]
fn plain_http_is_handed_to_the_proxy_whole() {
    let (github, proxy) = (GitHub::start(), GitHub::start());
    Job::new(&github)
        .env("http_proxy", &proxy.url)
        .scores(PASS)
        .comment("");
    assert_eq!(proxy.count(&format!("POST {}/repos/", github.url)), 1);
    assert_eq!(github.count(""), 0);
}
