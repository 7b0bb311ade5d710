use std::thread;

use rustix::process::Signal;
use serde_json::Value;

use crate::job::{Job, eventually};
use crate::{assert_unfit, doctor, on, run};

/// One test, so that the deadlines pass side by side.
#[test]
fn a_hung_driver_is_unfit_and_a_hung_sampler_only_loses_the_usage() {
    thread::scope(|scope| {
        for (scenario, layer, call) in [
            ("hang", "kernel driver", "cuInit"),
            ("hang-nvml", "kernel driver", "nvmlInit"),
            ("hang-kernel", "smoke", "cuCtxSynchronize"),
        ] {
            let seen = format!("{call} did not return in 25 seconds");
            scope.spawn(move || assert_unfit(doctor(&on(scenario), ""), layer, &[&seen]));
        }
        let report = run(&on("hang-sampling"), "", "true").exits(0).report();
        assert_eq!(
            report["suites"][0]["usage"]["peak_memory_bytes"],
            Value::Null
        );
    });
}

fn is_running(pid: &str) -> bool {
    std::fs::read_to_string(format!("/proc/{pid}/status"))
        .is_ok_and(|status| !status.contains("State:\tZ"))
}

#[test]
fn a_hung_probe_ends_with_the_job_however_that_ends() {
    for signal in [Signal::TERM, Signal::KILL] {
        let project = on("hang");
        let job = Job::start(&project, "job", 1, None);
        let mut probes = Vec::new();
        eventually("the probe starts", || {
            probes = job.children();
            !probes.is_empty()
        });
        let outcome = job.signal(signal);
        eventually("the probe ends", || {
            !probes.iter().any(|pid| is_running(pid))
        });
        if signal == Signal::TERM {
            assert_ne!(outcome.code, Some(0));
            outcome.says("cancelled").never_says("hung");
        }
    }
}

#[test]
fn a_hung_framework_check_ends_with_the_job_however_that_ends() {
    let torch =
        "import os, time\nprint(os.getpid(), file=open('pid', 'w'), flush=True)\ntime.sleep(300)";
    for signal in [Signal::TERM, Signal::KILL] {
        let project = (on("t4").env("PYTHONPATH", "site"))
            .file("gpu-ci.config.yml", "gpu:\n  frameworks: [torch]\n")
            .file("site/torch.py", torch)
            .file("pid", "");
        let job = Job::start(&project, "job", 1, None);
        eventually("the check starts", || project.read("pid").ends_with('\n'));
        job.signal(signal);
        eventually("the check ends", || !is_running(project.read("pid").trim()));
    }
}

#[test]
fn gpu_ci_itself_never_loads_the_driver() {
    let project = on("t4");
    let job = Job::start(&project, "job", 1, None);
    job.gpus();
    let libraries = job.libraries();
    assert!(!libraries.contains("libcuda") && !libraries.contains("libnvidia"));
    job.finish().exits(0);
}
