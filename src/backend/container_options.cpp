#include "backend/container_options.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "backend/arguments.hpp"

namespace wheelmill::backend {
namespace {

constexpr int max_ports = 100;

constexpr std::array<std::pair<std::string_view, std::string_view>, 16> option_aliases{
    {{"a", "attach"},
     {"c", "cpu-shares"},
     {"d", "detach"},
     {"e", "env"},
     {"h", "hostname"},
     {"i", "interactive"},
     {"l", "label"},
     {"m", "memory"},
     {"p", "publish"},
     {"P", "publish-all"},
     {"t", "tty"},
     {"u", "user"},
     {"v", "volume"},
     {"w", "workdir"},
     {"net", "network"},
     {"net-alias", "network-alias"}}};

constexpr std::array<std::string_view, 10> switches{
    "detach",    "init", "interactive", "no-healthcheck", "oom-kill-disable", "privileged", "publish-all",
    "read-only", "rm",   "tty"};

std::string long_name(std::string_view name) {
  const auto* found = std::ranges::find(option_aliases, name, [](const auto& pair) { return pair.first; });
  return std::string(found == option_aliases.end() ? name : found->second);
}

bool is_switch(const std::string& name) { return std::ranges::count(switches, name) > 0; }

// A negative number is a value, not an option.
bool is_option(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

// "-it" is two options. "-eA=1" is one option with a value.
Result<> add_short_options(std::string_view word, std::vector<ContainerOption>& options) {
  for (size_t i = 1; i < word.size(); ++i) {
    auto& option = options.emplace_back(ContainerOption{long_name(word.substr(i, 1))});
    if (option.name.size() == 1) return fail("unknown container option -{}", option.name);
    const auto rest = word.substr(i + 1);
    if (is_switch(option.name) && !rest.starts_with('=')) continue;
    if (!rest.empty()) option.value = rest.substr(rest.starts_with('=') ? 1 : 0);
    break;
  }
  return {};
}

std::optional<std::pair<int, int>> port_range(std::string_view text) {
  const auto ends = split(text, '-');
  const auto first = parse_integer(ends.front()).value_or(-1);
  const auto last = parse_integer(ends.back()).value_or(-1);
  if (ends.size() > 2 || first < 0 || last < first || last > 65535) return std::nullopt;
  return std::pair<int, int>(first, last);
}

}  // namespace

std::string ContainerOption::word() const {
  return value ? fmt::format("--{}={}", name, *value) : "--" + name;
}

Result<std::vector<ContainerOption>> parse_container_options(std::string_view text) {
  std::vector<ContainerOption> options;
  for (auto& word : split_arguments(replace_all(text, "\r", " "))) {
    if (!is_option(word) || word == "--") {
      if (options.empty() || options.back().value || is_switch(options.back().name)) {
        return fail("unexpected \"{}\" in the container's options: it belongs to no option", word)
            .help(
                "put a value that contains spaces in double quotes; as on GitHub, single quotes do not work");
      }
      options.back().value = std::move(word);
    } else if (!word.starts_with("--")) {
      TRY(add_short_options(word, options));
    } else {
      const size_t equals = word.find('=');
      auto& option = options.emplace_back(ContainerOption{long_name(word.substr(0, equals).substr(2))});
      if (equals != std::string::npos) option.value = word.substr(equals + 1);
    }
  }
  return options;
}

Result<std::vector<agent::PortMapping>> parse_ports(std::string_view text) {
  const size_t slash = std::min(text.find('/'), text.size());
  const auto parts = split(trim(text.substr(0, slash)), ':');
  const auto inner = port_range(parts.back());
  const auto outer_text = parts.size() > 1 ? parts[parts.size() - 2] : "";
  const auto outer = outer_text.empty() ? std::pair(0, 0) : port_range(outer_text);
  if (!inner || !outer || (outer->first != 0 && outer->second - outer->first != inner->second - inner->first))
    return fail("invalid port \"{}\"", text).help("expected a form such as 6379, 8080:80 or 53:53/udp");
  if (inner->second - inner->first >= max_ports)
    return fail("the range {} has more than {} ports", text, max_ports);

  std::vector<agent::PortMapping> ports;
  for (int offset = 0; inner->first + offset <= inner->second; ++offset) {
    ports.push_back({outer->first == 0 ? 0 : outer->first + offset,
                     fmt::format("{}{}", inner->first + offset, trim(text.substr(slash)))});
  }
  return ports;
}

}  // namespace wheelmill::backend
