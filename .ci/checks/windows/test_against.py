"""Running the base commit too. Linux's git stands in for Windows's."""

import json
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
maker = ScriptMaker(None, '.venv/Scripts')
maker.executable = '"' + sys.argv[1] + '"'
maker.make('where-am-i = where:main')
"""


class Against(Project):
    def setUp(self) -> None:
        super().setUp()
        self.write("eval.py", SCORE)
        self.write("src/model.py", "ACCURACY = 0.9")
        self.write(".gitignore", ".venv\nresults.json\n__pycache__\n")
        author = "-c user.name=ci -c user.email=ci@example.invalid"
        commit = f"git init -q && git add . && git {author} commit -qm Base"
        subprocess.run(
            commit, shell=True, cwd=self.folder, env=self.variables, check=True
        )
        self.write("src/model.py", "ACCURACY = 0.50")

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
        self.finish(
            self.python(LAUNCHER, on_drive(self.folder / ".venv/Scripts/python.exe"))
        )
        self.path.insert(0, self.folder / ".venv/Scripts")
        output = self.against(1, "--run", "exec where-am-i")
        self.assertRegex(output, r"prefix \S*gpu-ci-trees")

    def test_a_package_that_was_installed_from_the_checkout_is_refused(self) -> None:
        self.finish(
            self.start(PROGRAMS / "python.exe", "-m", "venv", "--without-pip", ".venv")
        )
        packages = ".venv/Lib/site-packages/"
        origin = {"url": self.folder.as_uri().replace("///", "///Z:/"), "dir_info": {}}
        self.write(packages + "model/__init__.py", "ACCURACY = 0.5")
        self.write(packages + "model-1.dist-info/RECORD", "model/__init__.py,,\n")
        self.write(packages + "model-1.dist-info/direct_url.json", json.dumps(origin))
        self.path.insert(0, self.folder / ".venv/Scripts")
        self.assertIn("installed from the checkout", self.against(2, "--run", EVAL))

    def test_a_script_named_by_its_place_in_the_checkout_is_refused(self) -> None:
        self.write("model.py", "ACCURACY = 0.5")
        output = self.against(2, "--run", 'exec python "$GPU_CI_CHECKOUT/eval.py"')
        self.assertIn("from the checkout, and not its own", output)
