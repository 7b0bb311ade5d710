"""gpu-ci ends each `sitecustomize` that it writes with this."""

import os
import sys


def run_the_users_sitecustomize() -> None:
    """Steps off the path, and imports the module that this one was hiding."""
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


run_the_users_sitecustomize()
