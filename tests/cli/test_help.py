"""--help, the man page and the completions, with the real shells and the real man."""

import os
import re
import shlex
import shutil
import subprocess

import pytest

# Completes each line of standard input as a typed Tab would, and prints the candidates on one line.
ZSH = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "PS1=; fpath=($PWD/completions \$fpath); autoload compinit; compinit -u -D; source capture.zsh"
while IFS= read -r line; do
  zpty -w -n shell "$line"$'\t'
  zpty -r shell output '*<done>*'
  print -r -- ${${(M)${(f)${output//$'\r'}}:#*<found>*}#*<found>}
done
zpty -d shell
"""
CAPTURE = r"""
compadd() {
  if (( ${@[(I)-[OAD]]} )); then builtin compadd "$@"; return; fi
  local -a found
  builtin compadd -O found "$@"
  print -r -- $'\n'"<found>$found"
  builtin compadd "$@"
}
finish() { zle complete-word; BUFFER=; print '\n<'done'>' }
zle -N finish
bindkey '^I' finish
unsetopt autolist automenu
"""
BASH = r"""
source completions/_wheelmill
compopt() { echo -n $(if [[ $2 == dirnames ]]; then compgen -d; else compgen -f; fi) ''; }
while IFS= read -r line; do
  read -ra COMP_WORDS <<< "$line"
  [[ $line != *' ' ]] || COMP_WORDS+=('')
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  _wheelmill wheelmill "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
done
"""
FISH = r"""
source completions/_wheelmill
while read -l line; echo (complete -C $line | string split -f1 \t); end
"""
COMPLETED = {
    "wheelmill ma": {"matrix", "manual"},
    "wheelmill wheel ": {"inspect", "audit", "retag", "pick"},
    "wheelmill wheel audit --st": {"--strict"},
    "wheelmill run --job check --secret-": {"--secret-file"},
    "wheelmill check --format ": {"text", "json", "sarif", "github"},
    "wheelmill completions z": {"zsh"},
    "wheelmill check --facts ": {".github", "completions"},
    "wheelmill run --cpus ": set(),
}


@pytest.fixture(scope="module")
def helps(build):
    """Each command's --help, by the command's full name."""

    def walk(*words):
        text = subprocess.check_output([build / "bin/wheelmill", *words, "--help"], text=True)
        yield words, text
        listed = text.partition("Subcommands:")[2].partition("Examples:")[0]
        for name in re.findall(r"^  (\w+) ", listed, re.M):
            yield from walk(*words, name)

    return dict(walk())


def test_every_command_has_examples_that_parse(project, helps):
    assert ("release", "push") in helps
    for words, text in helps.items():
        examples = re.findall(r"^  wheelmill (.*)", text.partition("Examples:")[2], re.M)
        assert examples, f"{words} has no example"
        for example in examples:
            arguments = shlex.split(re.split(r" [|>]+ ", example)[0])
            assert tuple(arguments[: len(words)]) == words
            # An extra argument is reported after any other mistake, and keeps the command from running.
            arguments.insert([*arguments, "--"].index("--"), "--left-over")
            assert re.search("not expected: (-- )?--left-over\n", project.call(*arguments, status=2)), example


def test_the_version_and_the_hints(project):
    assert re.fullmatch(r"wheelmill \d+\.\d+\.\d+\n", project.call("--version"))
    assert "put -- before" in project.call("exec", "make", "-j4", status=2)
    assert "--help lists" in project.call("runs", "-j4", status=2)
    assert '"bash", "zsh" and "fish"' in project.call("completions", "csh", status=2)


def test_man_shows_every_option_and_example_with_no_warning(project, need, helps):
    command = [need(shutil.which("man"), "man"), "--warnings=w", "--local-file", "-"]
    variables = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "MANWIDTH": "200"}
    shown = subprocess.run(
        command, input=project.call("manual"), env=variables, capture_output=True, text=True
    )
    assert (shown.returncode, shown.stderr) == (0, "")
    for text in helps.values():
        for wanted in re.findall(r"--[a-z-]+|(?<=^  )wheelmill .*", text, re.M):
            assert wanted in shown.stdout


@pytest.mark.parametrize(
    ("shell", "driver"), [("bash", BASH), ("zsh", ZSH), ("fish", FISH)], ids=["bash", "zsh", "fish"]
)
def test_completions(project, need, shell, driver):
    script = project.call("completions", shell)
    project.write(
        {"completions/_wheelmill": script, "capture.zsh": CAPTURE, ".github/workflows/wheels.yml": ""}
    )
    lines = "".join(f"{line}\n" for line in [*COMPLETED, "wheelmill run whe", "wheelmill run --env-file cap"])
    command = [need(shutil.which(shell), shell), "-c", driver]
    done = subprocess.run(
        command, cwd=project.repo, env=project.env, input=lines, capture_output=True, text=True, timeout=60
    )
    assert done.stderr == ""
    *found, workflows, files = [
        {word.rstrip("/") for word in line.split()} for line in done.stdout.splitlines()
    ]
    # Shells differ on whether they offer hidden directories.
    assert [words - {".github"} for words in found] == [words - {".github"} for words in COMPLETED.values()]
    assert "wheels.yml" in workflows and "capture.zsh" in files


def test_json_flag_equals_format_json(project):
    project.commit_steps("- run: echo ${{ steps.no.outputs.x }}")
    project.write({"a-1-py3-none-any.whl": "no zip"})
    for command in (["check"], ["wheel", "audit", "."]):
        assert project.call(*command, "--json", status=1) == project.call(
            *command, "--format", "json", status=1
        )
        assert project.json(*command, status=1)["findings"]


@pytest.mark.parametrize(
    ("words", "meant"), [("reprot", "report"), ("wheel audti", "audit"), ("run --paralel=2", "--parallel")]
)
def test_a_misspelt_word_gets_a_suggestion(project, words, meant):
    assert f'did you mean "{meant}"?' in project.call(*words.split(), status=2)
