#!/usr/bin/env python3
"""Compare the findings of `wheel audit` with those of auditwheel and abi3audit, on a directory of wheels."""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any


def run_json(*command: str | Path) -> Any:
    """Return the JSON that a tool prints, or None if it prints none."""
    done = subprocess.run(command, capture_output=True, text=True)
    try:
        return json.loads(done.stdout)
    except ValueError:
        print(f"{command[0]} failed: {done.stderr.strip()[-300:]}", file=sys.stderr)
        return None


def manylinux_version(tag: str | None) -> tuple[int, int] | None:
    found = re.match(r"manylinux_(\d+)_(\d+)", tag or "")
    return (int(found[1]), int(found[2])) if found else None


def libraries_outside_tag(report: Any, tags: list[str]) -> list[str]:
    """Return the libraries that auditwheel finds neither in the wheel nor in the policy of its oldest tag."""
    aliases = {"manylinux1": (2, 5), "manylinux2010": (2, 12), "manylinux2014": (2, 17)}
    platforms = [tag.rpartition("-")[2] for tag in tags]
    versions = [manylinux_version(name) or aliases.get(name.partition("_")[0]) for name in platforms]
    oldest = min(filter(None, versions), default=None)
    if oldest is None:
        return sorted(report["external_libs"])
    for policy, changes in report["policy_upgrades"].items():
        if manylinux_version(policy) == oldest:
            return sorted(changes.get("libs_to_eliminate", []))
    return []


def compare_with_auditwheel(report: Any, facts: Any, findings: list[Any]) -> dict[str, tuple[Any, Any]]:
    """Return our answer and auditwheel's for each question."""
    providers = facts["external_libraries"]
    external = libraries_outside_tag(report, facts["tags"])
    # auditwheel does not know torch, CUDA or a wheel's requirements, so it also lists their libraries.
    unprovided = [name for name in external if providers.get(name) is None]
    answers: dict[str, tuple[Any, Any]] = {
        "external libraries": (
            sorted(name for name, provider in providers.items() if provider != "system"),
            external,
        ),
        "missing-library": (any(one["rule"] == "missing-library" for one in findings), bool(unprovided)),
    }
    if ours := manylinux_version(facts["manylinux"]):
        answers["oldest manylinux"] = (ours, manylinux_version(report["sym_tag"]))
    return answers


def breaks_stable_abi(report: Any) -> bool:
    results = [module["result"] for spec in report["specs"].values() for module in spec["wheel"]]
    return not all(result["is_abi3"] and result["is_abi3_baseline_compatible"] for result in results)


def compare(wheel: Path, options: argparse.Namespace) -> tuple[dict[str, tuple[Any, Any]], list[Any]]:
    """Return the pairs of answers, and the audit's findings."""
    findings = run_json(options.wheelmill, "wheel", "audit", "--json", wheel)["findings"]
    facts = run_json(options.wheelmill, "wheel", "inspect", "--json", wheel)
    answers: dict[str, tuple[Any, Any]] = {}
    if "linux" in wheel.name.rpartition("-")[2]:
        # Without --ldpaths, the answer would depend on the libraries of this machine.
        report = run_json(options.auditwheel, "show", "--json", "--ldpaths", "/nonexistent", wheel)
        if report and "external_libs" in report:
            answers |= compare_with_auditwheel(report, facts, findings)
        else:
            print(f"{wheel.name}: auditwheel has no answer: {report}")
    if "-abi3-" in wheel.name:
        if report := run_json(options.abi3audit, "--report", wheel):
            ours = any(one["rule"] == "stable-abi" for one in findings)
            answers["stable-abi"] = (ours, breaks_stable_abi(report))
        else:
            print(f"{wheel.name}: abi3audit has no answer")
    return answers, findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="a directory of wheels, for example from `pip download`")
    parser.add_argument("--wheelmill", required=True)
    parser.add_argument("--auditwheel", default=shutil.which("auditwheel"))
    parser.add_argument("--abi3audit", default=shutil.which("abi3audit"))
    options = parser.parse_args()
    if not options.auditwheel or not options.abi3audit:
        parser.error("this needs auditwheel and abi3audit from PyPI, on PATH or as options")
    wheels = sorted(options.directory.rglob("*.whl"))
    if not wheels:
        parser.error(f"{options.directory} has no wheels")

    compared, agreed, positive = Counter[str](), Counter[str](), Counter[str]()
    with_errors = 0
    for wheel in wheels:
        answers, findings = compare(wheel, options)
        for question, (ours, theirs) in answers.items():
            compared[question] += 1
            agreed[question] += ours == theirs
            positive[question] += bool(theirs)
            if ours != theirs:
                print(f"{wheel.name}: {question}: {ours}, but the other tool has {theirs}", flush=True)
        errors = [one for one in findings if one["severity"] == "error"]
        with_errors += bool(errors)
        for error in errors:
            print(f"{wheel.name}: error {error['rule']}: {error['message']}", flush=True)

    print("\n| Question | Wheels | The other tool finds something | Same answer |\n|---|---|---|---|")
    for question, count in compared.items():
        print(f"| {question} | {count} | {positive[question]} | {agreed[question]} |")
    print(f"\n{with_errors} of {len(wheels)} wheels have an error")
    return 0 if agreed == compared else 1


if __name__ == "__main__":
    sys.exit(main())
