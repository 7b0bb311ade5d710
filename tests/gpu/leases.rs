use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use rustix::process::Signal;

use crate::job::{Job, eventually};
use crate::support::{BINARY, Outcome};
use crate::{assert_unfit, doctor, on, run};

const SHOW: &str = "echo $CUDA_DEVICE_ORDER/$CUDA_VISIBLE_DEVICES > gpus";

#[test]
fn jobs_get_different_gpus_and_the_next_waits_its_turn() {
    let host = on("a100x4");
    let first = Job::start(&host, "first", 2, None);
    assert_eq!(first.gpus(), "0,1");
    let second = Job::start(&host, "second", 2, None);
    assert_eq!(second.gpus(), "2,3");
    let third = Job::start(&host, "third", 1, None).waits();
    let report = second.finish().exits(0).report();
    assert_eq!(report["runner"]["gpus"].as_array().unwrap().len(), 2);
    assert_eq!(third.gpus(), "2");
    doctor(&host, "--gpu-count 4")
        .exits(0)
        .never_says("waiting");
}

#[test]
fn a_small_job_does_not_pass_a_large_one_that_waits() {
    let host = on("a100x4");
    let first = Job::start(&host, "first", 1, None);
    first.gpus();
    let large = Job::start(&host, "large", 4, None).waits();
    let small = Job::start(&host, "small", 1, None).waits();
    first.finish().exits(0);
    assert_eq!(large.gpus(), "0,1,2,3");
    assert!(!small.has_started());
    large.finish().exits(0);
    assert_eq!(small.gpus(), "0");
}

#[test]
fn a_queue_for_other_gpus_delays_nobody() {
    let host = on("a100x4");
    let first = Job::start(&host, "first", 1, Some("0"));
    first.gpus();
    let _second = Job::start(&host, "second", 1, Some("0")).waits();
    assert_eq!(Job::start(&host, "third", 1, Some("1")).gpus(), "1");
}

#[test]
fn jobs_with_crossed_masks_all_finish_and_never_share_a_gpu() {
    let host = on("a100x4");
    let eval =
        "cards=$(echo $CUDA_VISIBLE_DEVICES | tr , ' '); mkdir $cards && sleep 0.1 && rmdir $cards";
    let jobs = [
        ("0,1,2,3", "3"),
        ("3,2,1,0", "3"),
        ("1,2", "2"),
        ("2,1", "2"),
        ("3,0", "1"),
        ("0,1,2,3", "4"),
    ];
    std::thread::scope(|scope| {
        for (mask, count) in jobs {
            let out = format!("out-{mask}-{count}");
            let mut job =
                host.command(&["run", "--gpu-count", count, "--run", eval, "--out", &out]);
            job.env("CUDA_VISIBLE_DEVICES", mask);
            scope.spawn(move || Outcome::from(job.output().unwrap()).exits(0));
        }
    });
}

#[test]
fn a_killed_job_keeps_its_gpu_until_its_eval_is_dead() {
    let host = on("t4");
    let stubborn = "trap '' TERM; ls -l /proc/$$/fd/ > open; echo $$ > pid; exec sleep 600";
    let mut first = host.command(&["run", "--gpu-count", "1", "--run", stubborn]);
    let mut first = first.stderr(Stdio::null()).spawn().unwrap();
    eventually("the eval starts", || {
        host.path("pid").metadata().is_ok_and(|file| file.len() > 0)
    });
    assert!(
        !host.read("open").contains(".locks"),
        "the eval holds the lock"
    );
    first.kill().unwrap();
    first.wait().unwrap();
    run(&host, "--gpu-count 1", "test ! -e /proc/$(cat pid)").exits(0);
}

#[test]
fn a_cancel_ends_the_wait() {
    let host = on("t4");
    let first = Job::start(&host, "first", 1, None);
    first.gpus();
    let second = Job::start(&host, "second", 1, None).waits();
    let outcome = second.signal(Signal::INT).says("cancelled");
    assert_ne!(outcome.report()["verdict"], "pass");
    assert!(!host.path("second.gpus").exists());
}

#[test]
fn a_lease_stays_within_the_users_mask_and_gives_pci_indices() {
    // Fastest first, the mixed host's GPU 0 is its L40S, which is second on the bus.
    for (scenario, mask, flags, expected) in [
        ("a100x4", Some("2,3"), "", "2"),
        ("a100x4", Some("GPU-c0c1"), "", "3"),
        ("mixed", Some("0"), "", "1"),
        ("mixed", None, "--gpu L40S", "1"),
        ("mixed", None, "--gpu T4", "0"),
        ("mig", None, "", "MIG-70717273-7475-7677-7879-7a7b7c7d7e7f"),
    ] {
        let mut host = on(scenario);
        if let Some(mask) = mask {
            host = host.env("CUDA_VISIBLE_DEVICES", mask);
        }
        run(&host, &format!("--gpu-count 1 {flags}"), SHOW).exits(0);
        assert_eq!(host.read("gpus"), format!("PCI_BUS_ID/{expected}\n"));
    }
}

#[test]
fn without_a_count_nothing_is_leased() {
    let host = on("a100x4");
    run(&host, "", SHOW).exits(0);
    assert_eq!(host.read("gpus"), "/\n");
    assert!(!host.path(".locks").exists());
}

#[test]
fn only_the_leased_gpus_are_tried() {
    let host = on("one-corrupt")
        .env("STAND_IN_STATE", "state")
        .file("state/.keep", "");
    run(&host, "--gpu-count 1", "true").exits(0);
    let files = fs::read_dir(host.path("state")).unwrap().flatten();
    let mut touched: Vec<_> = files
        .map(|file| file.file_name().into_string().unwrap())
        .collect();
    touched.retain(|name| name.starts_with("gpu"));
    assert!(
        touched.len() == 1 && touched[0].starts_with("gpu0-"),
        "{touched:?}"
    );
}

#[test]
fn a_gpu_that_a_stranger_fills_is_passed_over_even_at_the_price_of_waiting() {
    let host = on("one-busy");
    let first = Job::start(&host, "first", 1, None);
    assert_eq!(first.gpus(), "1");
    let second = Job::start(&host, "second", 1, None).waits();
    first.finish().exits(0).never_says("other processes hold");
    assert_eq!(second.gpus(), "1");
}

#[test]
fn an_eval_that_runs_gpu_ci_does_not_wait_for_its_own_job() {
    let inner = format!("'{BINARY}' run --gpu-count 1 --out inner --run '{SHOW}'");
    let host = on("t4");
    run(&host, "--gpu-count 1 --timeout 2m", &inner).exits(0);
    assert_eq!(host.read("gpus"), "PCI_BUS_ID/0\n");
}

#[test]
fn locks_are_open_to_every_user_whatever_the_umask() {
    let host = on("t4");
    let line = r#"umask 077; exec "$0" run --gpu-count 1 --run true"#;
    Outcome::from(
        host.program("sh")
            .args(["-c", line, BINARY])
            .output()
            .unwrap(),
    )
    .exits(0);
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o7777;
    assert_eq!(mode(host.path(".locks")), 0o1777);
    let files = fs::read_dir(host.path(".locks")).unwrap().flatten();
    assert_eq!(
        files.map(|file| mode(file.path())).collect::<Vec<_>>(),
        [0o666; 2]
    );
}

#[test]
fn a_lock_folder_that_cannot_be_used_is_unfit() {
    let host = on("t4").file(".locks", "a file");
    assert_unfit(
        run(&host, "--gpu-count 1", "true"),
        "lease",
        &[".locks", "GPU_CI_LOCK_DIR"],
    );
}
