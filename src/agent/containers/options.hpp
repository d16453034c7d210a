// Parses the options of docker and podman. Every spelling of an option gets one normal form, so that
// policy.hpp can check it reliably.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

struct ContainerOption {
  std::string name;  // The long name, without leading dashes.
  std::optional<std::string> value;

  // Returns "--name=value", or "--name" if there is no value.
  std::string word() const;
  bool operator==(const ContainerOption&) const = default;
};

// The options of one subcommand. Both lists are separated by spaces.
struct OptionSyntax {
  std::string_view switches;  // The long names of the options that take no value.
  std::string_view aliases;   // Items such as "f=force".
  // Whether options may follow an operand. They may not if the operands include a container's command.
  bool is_interspersed = true;
};

// The syntax of `create` and `run`.
extern const OptionSyntax create_syntax;
// The syntax of the options that come before the subcommand.
extern const OptionSyntax global_syntax;

struct ParsedArguments {
  std::vector<ContainerOption> options;
  Strings operands;

  // Whether a switch is given, and is not set to false.
  bool has(std::string_view name) const;
  Strings values(std::string_view name) const;
  // Returns the option's last value, or an empty string.
  std::string value(std::string_view name) const;
};

Result<ParsedArguments> parse_arguments(std::span<const std::string> words, const OptionSyntax& syntax);

// Accepts forms such as "6379", "8080:80", "127.0.0.1:53:53/udp" and "8000-8002:8000-8002".
Result<std::vector<PortMapping>> parse_ports(std::string_view text);

// `list` is separated by spaces. An item that ends in `*` matches any word with that prefix.
bool is_listed(std::string_view list, std::string_view word);

// Returns the environment variables that an option named "env" or the text of an env file sets. A name
// without a value takes its value from `inherited`.
StringMap parse_assignments(std::span<const std::string_view> assignments, const StringMap& inherited);

}  // namespace wheelmill::agent
