// The arguments of `plan` and `run`, and their conversion to the engine's options.
//
// The values are kept as the user typed them, so that a run's recipe can save them for `rerun`.
// cli/options/run_options.cpp defines the flag for each field.
#pragma once

#include "app/config/settings.hpp"
#include "app/prepare/compile_flags.hpp"
#include "app/prepare/platforms.hpp"
#include "run/run.hpp"

namespace wheelmill::app {

struct Arguments {
  std::string workflow;
  std::string workflow_path;  // -W
  bool json = false;
  bool act = false;

  std::string event;
  std::string activity;
  std::string event_file;
  std::string ref;
  std::string base;
  std::string repository;
  Strings inputs;
  Strings secrets;
  Strings variables;
  Strings environment;
  Strings act_inputs;  // Inputs from act's files. They apply only if the event declares them.
  // `with_argument_files` adds the contents of these files to the lists above.
  Strings input_files;
  Strings secret_files;
  Strings variable_files;
  Strings environment_files;
  // The files that may hold secrets or variables, which stay out of the source snapshot. Set by
  // `with_argument_files`.
  Strings private_files;

  Strings jobs;
  Strings matrix;
  bool only_runnable = false;

  Strings runners;
  Strings platforms;
  std::vector<Platform> act_platforms;  // From .actrc files.
  std::string backend;
  std::string parallel;
  CompileFlags compile_flags;
  Strings images;
  Strings allowed_options;
  Strings dropped_options;
  bool allow_docker = false;
  Strings mirrors;
  Strings mounts;
  bool offline = false;
  bool no_compile_cache = false;
  bool no_builtin = false;
  bool no_sandbox = false;
  bool allow_root = false;
  bool share_credentials = false;

  // `plan` does not have these options.
  remote::Choice remote;
  Strings compile_on;
  bool logs = false;
  bool strict = false;
  bool pause_on_failure = false;
};

// Parses the value of an option such as --cpus. Returns `fallback` if the text is empty.
Result<int> parse_count(const std::string& text, std::string_view option, int fallback);

// Parses the KEY=VALUE items of one option, and keeps their order.
Result<workflow::Pairs> parse_pairs(const Strings& items, std::string_view option);
// Like `parse_pairs`, but returns a map. If a key is repeated, its last value counts.
Result<StringMap> parse_map(const Strings& items, std::string_view option);

// Flags override the configuration file.
Result<run::Options> make_run_options(const Arguments& arguments, const Settings& settings);
Result<StringMap> find_mirrors(const Arguments& arguments, const Settings& settings);

}  // namespace wheelmill::app
