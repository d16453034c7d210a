#include "workflow/load.hpp"

#include "workflow/model/jobs.hpp"
#include "workflow/model/triggers.hpp"
#include "workflow/schema/schema.hpp"
#include "workflow/yaml/document.hpp"

namespace wheelmill::workflow {

LoadedWorkflow load_workflow(const std::string& file, std::string_view bytes) {
  LoadedWorkflow loaded;
  Findings findings(file, loaded);
  auto root = read_document(bytes, workflow_schema(), loaded.text, findings);
  auto defaults = take(root, "defaults");
  loaded.workflow = {.file = file,
                     .name = root["name"].text,
                     .description = root["description"].text,
                     .run_name = take(root, "run-name"),
                     .triggers = build_triggers(take(root, "on"), findings),
                     .env = take(root, "env"),
                     .run_defaults = take(defaults, "run"),
                     .concurrency = take(root, "concurrency"),
                     .permissions = take(root, "permissions"),
                     .cache_mode = take(root, "cache-mode")};
  add_jobs(loaded.workflow, take(root, "jobs"), findings);
  findings.finish();
  return loaded;
}

}  // namespace wheelmill::workflow
