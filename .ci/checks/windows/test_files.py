"""Paths, names, line ends and files that another program has open."""

import json
import os
import shutil
import subprocess
import time

from wine import BASH, GPU_CI, ROOT, Project, on_drive, until

ROWS = "".join(f'{{"id": "é{n}", "accuracy": {n % 4 // 3 ^ 1}}}\n' for n in range(200))
SCANNER = """
import os, time
with open('baseline.json'):
    open('scanning', 'w').close()
    while not os.path.exists('done'): time.sleep(0.1)
"""
RECORD = ["baseline", "--results", "results.jsonl", "--output", "baseline.json"]


class Files(Project):
    def test_a_baseline_has_the_same_bytes_as_on_linux(self) -> None:
        self.write("rows/part/one.jsonl", ROWS)
        shutil.copytree(ROOT / "fixtures/harness", self.folder / "harness")
        harnesses = (path for path in self.folder.glob("harness/*/baseline*"))
        names = [str(path.relative_to(self.folder)) for path in harnesses]
        self.assertGreater(len(names), 3)
        # These take their names from their folders.
        for name in (
            "curves/mlflow/baseline",
            "curves/tensorboard/baseline",
            "tools/mteb",
        ):
            shutil.copytree(ROOT / "fixtures" / name, self.folder / name)
            names.append(name)
        for name in ["rows/*/*.jsonl", *names]:
            with self.subTest(name):
                linux = [
                    os.environ["GPU_CI"],
                    "baseline",
                    "--results",
                    name,
                    "--output",
                    "linux.json",
                ]
                subprocess.run(
                    linux, cwd=self.folder, env={}, check=True, capture_output=True
                )
                spelt = name.replace("/", "\\")
                self.gpu_ci(
                    0,
                    "baseline",
                    "--results",
                    spelt,
                    "--output",
                    "windows.json",
                    STAND_IN_GPU="no-device",
                )
                self.assertEqual(self.read("windows.json"), self.read("linux.json"))

    def test_a_checkout_with_crlf_is_judged_the_same(self) -> None:
        self.write("results.jsonl", ROWS)
        self.gpu_ci(0, *RECORD)
        config = "suites:\n  - name: a\n    run: |\n      x=1\n      test $x = 1\n"
        self.write("gpu-ci.config.yml", config.replace("\n", "\r\n"))
        self.gpu_ci(0, "run")
        (self.folder / "gpu-ci.config.yml").unlink()
        self.write("baseline.json", self.read("baseline.json").replace("\n", "\r\n"))
        for code, rows in [(0, ROWS), (1, ROWS.replace(": 1}", ": 0}", 40))]:
            self.write("results.jsonl", rows.replace("\n", "\r\n"))
            self.gpu_ci(
                code,
                "gate",
                "--results",
                "results.jsonl",
                "--baseline",
                "baseline.json",
            )

    def test_drive_letters_backslashes_and_long_paths(self) -> None:
        deep = "/".join(["a-folder-with-a-long-name"] * 12)
        results = on_drive(self.write(deep + "/results.jsonl", ROWS))
        baseline = on_drive(self.folder / deep / "new/baseline.json")
        for _ in range(2):
            self.gpu_ci(0, "baseline", "--results", results, "--output", baseline)
        glob, out = (
            results.replace("results.", "res*."),
            deep.replace("/", "\\") + r"\out",
        )
        self.gpu_ci(0, "gate", "--results", glob, "--baseline", baseline, "--out", out)
        named = self.report(deep + "/out")["suites"][0]["baseline"]["path"]
        self.assertEqual(named, baseline.replace("\\", "/"))

    def test_results_may_come_on_standard_input(self) -> None:
        self.write("results.jsonl", ROWS)
        job = self.start(
            GPU_CI, "gate", "--results", "-", "--baseline", "results.jsonl"
        )
        assert job.stdin
        job.stdin.write(ROWS.replace(": 1}", ": 0}", 40))
        self.assertIn("accuracy fell 20.0", self.finish(job, 1))
        self.assertEqual(list(self.temp.iterdir()), [])

    def test_the_worst_cases_are_shown_with_their_words(self) -> None:
        rows = ROWS.replace('"accuracy"', '"answer": "Paris", "accuracy"')
        self.write("eval/old.jsonl", rows)
        wrong = rows.replace('"Paris", "accuracy": 1', '"Lyon", "accuracy": 0', 40)
        self.write("eval/new.jsonl", wrong.replace("\n", "\r\n"))
        suite = {
            "results": r"eval\new.jsonl",
            "baseline": r"eval\old.jsonl",
            "show": ["answer"],
        }
        self.write("gpu-ci.config.yml", json.dumps({"suites": [suite]}))
        self.gpu_ci(1, "gate", "--out", "out")
        self.assertRegex(
            self.read("out/report.md"), "(?s)é0.*(Paris.*Lyon|Lyon.*Paris)"
        )

    def test_suites_may_have_names_that_files_may_not(self) -> None:
        suites = [
            {"name": name, "run": "echo ran"} for name in ("a:b", "a?b", "NUL", "com1")
        ]
        self.write("gpu-ci.config.yml", json.dumps({"suites": suites}))
        self.gpu_ci(0, "run")
        for stem in ("a-b", "a-b_", "NUL_", "com1_"):
            self.assertIn("ran", self.read(f"gpu-ci-out/{stem}.log"))

    def test_a_forbidden_name_is_refused(self) -> None:
        self.write("results.jsonl", ROWS)
        for name in ("ab:c.json", "con.json", "a./b.json"):
            self.assertIn("Windows allows no file", self.gpu_ci(2, *RECORD[:-1], name))

    def test_a_file_that_a_scanner_holds_is_replaced_when_it_lets_go(self) -> None:
        self.write("results.jsonl", ROWS)
        self.gpu_ci(0, *RECORD)
        old = self.read("baseline.json")
        self.write("results.jsonl", ROWS.replace(": 0}", ": 1}"))
        scanner = self.python(SCANNER)
        until(lambda: self.exists("scanning"))
        self.assertIn("no program has it open", self.gpu_ci(2, *RECORD))
        self.assertEqual(self.read("baseline.json"), old)

        job = self.start(GPU_CI, *RECORD)
        until(lambda: list(self.folder.glob("*.draft")))
        time.sleep(1)
        self.write("done", "")
        self.finish(scanner)
        self.finish(job)
        self.assertNotEqual(self.read("baseline.json"), old)

    def test_runs_that_are_added_at_once_all_count(self) -> None:
        self.write("results.jsonl", ROWS)
        self.gpu_ci(0, *RECORD)
        for job in [self.start(GPU_CI, *RECORD, "--add") for _ in range(4)]:
            self.finish(job)
        self.assertEqual(json.loads(self.read("baseline.json"))["runs"], 5)
        self.assertEqual(
            sorted(os.listdir(self.folder)), ["baseline.json", "results.jsonl"]
        )

    def test_printed_commands_suit_the_shell(self) -> None:
        self.write("results.jsonl", ROWS)
        gate = [
            "gate",
            "--results",
            "results.jsonl",
            "--baseline",
            r"it's\b.json",
            "--out",
            "out",
        ]
        for variables, making, target in [
            ({}, "mkdir -Force 'it''s'", "'it''s/b.json'"),
            ({"MSYSTEM": "MINGW64"}, 'mkdir -p "it\'s"', '"it\'s/b.json"'),
        ]:
            self.gpu_ci(2, *gate, **variables)
            first, second = self.report("out")["suites"][0]["proposal"]["commands"]
            self.assertEqual(first, making)
            self.assertTrue(second.endswith(target), second)

    def test_the_actions_setting_keeps_bash_from_rewriting_a_command(self) -> None:
        script = (ROOT / "dist/action.sh").read_text()
        setting = next(
            line for line in script.splitlines() if "export MSYS2_ARG" in line
        )
        show = "exec python -c 'import sys; print(sys.argv[1])' '--run=/usr/bin/env a >/dev/null'"
        for before, is_whole in [(":", False), (setting, True)]:
            step = self.write("step.sh", f"{before}\n{show}\n")
            output = self.finish(self.start(BASH / "bash.exe", step.name))
            self.assertEqual(
                "--run=/usr/bin/env a >/dev/null" in output, is_whole, output
            )

    def test_init_lint_history_explain_and_completions(self) -> None:
        self.write("eval/run.py", "open('results.jsonl', 'w')")
        self.gpu_ci(
            0, "init", "--runner", "gpu-windows-t4", "--action", "example/gpu-ci@v0"
        )
        self.assertIn(
            "run: python eval/run.py", self.read(".github/workflows/gpu-ci.yml")
        )
        self.gpu_ci(0, "lint")
        self.write("results.jsonl", ROWS)
        self.assertIn("accuracy", self.gpu_ci(0, "explain", "results.jsonl"))
        self.gpu_ci(
            0,
            "gate",
            "--results",
            "results.jsonl",
            "--baseline",
            "results.jsonl",
            "--out",
            r"runs\1",
        )
        self.gpu_ci(0, "history", "runs", "--output", r"site\history.html")
        self.assertIn("accuracy", self.read("site/history.html"))
        self.assertIn(
            "Register-ArgumentCompleter", self.gpu_ci(0, "completions", "powershell")
        )
