// Which back end takes a job, going by its `runs-on` labels.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "agent/protocol.hpp"
#include "base/error.hpp"

namespace wheelmill::backend {

enum class Backend { sandbox, host };

std::string_view name_of(Backend backend);
Result<Backend> parse_backend(std::string_view name);

struct Runners {
  std::map<std::string, Backend> mapped;  // By label, in lower case.
  Backend usual = Backend::sandbox;       // For the labels that mean this machine.
  std::string arch;                       // This machine's, as `runner.arch`.
};

// Every label must be mapped or mean this machine.
Result<Backend> choose_backend(const Runners& runners, const Strings& labels);

// How the place differs from what the labels promise on GitHub.
Strings differences(const Strings& labels, const agent::JobPlace& place);

}  // namespace wheelmill::backend
