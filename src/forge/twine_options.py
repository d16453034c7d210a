"""Is `sitecustomize` in a step that gives twine an option which the local index cannot meet as it is.

--repository-url would send the upload past it, and twine refuses --skip-existing for any address but PyPI's.
"""

import os
import sys


def is_twine_upload():
    before = (
        getattr(sys, "orig_argv", ["twine"])[: -len(sys.argv) + 1] if sys.argv[0] == "-m" else sys.argv[:1]
    )
    return "upload" in sys.argv[1:3] and (not before or os.path.basename(before[-1]) in ("twine", "-mtwine"))


def keep_upload_local():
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


def run_the_hidden_sitecustomize():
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
