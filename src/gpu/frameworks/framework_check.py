"""Runs one operation on every visible GPU with the named framework, and prints one line of JSON."""

import sys

# `python -c` looks in the working directory first, where a checkout may have a json.py or a torch/.
sys.path[:] = [folder for folder in sys.path if folder]

import json

SIDE = 64
# Filled in as it becomes known, so that a failure still reports what came before it.
found = {}  # type: dict[str, object]


def torch_sums() -> "list[float]":
    import torch

    found.update(version=str(torch.__version__), cuda=torch.version.cuda)
    found.update(cpu_only=torch.version.cuda is None)
    if torch.version.cuda is None:
        return []
    # Raises with the reason, where is_available() only says no.
    torch.cuda.init()
    count = torch.cuda.device_count()
    matrices = (torch.ones(SIDE, SIDE, device=f"cuda:{i}") for i in range(count))
    return [float((ones @ ones).sum()) for ones in matrices]


def jax_sums() -> "list[float]":
    import pkgutil

    import jax
    import jaxlib

    plugins = [m.name for m in pkgutil.iter_modules() if m.name.startswith("jax_cuda")]
    built_in = "cuda" in getattr(jaxlib, "__version__", "")
    found.update(version=jax.__version__)
    try:
        devices = jax.devices("gpu")
    except RuntimeError:
        found.update(cpu_only=not plugins and not built_in)
        raise
    matrices = (jax.device_put(jax.numpy.ones((SIDE, SIDE)), gpu) for gpu in devices)
    return [float((ones @ ones).sum()) for ones in matrices]


def tensorflow_sums() -> "list[float]":
    import tensorflow as tf

    found.update(version=tf.__version__, cpu_only=not tf.test.is_built_with_cuda())
    found.update(cuda=tf.sysconfig.get_build_info().get("cuda_version"))
    # Otherwise an operation that cannot run on the GPU moves to the CPU in silence.
    tf.config.set_soft_device_placement(False)
    sums = []
    for gpu in tf.config.list_logical_devices("GPU"):
        with tf.device(gpu.name):
            ones = tf.ones((SIDE, SIDE))
            sums.append(float(tf.reduce_sum(tf.matmul(ones, ones))))
    return sums


def main(name: str) -> None:
    found.update(python=sys.executable)
    try:
        sums = globals()[name + "_sums"]()
        found.update(gpus=len(sums), wrong=any(total != SIDE**3 for total in sums))
    except Exception as error:  # noqa: BLE001 - whatever it raises is the finding
        missing = isinstance(error, ModuleNotFoundError) and error.name == name
        words = " ".join(str(error).split())
        found.update(missing=missing, error=type(error).__name__ + ": " + words[:300])
    print("\n" + json.dumps({"framework_check": found}), flush=True)


main(sys.argv[1])
