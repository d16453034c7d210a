// An action's `action.yml` as types, and the reader for it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "workflow/load.hpp"
#include "workflow/model/model.hpp"

namespace wheelmill::workflow {

struct ActionInput {
  Word name;
  std::string description;
  bool required = false;  // GitHub's runner leaves it to the action to enforce this.
  Template default_value;
  std::optional<std::string> deprecation_message;
  std::vector<Word> ignored_keys;  // The runner takes any key here.
};

// What runs before or after a job's steps.
struct Hook {
  std::string entry;   // A script for node, an entry point for docker.
  Template condition;  // Unlike a step's `if`, an absent one means always().
};

struct CompositeAction {
  std::vector<Step> steps;
};

struct NodeAction {
  int version = 0;  // 20 for "node20".
  std::string main;
  std::optional<Hook> pre;
  std::optional<Hook> post;
};

struct DockerAction {
  std::string image;  // "docker://IMAGE", or the path of a Dockerfile.
  std::string entrypoint;
  Template args;
  Template env;
  std::optional<Hook> pre;
  std::optional<Hook> post;
};

struct Action {
  std::string file;
  std::string name;
  std::string description;
  std::vector<ActionInput> inputs;
  std::vector<Output> outputs;  // Only a composite action's have a value.
  std::variant<CompositeAction, NodeAction, DockerAction> runs;
};

struct LoadedAction : Diagnostics {
  Action action;  // After an error it holds what could be read, and must not be run.
};

LoadedAction load_action(const std::string& file, std::string_view bytes);

}  // namespace wheelmill::workflow
