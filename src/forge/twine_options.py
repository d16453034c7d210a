"""Is `sitecustomize` in a step that gives twine an option which the local index cannot meet as it is.

--repository-url would send the upload past it, and twine refuses --skip-existing for any address but PyPI's.
"""

import os
import sys


def is_twine_upload() -> bool:
    program = sys.argv[0]
    if program == "-m":
        # Before Python 3.10 the module's name cannot be had this early.
        program = getattr(sys, "orig_argv", ["twine", *sys.argv[1:]])[-len(sys.argv)]
    return os.path.basename(program) in ("twine", "-mtwine") and "upload" in sys.argv[1:3]


def keep_upload_local() -> None:
    kept = []
    arguments = iter(sys.argv)
    for argument in arguments:
        if argument == "--skip-existing":
            os.environ["TWINE_REPOSITORY_URL"] = os.environ.get("TWINE_REPOSITORY_URL", "") + "skip-existing/"
        elif argument == "--repository-url":
            next(arguments, None)
        elif not argument.startswith("--repository-url="):
            kept.append(argument)
    sys.argv[:] = kept


def run_the_hidden_sitecustomize() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != here]
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = own


if getattr(sys, "argv", None) and is_twine_upload():
    keep_upload_local()
run_the_hidden_sitecustomize()
