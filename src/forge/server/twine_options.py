"""Keeps `twine upload` on the forge. A step that passes these options loads this file as `sitecustomize`.

--repository-url would bypass the forge, and twine rejects --skip-existing for any URL except PyPI's.
The forge must also be told when --repository or --repository-url names an index other than PyPI.
"""

import argparse
import os
import sys


def is_twine_upload() -> bool:
    program = sys.argv[0]
    if program == "-m":
        # Before Python 3.10, the name of the module is not available this early.
        program = getattr(sys, "orig_argv", ["twine", *sys.argv[1:]])[-len(sys.argv)]
    return os.path.basename(program) in ("twine", "-mtwine") and "upload" in sys.argv[1:3]


def keep_upload_local() -> None:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--skip-existing", action="store_true")
    parser.add_argument("--repository-url", nargs="?")
    options, sys.argv[1:] = parser.parse_known_args(sys.argv[1:])
    # This option stays in the arguments, because it also chooses the login.
    parser.add_argument("-r", "--repository", nargs="?", default="pypi")
    repository = parser.parse_known_args(sys.argv[1:])[0].repository

    url = os.environ.get("TWINE_REPOSITORY_URL", "")
    if options.repository_url:
        url = url.replace("/other-index/", "/")
        is_other_index = not options.repository_url.lower().startswith("https://upload.pypi.org/")
    else:
        is_other_index = repository != "pypi"
    if is_other_index and not url.endswith("/other-index/"):
        url += "other-index/"
    os.environ["TWINE_REPOSITORY_URL"] = url + ("skip-existing/" if options.skip_existing else "")


def run_shadowed_sitecustomize() -> None:
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [directory for directory in sys.path if os.path.abspath(directory) != here]
    own = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = own


if getattr(sys, "argv", None) and is_twine_upload():
    keep_upload_local()
run_shadowed_sitecustomize()
