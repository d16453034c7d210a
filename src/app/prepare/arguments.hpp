// The options that `plan` and `run` share.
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
  Strings act_inputs;  // Those of act's files, which count only for an event that declares them.
  // `with_argument_files` adds what these hold to the lists above.
  Strings input_files;
  Strings secret_files;
  Strings variable_files;
  Strings environment_files;
  // `with_argument_files` lists here the files that may hold secrets or variables. They stay out of the
  // snapshot.
  Strings private_files;

  Strings jobs;
  Strings matrix;

  Strings runners;
  Strings platforms;
  std::vector<Platform> act_platforms;  // Those of .actrc files.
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
  bool allow_root = false;
  bool share_credentials = false;

  // Not `plan`'s.
  bool logs = false;
  bool strict = false;
  bool pause_on_failure = false;
};

// The value of an option such as --cpus. An empty text gives the fallback.
Result<int> parse_count(const std::string& text, std::string_view option, int fallback);

// The `KEY=VALUE`s of one option, in their order.
Result<workflow::Pairs> parse_pairs(const Strings& items, std::string_view option);
// The same as a map, in which the last wins.
Result<StringMap> parse_map(const Strings& items, std::string_view option);

// Flags win over the configuration.
Result<run::Options> make_run_options(const Arguments& arguments, const Settings& settings);
Result<StringMap> find_mirrors(const Arguments& arguments, const Settings& settings);

}  // namespace wheelmill::app
