#include "cli/examples.hpp"

#include <fmt/core.h>

#include <array>

namespace wheelmill::cli {
namespace {

constexpr auto all_examples = std::to_array<Example>({
    {"", "Write a workflow for the extension in this directory", "init --torch 2.11 --python 3.12"},
    {"", "Run it, and rehearse its release", "run wheels --ref refs/tags/v1.0"},
    {"", "Serve the wheels to pip", "serve"},
    {"init", "For the three newest releases of torch", ""},
    {"init", "For one environment and one kind of GPU", "--torch 2.11 --cuda 13.0 --python 3.12 --arch 9.0"},
    {"matrix", "Every cell that exists", "--torch '>=2.7' --python '>=3.10'"},
    {"matrix", "Those that a release lacks", "--torch '>=2.9' --missing-from github:OWNER/NAME@v1.0"},
    {"check", "This repository's workflows and actions", ""},
    {"check", "One file, with the repairs that are safe", ".github/workflows/wheels.yml --fix"},
    {"plan", "What a tag would start", "wheels --event push --ref refs/tags/v1.0"},
    {"run", "One cell", "wheels --matrix python=3.12 --matrix torch=2.11"},
    {"run", "Rehearse a release; the tag need not exist", "wheels --ref refs/tags/v1.0"},
    {"run", "With act's files and flags", "--act -W .github/workflows/ci.yml -s TOKEN"},
    {"runs", "The last five", "--limit 5"},
    {"runs", "The summary of the latest", "latest"},
    {"logs", "What failed in the latest run", "--failed"},
    {"logs", "One job of run 7, as it goes on", "7 build --follow"},
    {"report", "The latest run, to send to someone", "--output report.html"},
    {"artifacts", "Copy the latest run's into dist", "--output dist"},
    {"rerun", "Only what failed, with fewer compiles at once", "--failed --cpus 4"},
    {"shell", "Enter the latest run's failed job", ""},
    {"shell", "Run one command in a job of run 7", "7 build -c 'ls build'"},
    {"eval", "With a context",
     R"x("startsWith(github.ref, 'refs/tags/')" --context 'github={"ref": "refs/tags/v1"}')x"},
    {"exec", "Build a wheel, and reuse what was compiled before", "-- pip wheel --no-build-isolation ."},
    {"wheel inspect", "Its tags, libraries and GPU code", "dist/demo-1.0-cp312-cp312-linux_x86_64.whl"},
    {"wheel audit", "Would these load into that torch, and run on these GPUs?",
     "dist --torch .venv --arch '8.0;9.0'"},
    {"wheel retag", "Put a label into the name and the metadata", "dist --local cu128torch2.9 --remove"},
    {"wheel retag", "Make wheels require the torch that their labels name", "dist --pin-torch"},
    {"wheel pick", "The one in dist that fits an environment", "dist --python .venv"},
    {"release list", "All that runs have published", ""},
    {"release push", "Show and audit what would go to GitHub", "v1.0 --dry-run"},
    {"release push", "Send it to a fork", "v1.0 --to OWNER/NAME"},
    {"release push", "Send an earlier rehearsal of the tag", "v1.0 --run 7"},
    {"release remove", "Forget a rehearsal", "v1.0"},
    {"index", "A site that links to the releases on GitHub", "--github --output site"},
    {"serve", "What runs have published", ""},
    {"serve", "A directory, for other machines too", "dist --host 0.0.0.0 --port 8000"},
    {"cache stats", "Its size", ""},
    {"cache gc", "Keep 5 GB, and nothing unused for a month", "--max-size 5G --max-age 30d"},
    {"cache explain", "Why this file missed", "csrc/attention.cu"},
    {"cache export", "What was used today, for another machine", "objects.cache --max-age 12h"},
    {"cache import", "Take in what another machine exported", "objects.cache"},
    {"doctor", "This machine, and the labels of this repository's workflows", ""},
    {"completions", "For each later bash that has bash-completion", "bash >> ~/.bash_completion"},
    {"completions", "For this fish", "fish | source"},
    {"manual", "Read it without installing it", "| man -l -"},
});

}  // namespace

std::string Example::line() const {
  return fmt::format("wheelmill{}{}{}{}", command.empty() ? "" : " ", command, rest.empty() ? "" : " ", rest);
}

std::vector<Example> examples_of(std::string_view command) {
  std::vector<Example> found;
  for (const auto& example : all_examples) {
    const bool is_below = example.command.starts_with(std::string(command) + " ");
    if (example.command == command ||
        (is_below && (found.empty() || found.back().command != example.command)))
      found.push_back(example);
  }
  return found;
}

}  // namespace wheelmill::cli
