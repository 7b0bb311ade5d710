"""Running the base commit too. Linux's git stands in for Windows's."""

import json
import shutil
import subprocess

from wine import EVAL, PROGRAMS, Project, on_drive

SCORE = """
import json, model
def main():
    json.dump({'accuracy': model.ACCURACY, 'n': 1000}, open('results.json', 'w'))
if __name__ == '__main__':
    main()
"""
# As pip makes the program of a package's entry point.
LAUNCHER = """
import glob, sys
sys.path += glob.glob(sys.prefix + '/Lib/ensurepip/_bundled/pip*.whl')
from pip._vendor.distlib.scripts import ScriptMaker
maker = ScriptMaker(None, sys.argv[2])
maker.executable = '"' + sys.argv[1] + '"'
maker.make('where-am-i = where:main')
"""
WHERE = """
import runpy, sys
def main():
    print('prefix', sys.prefix)
    sys.path.insert(0, 'src')
    runpy.run_path('eval.py', run_name='__main__')
"""
# Seven cases break. Three flaky ones fail in the base's first run.
CASES = """
import json, os
ids = [f'é{n}' for n in range(200)]
if 'GPU_CI_CASES' in os.environ:
    ids = open(os.environ['GPU_CI_CASES'], encoding='utf-8').read().split()
flaky = ['é150', 'é170', 'é190'] if os.environ['GPU_CI_SEED'] == '0' else []
failing = open('failing', encoding='utf-8').read().split() or flaky
with open('results.jsonl', 'w') as rows:
    for id in ids:
        print(json.dumps({'id': id, 'accuracy': int(id not in failing)}), file=rows)
"""


class Against(Project):
    def setUp(self) -> None:
        super().setUp()
        self.write("eval.py", SCORE)
        self.write("src/model.py", "ACCURACY = 0.9")
        self.write(".gitignore", ".venv\nresults.json\n__pycache__\n")
        self.commit("Base")
        self.write("src/model.py", "ACCURACY = 0.50")

    def commit(self, subject: str) -> None:
        author = "-c user.name=ci -c user.email=ci@example.invalid"
        commit = f"git init -q && git add . && git {author} commit -qm {subject}"
        subprocess.run(
            commit, shell=True, cwd=self.folder, env=self.variables, check=True
        )

    def against(self, code: int, *flags: str, **variables: str) -> str:
        return self.gpu_ci(
            code,
            "run",
            "--against",
            "HEAD",
            "--results",
            "results.json",
            *flags,
            **variables,
        )

    def test_the_base_imports_its_own_code_and_leaves_nothing(self) -> None:
        # In another case, as Windows allows.
        source = on_drive(self.folder / "src").replace("my model", "MY MODEL")
        self.against(1, "--run", EVAL, PYTHONPATH=source)
        self.assertEqual(self.report()["verdict"], "regression")
        self.assertEqual(list(self.temp.iterdir()), [])

    def test_an_editable_install_and_its_programs_are_turned_to_the_base(self) -> None:
        self.finish(
            self.start(PROGRAMS / "python.exe", "-m", "venv", "--without-pip", ".venv")
        )
        self.write(".venv/Lib/site-packages/model.pth", on_drive(self.folder / "src"))
        self.write(
            ".venv/Lib/site-packages/where.py",
            "import runpy, sys\ndef main():\n    print('prefix', sys.prefix)\n"
            "    runpy.run_path('eval.py', run_name='__main__')",
        )
        python = on_drive(self.folder / ".venv/Scripts/python.exe")
        self.finish(self.python(LAUNCHER, python, ".venv/Scripts"))
        self.path.insert(0, self.folder / ".venv/Scripts")
        output = self.against(1, "--run", "exec where-am-i")
        self.assertRegex(output, r"prefix \S*gpu-ci-base")

    def test_the_base_has_its_own_python_where_setup_python_laid_one_out(self) -> None:
        python = self.home / "x64"
        (python / "Lib/site-packages").mkdir(parents=True)
        for part in [
            *PROGRAMS.glob("*.dll"),
            *PROGRAMS.glob("Lib/*"),
            PROGRAMS / "DLLs",
        ]:
            if part.name != "site-packages":
                (python / part.relative_to(PROGRAMS)).symlink_to(part)
        for name in ("python.exe", "python3.exe"):
            shutil.copy(PROGRAMS / "python.exe", python / name)
        (python / "Lib/site-packages/where.py").write_text(WHERE)
        places = [on_drive(python / name) for name in ("python.exe", "Scripts")]
        self.finish(self.python(LAUNCHER, *places))
        self.path[0:1] = [python / "Scripts", python, PROGRAMS]
        for command in ("where-am-i", "python3 -c 'import where; where.main()'"):
            with self.subTest(command):
                output = self.against(1, "--run", "exec " + command)
                self.assertRegex(output, r"prefix \S*gpu-ci-base")

    def test_only_the_cases_that_moved_are_run_again(self) -> None:
        self.write("eval.py", CASES)
        self.write("failing", "")
        self.commit("Cases")
        self.write("failing", " ".join(f"é{n}" for n in range(1, 140, 20)))
        suite = {
            "run": EVAL,
            "results": "results.jsonl",
            "against": "HEAD",
            "extra-runs": 2,
        }
        self.write("gpu-ci.config.yml", json.dumps({"suites": [suite]}))
        self.assertIn("10 cases ran 2 more times", self.gpu_ci(1, "run"))
        self.assertEqual(len(self.read("results.jsonl").splitlines()), 200)

    def test_bisect_finds_the_commit_and_leaves_nothing(self) -> None:
        self.commit("Worse")
        self.write("notes.txt", "")
        self.commit("Later")
        flags = ["--good", "HEAD~2", "--run", EVAL, "--results", "res*.json"]
        self.gpu_ci(0, "bisect", *flags, PYTHONPATH=on_drive(self.folder / "src"))
        self.assertEqual(self.report()["bisect"]["subject"], "Worse")
        self.assertEqual(list(self.temp.iterdir()), [])

    def test_a_package_that_was_installed_from_the_checkout_is_refused(self) -> None:
        self.finish(
            self.start(PROGRAMS / "python.exe", "-m", "venv", "--without-pip", ".venv")
        )
        packages = ".venv/Lib/site-packages/"
        self.write(packages + "model.py", self.read("src/model.py"))
        self.path.insert(0, self.folder / ".venv/Scripts")
        self.assertIn("installed from the checkout", self.against(2, "--run", EVAL))

    def test_a_script_named_by_its_place_in_the_checkout_is_refused(self) -> None:
        self.write("model.py", "ACCURACY = 0.5")
        self.write("eval.ps1", "")
        spelt_out = on_drive(self.folder).replace("\\", "/")
        for script in ("$GPU_CI_CHECKOUT/eval.py", f"{spelt_out}/eval.ps1"):
            with self.subTest(script):
                # With `:`, the command only names it.
                command = f': "{script}"; {EVAL}'
                output = self.against(2, "--run", command)
                self.assertIn("from the checkout, and not its own", output)
