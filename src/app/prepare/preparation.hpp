// From the command line to a plan: what `plan` and `run` both do first.
#pragma once

#include <memory>

#include "app/notify.hpp"
#include "app/prepare/arguments.hpp"
#include "app/prepare/workflow_file.hpp"
#include "run/prepare/github_context.hpp"
#include "store/runs/recipe.hpp"
#include "workflow/load.hpp"

namespace wheelmill::app {

// Its parts point into each other, so it stays where it is made.
struct Preparation {
  const store::Recipe* earlier = nullptr;
  Notify notify;
  Settings settings;
  run::Options options;
  StringMap mirrors;
  WorkflowFile file;
  store::Definition definition;
  run::Replacements replacements;
  workflow::LoadedWorkflow loaded;  // With the replacements made.
  store::Source source;
  Strings private_files;  // They stay out of the snapshot.
  run::TriggerContext trigger_context{loaded.workflow, source};
  int64_t started_ms = 0;  // Of the first attempt.
  json::Value variables;
  plan::Plan plan;
  std::optional<run::Callees> callees;

  // With `github`, `inputs` and `vars`, from the source and the occasion as they now are.
  expr::Scope scope() const;
  // What would keep `run` from starting.
  std::vector<Error> obstacles();
  // Prints an error or warning, with its line when it is the workflow's or wheelmill.toml's.
  void report(const Error& error, std::string_view severity = "error") const;
};

// Null after it has printed what is wrong. With `earlier`, the source and the files are that run's.
std::unique_ptr<Preparation> prepare(const Arguments& given, const Notify& notify,
                                     const store::Recipe* earlier = nullptr);

}  // namespace wheelmill::app
