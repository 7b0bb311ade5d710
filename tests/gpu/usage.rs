use serde_json::Value;

use crate::support::Project;
use crate::{on, run};

/// Takes 1 GiB on the stand-in's first GPU, for as many seconds as it is told.
const ALLOCATE: &str = "
import ctypes, sys, time
cuda, context, memory = ctypes.CDLL('libcuda.so.1'), ctypes.c_void_p(), ctypes.c_ulonglong()
assert cuda.cuInit(0) == 0
assert cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
assert cuda.cuCtxSetCurrent(context) == 0
assert cuda.cuMemAlloc_v2(ctypes.byref(memory), ctypes.c_size_t(1 << 30)) == 0
time.sleep(float(sys.argv[1]))
";
/// The gibibyte, and the stand-in's context.
const ALLOCATED: u64 = (1024 + 100) << 20;
const DOUBT: &str = "the eval was not seen to use the GPU";

fn host(scenario: &str) -> Project {
    crate::host(scenario).file("allocate.py", ALLOCATE)
}

#[test]
fn the_evals_own_peak_memory_is_reported_on_every_kind_of_gpu() {
    std::thread::scope(|scope| {
        for scenario in ["t4", "shared", "unified", "mig", "exclusive"] {
            scope.spawn(move || {
                let outcome = run(&host(scenario), "", "python3 allocate.py 3");
                let report = outcome.exits(0).never_says(DOUBT).report();
                let usage = &report["suites"][0]["usage"];
                assert_eq!(usage["peak_memory_bytes"], ALLOCATED, "{scenario}");
                match usage["mean_utilisation"].as_f64() {
                    Some(mean) => assert!(mean > 0.0 && mean < 0.801, "{scenario}: {mean}"),
                    None => assert_eq!(scenario, "mig"),
                }
            });
        }
    });
}

#[test]
fn a_short_eval_that_is_not_seen_on_the_gpu_is_only_a_warning() {
    run(&host("t4"), "", "sleep 1").exits(0).says(DOUBT);
}

#[test]
fn an_eval_absent_from_the_drivers_accounts_is_unfit() {
    let outcome = run(&host("accounting"), "", "true").exits(3);
    outcome.says("the eval never touched the GPU");
}

#[test]
fn with_no_gpu_required_an_untouched_one_is_no_failure() {
    run(&host("accounting"), "--no-require-gpu", "true").exits(0);
}

#[test]
fn use_too_brief_to_sample_shows_in_the_drivers_accounts() {
    run(&host("accounting"), "", "python3 allocate.py 0")
        .exits(0)
        .never_says(DOUBT);
}

#[test]
fn accounts_that_do_not_list_the_smoke_test_prove_nothing() {
    run(&on("accounting"), "", "true").exits(0).says(DOUBT);
}

#[test]
fn a_gpu_that_cannot_be_watched_gives_no_figures_and_no_warning() {
    for scenario in ["no-nvml", "old-driver"] {
        let report = run(&host(scenario), "", "true")
            .exits(0)
            .never_says(DOUBT)
            .report();
        assert_eq!(
            report["suites"][0]["usage"]["peak_memory_bytes"],
            Value::Null
        );
    }
}

#[test]
fn a_driver_that_is_slow_to_start_is_still_watched() {
    run(&host("slow-start"), "", "true").exits(0).says(DOUBT);
}
