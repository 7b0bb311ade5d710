"""`doctor`, on sound and broken machines."""

import re
import shutil

from wine import GPU_CI, SYSTEM, Project

LINUX_WORDS = r"modprobe|/dev/|sudo|dmesg|LD_|\.so\b|systemctl|kernel module|cgroup"
BROKEN = {
    "corrupt": "wrong values",
    "no-module": "no NVIDIA GPU",
    "no-device": "Device Manager",
    "blocked": "runner's account",
    "cut-off": "being updated",
    "lost": "System event log",
    "stub": "nvcuda.dll in System32",
    "no-fabric": "not finished starting",
    "mismatch": "Windows Update",
    "no-uvm": "driver is stuck",
    "ecc": "Restart the runner",
    "invalid-ptx": "%APPDATA%",
    "no-jit": "CUDA_DISABLE_PTX_JIT",
    "new-error": "error 12345",
    "needs-reset": "System event log",
    "segfault": "0xC0000005 (access violation)",
    "hang": "cuInit did not return",
}
CARD = r"HKLM\System\CurrentControlSet\Enum\PCI\VEN_10DE&DEV_1EB8"


class Driver(Project):
    def test_a_sound_gpu_passes_the_smoke_kernel(self) -> None:
        output = self.gpu_ci(0, "doctor")
        for words in ("Tesla T4", r"system32\nvcuda.dll", "bit for bit", "free for"):
            self.assertIn(words, output)
        self.assertNotRegex(output, LINUX_WORDS)

    def test_a_broken_one_gets_a_fix_for_windows(self) -> None:
        for machine, words in BROKEN.items():
            with self.subTest(machine):
                output = self.gpu_ci(3, "doctor", STAND_IN_GPU=machine)
                self.assertIn(words, output)
                self.assertNotRegex(output, LINUX_WORDS)

    def test_a_framework_is_tried_in_the_python_on_path(self) -> None:
        self.write(
            "site/torch.py",
            "__version__ = '2.9.0+cpu'\nclass version: cuda = None",
        )
        output = self.gpu_ci(3, "doctor", "--frameworks", "torch", PYTHONPATH="site")
        self.assertIn("torch 2.9.0+cpu is a CPU-only build", output)

    def test_a_driver_in_the_checkout_on_path_or_beside_gpu_ci_is_not_loaded(
        self,
    ) -> None:
        for name in ("nvcuda.dll", "nvml.dll"):
            shutil.move(SYSTEM / name, self.folder)
            self.addCleanup(shutil.move, self.folder / name, SYSTEM)
        self.path.append(self.folder)
        beside = shutil.copy(GPU_CI, self.folder)
        output = self.finish(self.start(beside, "doctor"), 3)
        self.assertIn("This machine has no NVIDIA GPU", output)
        self.assertIsNone(re.search("Tesla|550", output))

        card = ["/v", "ClassGUID", "/d", "{4d36e968-e325-11ce-bfc1-08002be10318}", "/f"]
        self.finish(self.start("reg", "add", CARD + r"\0", *card))
        self.addCleanup(lambda: self.finish(self.start("reg", "delete", CARD, "/f")))
        self.assertIn("Install NVIDIA's driver", self.gpu_ci(3, "doctor"))
