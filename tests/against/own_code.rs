//! The base runs its own code, or the run is refused. `.ci/checks/against.sh` does this with real
//! installers.

use crate::repository::Repository;

const EVAL: &str =
    "import json, model\njson.dump({'accuracy': model.SCORE}, open('out.json', 'w'))\n";
const RUN: &str = "run --against HEAD~1 --results out.json --run";

/// A package in `src` whose score falls in the second commit.
fn package() -> Repository {
    let repository = Repository::new();
    repository.commit(&[("eval.py", EVAL), ("src/model/__init__.py", "SCORE = 0.9")]);
    repository.commit(&[("src/model/__init__.py", "SCORE = 0.5")]);
    repository
}

/// The same, with an active virtual environment in the checkout, whose packages are in `$SITE`.
fn in_an_environment(install: &str) -> Repository {
    let repository = package();
    repository.sh(&format!(
        "python3 -m venv --without-pip .venv; SITE=$(echo .venv/lib/*/site-packages)\n{install}"
    ));
    let path = format!(
        "{}:{}",
        repository.project.path("model/.venv/bin").display(),
        std::env::var("PATH").unwrap()
    );
    repository.env("PATH", path)
}

#[test]
fn a_pythonpath_that_points_at_the_checkout_is_turned_to_the_base() {
    let repository = package();
    let source = repository.project.path("model/src");
    let own = format!("{RUN} 'PYTHONPATH={} python3 eval.py'", source.display());
    repository.gpu_ci(&own).exits(1).says("fell 40.0");
    let repository = repository.env("PYTHONPATH", source);
    repository
        .gpu_ci(&format!("{RUN} 'python3 eval.py'"))
        .exits(1)
        .says("fell 40.0");
    repository.write("gpu-ci.config.yml", "determinism: off");
    repository
        .gpu_ci(&format!("{RUN} 'python3 eval.py'"))
        .exits(1)
        .says("fell 40.0");
}

#[test]
fn both_kinds_of_editable_install_are_turned_to_the_base() {
    let finder = r#"
cat > $SITE/finder.py <<END
import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "model":
            return importlib.util.spec_from_file_location(name, "$PWD/src/model/__init__.py")
sys.meta_path.append(Finder)
END
echo import finder > $SITE/model.pth"#;
    for install in ["echo $PWD/src > $SITE/model.pth", finder] {
        let repository = in_an_environment(install);
        for python in [
            "python",
            ".venv/bin/python",
            "$GPU_CI_CHECKOUT/.venv/bin/python",
        ] {
            repository
                .gpu_ci(&format!("{RUN} '{python} eval.py'"))
                .exits(1)
                .says("fell 40.0");
        }
    }
}

#[test]
fn a_copy_that_was_installed_from_the_checkout_is_an_error() {
    let repository = in_an_environment(
        r#"cp -r src/model $SITE; mkdir $SITE/model-1.dist-info; cd $SITE/model-1.dist-info
           echo 'model/__init__.py,,' > RECORD; echo "{\"url\": \"file://$OLDPWD\"}" > direct_url.json"#,
    );
    repository
        .gpu_ci(&format!("{RUN} 'python eval.py'"))
        .exits(2)
        .says("was installed from the checkout")
        .says("setup: pip install .");
}

#[test]
fn so_is_a_copy_that_was_installed_under_another_name() {
    let repository =
        in_an_environment("cp -r src/model $SITE/acme; echo 'from acme import *' > $SITE/model.py");
    repository
        .gpu_ci(&format!("{RUN} 'python eval.py'"))
        .exits(2)
        .says("acme/__init__.py, which was installed from the checkout");
}

/// Installs `src/model` as `acme` with a line added, and leaves the record of package `name`.
fn rewritten_by_its_installer(name: &str) -> Repository {
    let repository = in_an_environment(&format!(
        "cp -r src/model $SITE/acme; cd $SITE; mkdir {name}-1.0.dist-info
         echo 'from acme import *' > model.py; printf '\\nVERSION = 1' >> acme/__init__.py"
    ));
    repository.sh("echo .venv > .git/info/exclude");
    repository
}

#[test]
fn a_copy_that_its_installer_rewrote_puts_the_base_in_doubt() {
    for build in [
        ("pyproject.toml", "[project]\nname = 'Acme-Model'"),
        ("setup.py", "NAME = 'acme.model'\nsetup(name=NAME)"),
        ("setup.cfg", "[metadata]\nname = acme-model"),
    ] {
        let repository = rewritten_by_its_installer("acme_model");
        repository.commit(&[build]);
        let after = |file| {
            repository.commit(&[(file, "SCORE = 0.1")]);
            repository.gpu_ci(&format!("{RUN} 'python eval.py'"))
        };
        for file in ["src/model/__init__.py", "src/model/plugin.py"] {
            after(file)
                .says(&format!("the change to {file} (inconclusive)"))
                .says("setup: pip install .");
        }
        after("tests/__init__.py").says("(pass)");
    }
}

#[test]
fn a_dependency_or_an_editable_install_is_no_such_copy() {
    let editable =
        r#"echo '{"dir_info": {"editable": true}}' > $(echo .venv/lib/*/*/acme-*)/direct_url.json"#;
    for (name, then) in [("acme_kernels", "true"), ("acme", editable)] {
        let repository = rewritten_by_its_installer(name);
        repository.sh(then);
        repository.commit(&[("pyproject.toml", "[project]\nname = 'acme'")]);
        repository.commit(&[("scripts/plot.py", "")]);
        repository
            .gpu_ci(&format!("{RUN} 'python eval.py'"))
            .says("(pass)");
    }
}

#[test]
fn nor_is_one_that_the_base_installs_for_itself() {
    let repository = in_an_environment("echo .venv > .git/info/exclude");
    let setup = r#"S=$(python -c "import site; print(site.getsitepackages()[0])"); cp -r src/model $S; mkdir $S/acme-1.dist-info"#;
    repository.commit(&[
        ("pyproject.toml", "[project]\nname = 'acme'"),
        ("gpu-ci.config.yml", &format!("suites:\n- setup: {setup}")),
    ]);
    repository.commit(&[("scripts/plot.py", "")]);
    repository
        .gpu_ci(&format!("{RUN} 'python eval.py'"))
        .says("(pass)");
}

#[test]
fn an_installed_copy_never_passes_whatever_installed_it_and_whatever_hides_the_hook() {
    let repository = package();
    repository.sh("python3 -m venv --without-pip ../v; cp -r src/model ../v/lib/*/site-packages");
    let programs = repository.project.path("v/bin");
    let programs = programs.display();
    let repository = repository.env("PATH", format!("{programs}:/usr/bin:/bin"));
    let run = |command: &str| repository.gpu_ci(&format!("{RUN} '{command}'"));
    run("python eval.py").exits(2).says("was installed");
    run(&format!(
        ". {programs}/activate; PYTHONPATH=. python eval.py"
    ))
    .says("the change to src/model/__init__.py (inconclusive)")
    .says("setup: pip install .");

    repository.sh("cd ../v/lib/*/site-packages; rm -r model; echo $OLDPWD/src > editable.pth");
    let caches = repository.project.path("bytecode");
    let repository = repository.env("PYTHONDONTWRITEBYTECODE", "");
    (repository.env("PYTHONPYCACHEPREFIX", caches))
        .gpu_ci(&format!("{RUN} 'PYTHONPATH=. {programs}/python eval.py'"))
        .exits(2)
        .says("loads src/model/__init__.py from the checkout");
}

#[test]
fn a_copy_whose_modules_are_unchanged_is_a_doubt_and_cannot_be_bisected() {
    let repository = in_an_environment("cp -r src/model $SITE");
    repository.sh("echo > kernel.cu; git add kernel.cu; git commit -qm Kernel");
    let suite = "HEAD~1 --results out.json --run 'python eval.py'";
    (repository.gpu_ci(&format!("run --against {suite}"))).says("kernel.cu (inconclusive)");
    (repository
        .gpu_ci(&format!("bisect --good {suite}"))
        .exits(2))
    .says("was installed");
}

#[test]
fn what_the_bases_setup_installs_stays_out_of_the_users_environment() {
    let repository = in_an_environment("");
    let setup = r#"cp -r src/model $(python -c "import site; print(site.getsitepackages()[0])")"#;
    repository.write("gpu-ci.config.yml", &format!("suites:\n- setup: {setup}"));
    repository
        .gpu_ci(&format!("{RUN} 'python eval.py'"))
        .exits(1)
        .says("fell 40.0");
    assert_eq!(
        repository.sh("python -c 'import model; print(model.SCORE)'"),
        "0.5"
    );
}

#[test]
fn code_that_is_named_by_its_place_in_the_checkout_is_an_error() {
    let repository = package().env("PYTHONPATH", "src");
    let root = repository.project.path("model");
    let repository = repository.env("ROOT", &root);
    repository.write("load.py", "");
    let by_path = "python3 -c \"import os, runpy, sys, importlib.util as u; s = u.spec_from_file_location(\\\"m\\\", os.environ[\\\"ROOT\\\"] + \\\"/load.py\\\"); sys.modules[s.name] = u.module_from_spec(s)\"; python3 eval.py";
    for run in [
        "python3 $GPU_CI_CHECKOUT/eval.py",
        "python3 $ROOT/eval.py",
        by_path,
    ] {
        repository
            .gpu_ci(&format!("{RUN} '{run}'"))
            .exits(2)
            .says(".py from the checkout");
    }
    let repository = repository.env("GITHUB_WORKSPACE", root);
    repository
        .gpu_ci(&format!("{RUN} 'python3 $GITHUB_WORKSPACE/eval.py'"))
        .exits(1);
}

#[test]
fn an_extension_that_only_the_checkout_has_built_is_an_error() {
    let repository = package().env("PYTHONPATH", "src");
    repository.write("src/model/fast.so", "");
    let run = "python3 eval.py; python3 -c \"import model.fast\" || true";
    repository
        .gpu_ci(&format!("{RUN} '{run}'"))
        .exits(2)
        .says("built only in the checkout");
}

fn program() -> Repository {
    let source = |score| {
        format!(
            "#include <stdio.h>\nint main(void) {{ puts(\"{{\\\"accuracy\\\": {score}}}\"); }}\n"
        )
    };
    let repository = Repository::new();
    repository.commit(&[("score.c", &source("0.9"))]);
    repository.commit(&[("score.c", &source("0.5"))]);
    repository
}

#[test]
fn setup_builds_a_c_program_once_in_each_tree() {
    let repository = program();
    let path = format!(
        "{}:{}",
        repository.project.path("model/build").display(),
        std::env::var("PATH").unwrap()
    );
    let repository = repository.env("PATH", path);
    let setup = "echo $GPU_CI_SIDE >> $LOG; mkdir -p build; cc -o build/score score.c";
    repository.write("gpu-ci.config.yml", &format!("suites:\n- setup: {setup}"));
    repository
        .gpu_ci(&format!("{RUN} 'score > out.json'"))
        .exits(1)
        .says("fell 40.0");
    assert_eq!(repository.log(), "head base");
    repository
        .gpu_ci(&format!("{RUN} '$GPU_CI_CHECKOUT/build/score > out.json'"))
        .exits(2)
        .says("build/score from the checkout");
    repository.write("score.c", "no C");
    repository
        .gpu_ci(&format!("{RUN} 'score > out.json'"))
        .exits(4)
        .says("`setup`");
}

#[test]
fn a_setup_that_installs_over_the_heads_program_is_an_error_and_is_undone() {
    let repository = program();
    let path = format!(
        "{}:{}",
        repository.project.path("tmp").display(),
        std::env::var("PATH").unwrap()
    );
    let repository = repository.env("PATH", path);
    repository.write(
        "gpu-ci.config.yml",
        "suites:\n- setup: cc -o $TMPDIR/score score.c",
    );
    repository
        .gpu_ci(&format!("{RUN} 'score > out.json'"))
        .exits(2)
        .says("which the head uses too");
    assert!(repository.sh("score").contains("0.5"));
}

/// A script whose score falls in the second commit.
fn script() -> Repository {
    let repository = Repository::new();
    for score in [0.9, 0.5] {
        repository.commit(&[(
            "eval.sh",
            &format!("#!/bin/sh\necho '{{\"accuracy\": {score}}}'\n"),
        )]);
    }
    repository
}

#[test]
fn the_heads_code_is_refused_by_whatever_way_the_base_reaches_it() {
    let repository = script();
    let root = repository.project.path("model");
    let repository = repository.env("EVAL", root.join("eval.sh"));
    for command in [
        "(cd $GPU_CI_CHECKOUT && sh eval.sh)",
        "sh $EVAL",
        "sh $(find $GPU_CI_CHECKOUT -name eval.sh)",
    ] {
        let outcome = repository.gpu_ci(&format!("{RUN} '{command} > out.json'"));
        outcome.exits(2).says("loads eval.sh from the checkout");
    }
}

#[test]
fn a_setup_that_builds_into_a_place_that_both_sides_use_is_refused() {
    let repository = script();
    let shared = repository.project.path("");
    let setup = "--setup 'cp eval.sh $SHARED/built.sh'";
    let outcome = (repository.env("SHARED", shared))
        .gpu_ci(&format!("{RUN} 'sh $SHARED/built.sh > out.json' {setup}"));
    outcome.exits(2).says("which the head uses too");
}

#[test]
fn a_hidden_build_folder_is_not_shared() {
    let repository = script();
    let path = format!(
        "{}:{}",
        repository.project.path("model/.build").display(),
        std::env::var("PATH").unwrap()
    );
    let repository = repository.env("PATH", path);
    let with = |program: &str| {
        let setup = "--setup 'mkdir -p .build; install eval.sh .build/scorer'";
        repository.gpu_ci(&format!("{RUN} '{program} > out.json' {setup}"))
    };
    with("scorer").exits(1).says("fell 40.0");
    with("$GPU_CI_CHECKOUT/.build/scorer")
        .exits(2)
        .says("from the checkout");
}

#[test]
fn an_absolute_path_in_only_one_of_run_and_results_does_not_turn_the_gate_off() {
    let repository = script();
    let absolute = repository
        .project
        .path("model/out.json")
        .display()
        .to_string();
    let with = |written: &str, read: &str| {
        repository.gpu_ci(&format!(
            "run --against HEAD~1 --run 'sh eval.sh > {written}' --results {read}"
        ))
    };
    with("out.json", &absolute).exits(1).says("fell 40.0");
    with(&absolute, "out.json")
        .exits(2)
        .says("by a relative path");
}
