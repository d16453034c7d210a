// Parses a container's `options` as `docker create` does. Every spelling of an option gets one normal form,
// so that container_policy.hpp can check it reliably.
#pragma once

#include <optional>
#include <vector>

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::backend {

struct ContainerOption {
  std::string name;  // The long name, without leading dashes.
  std::optional<std::string> value;

  // Returns "--name=value", or "--name" if there is no value.
  std::string word() const;
  bool operator==(const ContainerOption&) const = default;
};

Result<std::vector<ContainerOption>> parse_container_options(std::string_view text);

// Accepts forms such as "6379", "8080:80", "127.0.0.1:53:53/udp" and "8000-8002:8000-8002".
Result<std::vector<agent::PortMapping>> parse_ports(std::string_view text);

}  // namespace wheelmill::backend
