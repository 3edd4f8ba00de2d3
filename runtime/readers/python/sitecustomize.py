"""Runs when any Python starts with this folder on PYTHONPATH, and arms the reader in the right process."""

import os
import sys


def run_shadowed_sitecustomize() -> None:
    """Run the `sitecustomize` that this one hides, if there is one."""
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, ours)


def start() -> None:
    from cli2mcp_reader import hooks

    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]
    hooks.arm()
    run_shadowed_sitecustomize()


start()
