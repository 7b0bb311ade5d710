"""The main job and its processes."""

import json
import socket
import time

from wine import EVAL, GPU_CI, ON_THE_GPU, SYSTEM, Project, on_drive, until

SCORE = """
import json, os
json.dump({'accuracy': float(os.environ['SCORE']), 'n': 1000}, open('results.json', 'w'))
print('scored \\u2191')
"""
GATED = ["--results", "results.json", "--baseline", "baseline.json"]
# Its grandchild has no console and no parent left, and holds a port for as long as it lives.
TREE = """
import os, socket, subprocess, sys, time
if len(sys.argv) < 3:
    subprocess.Popen([sys.executable, *sys.argv, 'deeper'], creationflags=subprocess.DETACHED_PROCESS)
if len(sys.argv) == 3:
    held = socket.create_server(('127.0.0.1', 0))
    open('draft', 'w').write(str(held.getsockname()[1]))
    os.rename('draft', 'port')
if len(sys.argv) != 2:
    time.sleep(600)
"""
# Starts gpu-ci in a console of its own, and when the tree is up does what a runner would.
STOPPER = """
import ctypes, os, subprocess, sys, time
how, *command = sys.argv[1:]
job = subprocess.Popen(command, creationflags=subprocess.CREATE_NEW_CONSOLE)
while not os.path.exists('port'):
    time.sleep(0.1)
if how == 'kill':
    job.kill()
else:
    kernel = ctypes.windll.kernel32
    kernel.FreeConsole()
    assert kernel.AttachConsole(job.pid) and kernel.SetConsoleCtrlHandler(None, True)
    assert kernel.GenerateConsoleCtrlEvent(0, 0)
os._exit(job.wait())
"""


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Eval(Project):
    def test_a_pass_and_a_regression(self) -> None:
        self.write("eval.py", ON_THE_GPU + "time.sleep(2)" + SCORE)
        self.write("baseline.json", '{"accuracy": 0.9, "n": 1000}')
        self.assertIn(
            "scored ↑", self.gpu_ci(0, "run", "--run", EVAL, *GATED, SCORE="0.9")
        )
        # The stand-in gives no memory for a process, as under WDDM.
        self.assertGreater(self.report()["suites"][0]["usage"]["peak_memory_bytes"], 0)
        self.gpu_ci(1, "run", "--run", EVAL, *GATED, SCORE="0.5")
        self.assertEqual(self.report()["verdict"], "regression")
        self.assertIn(
            "did not write it", self.gpu_ci(2, "run", "--run", "true", *GATED)
        )
        self.assertEqual(list(self.temp.iterdir()), [])

    def test_a_timeout_leaves_no_grandchild(self) -> None:
        self.write("eval.py", TREE)
        job = self.start(GPU_CI, "run", "--run", EVAL, "--timeout", "45s")
        until(lambda: self.exists("port"))
        self.assertTrue(listens(int(self.read("port"))))
        self.assertIn("timed out", self.finish(job, 4))
        self.assertFalse(listens(int(self.read("port"))))

    def test_a_cancel_ends_the_tree_and_is_reported(self) -> None:
        self.write("eval.py", TREE)
        self.finish(
            self.python(STOPPER, "cancel", on_drive(GPU_CI), "run", "--run", EVAL), 4
        )
        self.assertIn("cancelled before the eval finished", json.dumps(self.report()))
        self.assertFalse(listens(int(self.read("port"))))

    def test_the_tree_dies_with_gpu_ci(self) -> None:
        self.write("eval.py", TREE)
        self.finish(
            self.python(STOPPER, "kill", on_drive(GPU_CI), "run", "--run", EVAL), 1
        )
        until(lambda: not listens(int(self.read("port"))))
        self.assertEqual(self.report()["verdict"], "crashed")

    def test_a_crash_is_named_although_bash_hides_its_status(self) -> None:
        for status, words in [
            ("0xC0000005", "0xC0000005 (access violation)"),
            ("0xC0000409", "0xC0000409 (an abort"),
            ("0xC0000135", "0xC0000135 (a DLL is missing)"),
        ]:
            ending = f"ctypes.windll.kernel32.ExitProcess(ctypes.c_uint({status}))"
            self.write("eval.py", "import ctypes; " + ending)
            self.assertIn(words, self.gpu_ci(4, "run", "--run", EVAL))
            self.assertEqual(self.report()["verdict"], "crashed")

    def test_an_exit_code_that_bash_cuts_short_is_given_whole(self) -> None:
        for status, code, words in [
            (-1, 1, "exited with code -1"),
            (9009, 4, "exited with code 9009: command not found"),
            (0x80000003, 4, "0x80000003 (a breakpoint"),
        ]:
            with self.subTest(status):
                ending = f"ctypes.windll.kernel32.ExitProcess(ctypes.c_uint({status}))"
                self.write("eval.py", "import ctypes; " + ending)
                self.assertIn(words, self.gpu_ci(code, "run", "--run", EVAL))

    def test_a_baseline_of_several_runs_gives_each_its_seed(self) -> None:
        self.write(
            "eval.py",
            "import csv, os\n"
            "seed = int(os.environ['GPU_CI_SEED'])\n"
            # Without newline='', each line ends in two carriage returns.
            "with open('results.csv', 'w', encoding='utf-8') as file:\n"
            "    csv.writer(file).writerows([('id', 'accuracy'), ('é', seed % 2), ('b', 1)])\n",
        )
        record = ["--run", EVAL, "--results", "results.csv", "--output", "b.json"]
        self.gpu_ci(0, "baseline", "--runs", "2", *record)
        cases = json.loads(self.read("b.json"))["cases"]
        self.assertEqual(cases, [["b", 1], ["é", [0, 1]]])

    def test_two_jobs_take_turns_at_one_gpu(self) -> None:
        self.write(
            "gpu-ci.config.yml",
            f"gpu: {{count: 1}}\nsuites: [{{name: a, run: {EVAL}}}]",
        )
        self.write(
            "eval.py",
            "import os, time\nopen(os.environ['JOB'], 'w').write(os.environ['GPU_CI_LEASED'])\n"
            "while not os.path.exists('go'): time.sleep(0.1)",
        )
        first = self.start(GPU_CI, "run", "--out", "out-1", JOB="first")
        until(lambda: self.exists("first"))
        second = self.start(GPU_CI, "run", "--out", "out-2", JOB="second")
        assert second.stdout
        self.assertTrue(any("waiting for 1 of" in line for line in second.stdout))
        time.sleep(3)
        self.assertFalse(self.exists("second"))
        self.write("go", "")
        self.finish(first)
        self.finish(second)
        self.assertEqual(self.read("first"), self.read("second"))

    def test_a_service_answers_the_eval_and_is_stopped(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        url = f"http://127.0.0.1:{port}/eval.py"
        service = {
            "run": f"exec python -m http.server -b 127.0.0.1 {port}",
            "ready": url,
        }
        suite = {"name": "served", "run": EVAL, "service": service}
        self.write("gpu-ci.config.yml", json.dumps({"suites": [suite]}))
        self.write("eval.py", f"import urllib.request; urllib.request.urlopen('{url}')")
        self.assertIn("the service is ready", self.gpu_ci(0, "run"))
        self.assertFalse(listens(port))

    def test_python_and_its_spawned_workers_are_seeded(self) -> None:
        self.write(
            "eval.py",
            "import multiprocessing, random\n"
            "def draw(): print(random.random(), file=open('draws', 'a'))\n"
            "if __name__ == '__main__':\n"
            "    draw()\n"
            "    for _ in 'ab':\n"
            "        worker = multiprocessing.Process(target=draw); worker.start(); worker.join()\n",
        )
        for _ in range(2):
            self.gpu_ci(0, "run", "--run", EVAL, PYTHONPATH=r"C:\theirs")
        draws = self.read("draws").split()
        self.assertEqual((draws[:3], len(set(draws))), (draws[3:], 3))

    def test_the_eval_gets_no_token_and_cannot_set_an_output(self) -> None:
        outputs = on_drive(self.write("outputs", ""))
        command = 'echo "token=[$GITHUB_TOKEN]"; echo forged=1 >>"$GITHUB_OUTPUT"'
        output = self.gpu_ci(
            0, "run", "--run", command, GITHUB_OUTPUT=outputs, GITHUB_TOKEN="job-token"
        )
        self.assertIn("token=[]", output)
        self.assertIn("verdict=pass", self.read("outputs"))
        self.assertNotIn("forged", self.read("outputs"))

    def test_gits_bash_is_found_beside_git_and_wsls_is_passed_over(self) -> None:
        (self.home / "Git/cmd").mkdir(parents=True)
        (self.home / "Git/cmd/git.exe").touch()
        (self.home / "Git/bin").symlink_to(self.path[1])
        (SYSTEM / "bash.exe").write_bytes((SYSTEM / "hostname.exe").read_bytes())
        self.addCleanup((SYSTEM / "bash.exe").unlink)
        self.path = [SYSTEM, self.home / "Git/cmd"]
        self.assertIn(
            "in 5.2", self.gpu_ci(0, "run", "--run", 'echo "in $BASH_VERSION"')
        )
