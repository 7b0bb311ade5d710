"""A machine without Git's bash. Wine cannot run PowerShell, so Linux's build runs the scripts."""

import shutil

from wine import SCRATCH, Project


class PowerShell(Project):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(SCRATCH / "git/git.exe", self.home / "pwsh.exe")
        self.path = [self.home, SCRATCH / "git"]
        self.variables["DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"] = "1"

    def test_the_first_failure_ends_the_command_with_its_code(self) -> None:
        output = self.gpu_ci(
            1, "run", "--run", "'é' * 2\nsh -c 'exit 7'\nsh -c 'echo went on'"
        )
        self.assertIn("éé", output)
        self.assertIn("exited with code 7", output)
        self.assertNotIn("went on", output)

    def test_a_missing_program_is_named(self) -> None:
        self.assertIn(
            "command not found", self.gpu_ci(4, "run", "--run", "pyhton eval.py")
        )

    def test_the_demo_needs_no_other_shell(self) -> None:
        output = self.gpu_ci(0, "demo")
        self.assertRegex(output, "over-quantised: accuracy fell")
        self.assertRegex(output, "slower: latency_ms rose")
        self.assertEqual(list(self.temp.glob(".tmp*")), [])
