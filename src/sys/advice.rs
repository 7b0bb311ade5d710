//! The causes and fixes that differ between the systems: Linux's first, and then Windows's.

macro_rules! advice {
    ($($name:ident: $linux:literal, $windows:literal;)*) => {
        $(pub const $name: &str = if cfg!(windows) { $windows } else { $linux };)*
    };
}

// The driver.
advice! {
    RESET_GPU:
        "Reset the GPU (`sudo nvidia-smi --gpu-reset`) or reboot, and replace it if this comes back.",
        "Restart the runner, and replace the GPU if this comes back.";
    RESET_AFTER_ERRORS:
        "Reset the GPU (`sudo nvidia-smi --gpu-reset`) or reboot, and replace it if errors come back.",
        "Restart the runner, and replace the GPU if errors come back.";
    RECOVERY_CAUSE:
        "It has met a fault; `nvidia-smi -q` names the action, and `dmesg` the Xid error.",
        "It has met a fault; `nvidia-smi -q` names the action, and the System event log the error.";
    MISMATCH_CAUSE:
        "The driver library and the kernel module are different versions: the driver was upgraded without a reboot, or a stale cuda-compat library comes first.",
        "nvcuda.dll and the display driver are different versions: the driver was upgraded without a restart, perhaps by Windows Update.";
    MISMATCH_FIX:
        "Reboot the runner. In a container, remove the cuda-compat package or take it off LD_LIBRARY_PATH.",
        "Restart the runner; if that does not help, install the driver again.";
    NO_DRIVER_CAUSE:
        "The NVIDIA kernel module is not loaded: the driver is not installed, was not rebuilt after a kernel upgrade, or is refused by Secure Boot.",
        "NVIDIA's driver is not running: it is not installed, or Windows has stopped the GPU.";
    NO_DRIVER_FIX:
        "Run `sudo modprobe nvidia`; if that fails, install the driver again and reboot.",
        "Install NVIDIA's driver and restart. `Get-PnpDevice -Class Display` shows the GPU's state.";
    LOST_FIX:
        "Reboot the runner, and look for Xid 79 in `dmesg`. Replace the GPU if this comes back.",
        "Restart the runner, and look for nvlddmkm's errors in the System event log. Replace the GPU if this comes back.";
    BLOCKED_CAUSE:
        "The job's cgroup or user is denied the GPU's device nodes.",
        "The runner's account is denied the GPU.";
    BLOCKED_FIX:
        "Give the container its GPU with `--gpus all`, not by mounting /dev; under systemd or Slurm, allow or request the devices.",
        "Run `nvidia-smi` as that account, and give the runner's service one for which it works.";
    CUT_OFF_CAUSE:
        "A running container loses its GPUs when systemd reloads on the host.",
        "The driver has stopped, or is being updated.";
    CUT_OFF_FIX:
        "Create the container again. Outside a container, reboot.",
        "Restart the runner.";
    STUB_CAUSE:
        "This libcuda is the toolkit's stub, which is for linking only.",
        "The nvcuda.dll in System32 is a stub, and not the driver's.";
    STUB_FIX:
        "Take the `stubs` folder off LD_LIBRARY_PATH and out of /etc/ld.so.conf.d.",
        "Install the driver again.";
    EXCLUSIVE_FIX:
        "Stop that process, or run `sudo nvidia-smi --compute-mode=DEFAULT`. Jobs that set `gpu.count` take turns.",
        "Stop that process, or run `nvidia-smi --compute-mode=DEFAULT` as an administrator. Jobs that set `gpu.count` take turns.";
    NO_DEVICE_CAUSE:
        "The driver works but offers no GPU: none was passed in, or MIG is on with no instance.",
        "The driver works but offers no GPU: it is disabled, or was not passed to this virtual machine.";
    NO_DEVICE_FIX:
        "Check `nvidia-smi -L`. Start a container with `--gpus all`, and check NVIDIA_VISIBLE_DEVICES.",
        "Check `nvidia-smi -L`, and the GPU's state in Device Manager.";
    BAD_PTX_FIX:
        "Delete ~/.nv/ComputeCache, and install the driver again.",
        "Delete %APPDATA%\\NVIDIA\\ComputeCache, and install the driver again.";
    NO_JIT_FIX:
        "Install or mount libnvidia-ptxjitcompiler.so.1, and unset CUDA_DISABLE_PTX_JIT.",
        "Unset CUDA_DISABLE_PTX_JIT, or install the driver again.";
    NOT_READY_CAUSE:
        "The system is not ready: GPUs joined by NVSwitch need Fabric Manager.",
        "The driver has not finished starting.";
    NOT_READY_FIX:
        "Run `sudo systemctl start nvidia-fabricmanager`; its version must be the driver's.",
        "Run the job again, and restart the runner if this comes back.";
    UNKNOWN_CAUSE:
        "The nvidia_uvm module is missing or stuck, as after a suspend.",
        "The driver is stuck, as after sleep, an update or a reset of the GPU by Windows.";
    UNKNOWN_FIX:
        "Run `sudo rmmod nvidia_uvm; sudo modprobe nvidia_uvm`, or reboot.",
        "Restart the runner.";
    BAD_STATE_FIX:
        "Look for Xid errors in `dmesg`, and reboot the runner.",
        "Look for nvlddmkm's errors in the System event log, and restart the runner.";
    FOREIGN_LIBRARY_CAUSE:
        "The driver is too old, or this libcuda is not NVIDIA's.",
        "The driver is too old, or this nvcuda.dll is not NVIDIA's.";
    FOREIGN_LIBRARY_FIX:
        "Upgrade the host's NVIDIA driver, and check LD_LIBRARY_PATH for another libcuda.",
        "Upgrade the NVIDIA driver.";
    HUNG_FIX:
        "Reboot the runner, and look for Xid errors in `dmesg`. If it is only slow to start, turn on persistence mode (`sudo nvidia-smi -pm 1`).",
        "Restart the runner, and look for nvlddmkm's errors in the System event log.";
    DAMAGED_FIX:
        "Install the driver again and reboot; check LD_LIBRARY_PATH and LD_PRELOAD for copies of it.",
        "Install the driver again, and restart the runner.";
    UNSTARTABLE_CAUSE:
        "The machine is out of processes or memory, or /proc is not mounted.",
        "The machine is out of memory, or a virus scanner blocks gpu-ci.exe.";
    UNSTARTABLE_FIX:
        "Free the runner or raise the container's limits, and run the job again.",
        "Free the runner or let the scanner pass it, and run the job again.";
    NVML_STUB_CAUSE:
        "CUDA works, so the driver is loaded: this libnvidia-ml.so.1 is a toolkit's stub.",
        "CUDA works, so the driver is loaded: this nvml.dll is left from another driver.";
    NVML_STUB_FIX:
        "Take the `stubs` folder off LD_LIBRARY_PATH, or remove the link to that library.",
        "Install the driver again.";
    OPEN_TO_ALL:
        "Give it mode 1777",
        "Let every runner's account write to it";
}

// The frameworks.
advice! {
    PYTHON_PATH_FIX:
        "Set up Python in an earlier step, and add its environment's bin folder to GITHUB_PATH.",
        "Set up Python in an earlier step, and add its environment's Scripts folder to GITHUB_PATH.";
    PACKAGE_PATH_FIX:
        "Install it before this step, and add its environment's bin folder to GITHUB_PATH.",
        "Install it before this step, and add its environment's Scripts folder to GITHUB_PATH.";
    LIBRARY_PATH:
        "LD_LIBRARY_PATH",
        "PATH";
    INSTALL_JAX:
        "pip install --upgrade \"jax[cuda12]\"",
        "# jax has no CUDA build for Windows: use a Linux runner";
    INSTALL_TENSORFLOW:
        "pip install --upgrade \"tensorflow[and-cuda]\"",
        "pip install \"tensorflow<2.11\" # the last with CUDA on Windows";
    DOCKER_GROUP_FIX:
        "Add the user to the `docker` group, and restart the runner.",
        "Add the user to the `docker-users` group, and restart the runner.";
    DOCKER_START_FIX:
        "Run `sudo systemctl start docker`, and check DOCKER_HOST.",
        "Start Docker Desktop, and check DOCKER_HOST.";
    DOCKER_GPU_FIX:
        "Install nvidia-container-toolkit, then run `sudo nvidia-ctk runtime configure --runtime=docker` and restart Docker.",
        "Switch Docker Desktop to Linux containers on WSL 2, which includes it.";
}

// The eval.
advice! {
    NO_MEMORY_CAUSE:
        "The kernel's OOM killer sends SIGKILL when the machine or container has no RAM left.",
        "Windows refuses memory once RAM and the paging file are spoken for.";
    NO_MEMORY_FIX:
        "Use fewer data-loader workers, or a runner with more RAM.",
        "Use fewer data-loader workers, a larger paging file, or a runner with more RAM.";
    EXAMINE_GPU:
        "Run `gpu-ci doctor`, and look for Xid errors in `dmesg`.",
        "Run `gpu-ci doctor`, and look for nvlddmkm's errors in the System event log.";
    STOPPED_CAUSE:
        "The GPU was reset or lost, or a kernel crashed.",
        "The GPU was reset or lost, or a kernel crashed. Under WDDM, Windows resets a GPU whose kernel does not yield for two seconds (TdrDelay).";
    REPORTED_MISMATCH_CAUSE:
        "The driver was upgraded without a reboot, or a stale cuda-compat is in the way.",
        "The driver was upgraded without a restart.";
    REPORTED_MISMATCH_FIX:
        "Reboot the runner, or remove cuda-compat from the image.",
        "Restart the runner.";
    SHARED_MEMORY_CAUSE:
        "Data-loader workers and NCCL pass tensors through /dev/shm, which is 64 MB in a container.",
        "Data-loader workers pass tensors through the paging file.";
    SHARED_MEMORY_FIX:
        "Give the container `--shm-size=8g` or `--ipc=host`, or use no workers.",
        "Enlarge the paging file, or use no workers.";
    FULL_DISK_FIX:
        "Free some space, or point HF_HOME and TMPDIR at a larger disk.",
        "Free some space, or point HF_HOME and TMP at a larger disk.";
    CUDA_LIBRARY_FIX:
        "Install the framework again with its CUDA packages, and check LD_LIBRARY_PATH.",
        "Install the framework again, and Microsoft's Visual C++ Redistributable.";
    NOT_EXECUTABLE_CAUSE:
        "A script that it names lacks the executable bit.",
        "A file that it names is not a program for Windows, or has no `#!` line.";
    NOT_EXECUTABLE_FIX:
        "Run `git update-index --chmod=+x` on the script, or name its interpreter.",
        "Name its interpreter.";
}

// Files.
advice! {
    TEMPORARY_FOLDER:
        "Set TMPDIR to a writable folder on a disk that has room.",
        "Set TMP to a writable folder on a disk that has room.";
    WORKERS_FOLDER:
        "Set TMPDIR to a folder that the workers can write.",
        "Set TMP to a folder that the workers can write.";
    UNWRITABLE:
        "Check that its folder is writable and that the disk has room.",
        "Check that it is writable, that no program has it open, and that the disk has room.";
    FULL_OUTPUT:
        "Send it to a disk that has room, and check `ulimit -f`.",
        "Send it to a disk that has room.";
}
