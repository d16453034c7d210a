// Loads an `action.yml` file into types. It shares the schema checks and the Step type with workflows, so the
// steps of a composite action can be run and checked like a job's.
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
  bool required = false;  // GitHub's runner does not enforce this; the action has to.
  Template default_value;
  std::optional<std::string> deprecation_message;
  std::vector<Word> ignored_keys;  // Unknown keys of the input. GitHub's runner accepts and ignores them.
};

// An action's `pre` or `post` code, which runs before or after the job's steps.
struct Hook {
  std::string entry;   // The script of a Node action, or the entry point of a Docker action.
  Template condition;  // If absent, it means always(). For a step's `if`, absent means success().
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
  std::vector<Output> outputs;  // Only the outputs of a composite action have a `value`.
  std::variant<CompositeAction, NodeAction, DockerAction> runs;
};

struct LoadedAction : Diagnostics {
  Action action;  // Incomplete if there are errors. Do not run it in that case.
};

LoadedAction load_action(const std::string& file, std::string_view bytes);

}  // namespace wheelmill::workflow
