"""The comment, on the stand-in for GitHub."""

import json
import subprocess
import sys
import urllib.request

from wine import ROOT, Project, on_drive


class GitHub(Project):
    def test_one_comment_is_posted_and_then_updated(self) -> None:
        fixtures = ROOT / "fixtures/github"
        command = [sys.executable, "-B", str(fixtures / "stand_in_github.py")]
        server = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.addCleanup(server.communicate)
        assert server.stdout
        url = server.stdout.readline().strip()
        self.assertIn("//127.0.0.1:", url)
        self.variables |= {
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": url,
            "GITHUB_SERVER_URL": url,
            "GITHUB_REPOSITORY": "example/model",
            "GITHUB_RUN_ID": "100",
            "GITHUB_SHA": "c" * 40,
            "GITHUB_TOKEN": "job-token",
            "GITHUB_EVENT_NAME": "pull_request",
            "GITHUB_EVENT_PATH": on_drive(fixtures / "pull_request.json"),
            "GITHUB_WORKSPACE": on_drive(self.home.parent),
            "GITHUB_STEP_SUMMARY": on_drive(self.folder / "summary.md"),
        }
        self.write("baseline.json", '{"n": 200, "exact_match": 0.75}')
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for code, score, shown in [(1, 0.613, "61.3%"), (0, 0.752, "75.2%")]:
            self.write("results.json", json.dumps({"n": 200, "exact_match": score}))
            gate = ["gate", "--results", "results.json", "--baseline", "baseline.json"]
            self.gpu_ci(code, *gate, "--out", "gpu-ci-out")
            self.gpu_ci(0, "comment")
            [comment] = json.load(direct.open(url + "/_state"))["comments"]
            self.assertIn(shown, comment["body"])
            self.assertIn(shown, self.read("summary.md"))
        self.assertEqual(
            self.report()["context"]["directory"], self.home.name + "/my model"
        )
