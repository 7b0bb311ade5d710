"""Starts gpu-ci's import hook, and then the start-up module that this one hides."""

import os
import sys

__import__("_gpu_ci_own_code")

FOLDER = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]
this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError as error:
    if error.name != __name__:
        raise
finally:
    sys.modules.setdefault(__name__, this)
