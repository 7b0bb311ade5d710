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
