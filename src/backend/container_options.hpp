// The `options` of a container, as `docker create` reads them.
#pragma once

#include <optional>
#include <vector>

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::backend {

struct ContainerOption {
  std::string name;  // The long one, without dashes.
  std::optional<std::string> value;

  // "--name=value".
  std::string word() const;
  bool operator==(const ContainerOption&) const = default;
};

Result<std::vector<ContainerOption>> parse_container_options(std::string_view text);

// "6379", "8080:80", "127.0.0.1:53:53/udp" or "8000-8002:8000-8002".
Result<std::vector<agent::PortMapping>> parse_ports(std::string_view text);

}  // namespace wheelmill::backend
