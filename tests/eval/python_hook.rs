//! The start-up hook under a plain Python. `.ci/checks/determinism.sh` runs it with real torch.

use std::collections::HashSet;

use crate::support::Project;
use crate::{run, run_under, suite};

/// What a program prints under a mode.
fn printed(project: &Project, mode: &str, program: &str) -> String {
    project.write("program.py", program);
    run_under(project, mode, "python3 program.py >printed").exits(0);
    project.read("printed")
}

/// The program prints `count` different lines, and the same ones when it runs again.
#[track_caller]
fn assert_distinct_and_repeatable(program: &str, count: usize) {
    let project = Project::new();
    let first = printed(&project, "warn", program);
    assert_eq!(
        first.lines().collect::<HashSet<_>>().len(),
        count,
        "{first}"
    );
    assert_eq!(printed(&project, "warn", program), first);
}

#[test]
fn an_unseeded_program_repeats_only_with_the_pins() {
    let (project, program) = (Project::new(), "import random; print(random.random())");
    assert_ne!(
        printed(&project, "off", program),
        printed(&project, "off", program)
    );
    assert_distinct_and_repeatable(program, 1);
    let outcome = run(&project, "python3 -c 'import random'");
    assert_eq!(suite(&outcome)["pins"]["python"][0], "random seeded");
}

/// The hook must be invisible to each of these programs.
#[test]
fn seeds_modules_paths_and_loaders_are_as_they_are_without_the_hook() {
    let project = Project::new().env("PYTHONPATH", "a:b");
    for program in [
        "import random; random.seed(42); import tempfile; print(random.random())",
        "import sys; print(sorted(set(sys.modules) - {'sitecustomize'}))",
        "import sys; print(sys.path)",
        "import random; print(type(random.__loader__), type(random.__spec__.loader))",
        "import importlib.util as u; print(u.find_spec('torch') is None, u.find_spec('random').loader.is_package('random'))",
    ] {
        assert_eq!(
            printed(&project, "warn", program),
            printed(&project, "off", program)
        );
    }
}

#[test]
fn the_users_sitecustomize_still_runs_once_and_its_seed_wins() {
    let theirs = "import random; random.seed(5); print('theirs'); MINE = 1";
    let project = Project::new()
        .env("PYTHONPATH", "site")
        .file("site/sitecustomize.py", theirs);
    let program = "import random, sitecustomize; print(sitecustomize.MINE, random.random())";
    assert_eq!(
        printed(&project, "warn", program),
        "theirs\n1 0.6229016948897019\n"
    );
}

#[test]
fn an_error_in_the_users_sitecustomize_is_still_shown() {
    let project = Project::new()
        .env("PYTHONPATH", "site")
        .file("site/sitecustomize.py", "import absent_module");
    run(&project, "python3 -c pass")
        .exits(0)
        .says("No module named 'absent_module'");
}

#[test]
fn the_hook_reaches_a_virtual_environment_whose_pth_file_imports_first() {
    let project = Project::new();
    let command = r#"
        python3 -m venv --without-pip venv
        for packages in venv/lib/*/site-packages; do echo 'import random' >"$packages/early.pth"; done
        venv/bin/python -c 'import random; print(random.random())' >printed
    "#;
    run(&project, command).exits(0);
    assert_eq!(project.read("printed"), "0.8444218515250481\n");
}

#[test]
fn workers_draw_different_numbers_however_they_are_started() {
    for method in ["fork", "spawn", "forkserver"] {
        let program = format!(
            "import multiprocessing, random
def draw(): print(random.random())
if __name__ == '__main__':
    draw()
    for _ in range(3):
        worker = multiprocessing.get_context('{method}').Process(target=draw)
        worker.start()
        worker.join()"
        );
        assert_distinct_and_repeatable(&program, 4);
    }
}

#[test]
fn ranks_draw_different_numbers() {
    let program = "import os, subprocess, sys
for rank in '012':
    draw = 'import random; print(random.random())'
    subprocess.run([sys.executable, '-c', draw], env=dict(os.environ, RANK=rank))";
    assert_distinct_and_repeatable(program, 3);
}

#[test]
fn temporary_names_and_keys_stay_unpredictable() {
    let project = Project::new();
    let program = "import secrets, tempfile, uuid
print(tempfile.mktemp(), uuid.uuid4(), secrets.token_hex(), sep='\\n')";
    let (first, second) = (
        printed(&project, "warn", program),
        printed(&project, "warn", program),
    );
    assert_eq!(
        first
            .lines()
            .zip(second.lines())
            .filter(|(a, b)| a != b)
            .count(),
        3
    );
}

#[test]
fn workers_that_share_a_name_draw_different_numbers() {
    let program = "import multiprocessing, random
def draw(): print(random.random())
if __name__ == '__main__':
    for name in ['worker', 'Dask Worker process (from Nanny)'] * 2:
        worker = multiprocessing.get_context('spawn').Process(target=draw, name=name)
        worker.start()
        worker.join()";
    assert_distinct_and_repeatable(program, 4);
}

#[test]
fn a_plain_child_python_has_its_parents_seed() {
    let program = "import subprocess, sys
for _ in range(2): subprocess.run([sys.executable, '-c', 'import random; print(random.random())'])";
    assert_eq!(
        printed(&Project::new(), "warn", program),
        "0.8444218515250481\n".repeat(2)
    );
}

/// As much of torch as the hook calls.
const STAND_IN_TORCH: &str = "from unittest.mock import MagicMock
manual_seed = backends = utils = MagicMock()
def set_deterministic_debug_mode(mode): pass
def use_deterministic_algorithms(mode): pass
def are_deterministic_algorithms_enabled(): return False";

#[test]
fn torchs_warnings_fail_nothing_and_are_listed_in_the_report() {
    let program = "import pickle, warnings, torch
with warnings.catch_warnings():
    warnings.simplefilter('error')
    pickle.dumps(warnings.filters)
    warnings.warn('put_ does not have a deterministic implementation, but you set it')
    warnings.warn('Flash Attention defaults to a non-deterministic algorithm. To enable it')
    try: warnings.warn('another')
    except UserWarning: print('still an error')";
    let project = Project::new()
        .file("torch.py", STAND_IN_TORCH)
        .file("program.py", program);
    (run(&project, "python3 program.py")
        .exits(0)
        .says("still an error"))
    .says("ran put_, a torch operation that has no deterministic form")
    .says("the backward pass of Flash Attention is not deterministic");
}

#[test]
fn a_program_that_sets_torchs_switch_gets_its_warnings() {
    let program = "import warnings, torch
torch.use_deterministic_algorithms(False)
warnings.warn('put_ does not have a deterministic implementation')";
    let project = Project::new()
        .file("torch.py", STAND_IN_TORCH)
        .file("program.py", program);
    (run(&project, "python3 program.py")
        .exits(0)
        .says("UserWarning: put_"))
    .says("turned torch's deterministic algorithms off");
}

#[test]
fn warn_moves_vllms_engine_only_in_versions_that_then_free_its_memory() {
    let program = "import os, vllm; print(os.environ.get('VLLM_ENABLE_V1_MULTIPROCESSING'))";
    for (version, mode, value) in [
        ("0.35.0", "warn", "0\n"),
        ("0.9.2", "warn", "None\n"),
        ("0.9.2", "strict", "0\n"),
    ] {
        let project = Project::new().file("vllm.py", format!("__version__ = '{version}'"));
        assert_eq!(printed(&project, mode, program), value);
        let listed = project
            .read("gpu-ci-out/report.json")
            .contains("batches vary");
        assert_eq!(listed, value == "None\n");
    }
}
