#include "agent/containers/options.hpp"

#include <algorithm>
#include <cctype>

namespace wheelmill::agent {
namespace {

constexpr int max_ports = 100;

std::string long_name(std::string_view name, const OptionSyntax& syntax) {
  for (const auto alias : split_words(syntax.aliases)) {
    if (alias.substr(0, alias.find('=')) == name) return std::string(alias.substr(name.size() + 1));
  }
  return std::string(name);
}

// A negative number is a value, not an option.
bool is_option(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && word != "--" &&
         std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

// "-it" is two options. "-eA=1" is one option with a value.
Result<> add_short_options(std::string_view word, const OptionSyntax& syntax,
                           std::vector<ContainerOption>& options) {
  for (size_t i = 1; i < word.size(); ++i) {
    auto& option = options.emplace_back(ContainerOption{long_name(word.substr(i, 1), syntax)});
    if (option.name.size() == 1) return fail("unknown container option -{}", option.name);
    const auto rest = word.substr(i + 1);
    if (is_listed(syntax.switches, option.name) && !rest.starts_with('=')) continue;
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

const OptionSyntax create_syntax{
    "detach disable-content-trust env-host help http-proxy init interactive no-healthcheck no-hostname "
    "no-hosts "
    "oom-kill-disable passwd privileged publish-all quiet read-only read-only-tmpfs replace rm rmi rootfs "
    "sig-proxy tls-verify tty unsetenv-all use-api-socket",
    "a=attach c=cpu-shares d=detach e=env h=hostname i=interactive l=label m=memory p=publish P=publish-all "
    "q=quiet t=tty u=user v=volume w=workdir net=network net-alias=network-alias",
    false};

const OptionSyntax global_syntax{"debug help noout remote syslog tls tlsverify transient-store version",
                                 "c=context D=debug h=help H=host l=log-level r=remote v=version", false};

std::string ContainerOption::word() const {
  return value ? fmt::format("--{}={}", name, *value) : "--" + name;
}

bool ParsedArguments::has(std::string_view name) const {
  return std::ranges::any_of(options, [&](const ContainerOption& option) {
    return option.name == name && !is_listed("0 f false", to_lower(option.value.value_or("true")));
  });
}

Strings ParsedArguments::values(std::string_view name) const {
  Strings found;
  for (const auto& option : options) {
    if (option.name == name) found.push_back(option.value.value_or(""));
  }
  return found;
}

std::string ParsedArguments::value(std::string_view name) const {
  const auto all = values(name);
  return all.empty() ? "" : all.back();
}

Result<ParsedArguments> parse_arguments(std::span<const std::string> words, const OptionSyntax& syntax) {
  ParsedArguments parsed;
  bool only_operands = false;
  for (size_t i = 0; i < words.size(); ++i) {
    const auto& word = words[i];
    if (only_operands || !is_option(word)) {
      if (only_operands || word != "--") parsed.operands.push_back(word);
      only_operands |= word == "--" || !syntax.is_interspersed;
      continue;
    }
    if (word.starts_with("--")) {
      const size_t equals = word.find('=');
      parsed.options.push_back({long_name(word.substr(0, equals).substr(2), syntax)});
      if (equals != std::string::npos) parsed.options.back().value = word.substr(equals + 1);
    } else {
      TRY(add_short_options(word, syntax, parsed.options));
    }
    auto& option = parsed.options.back();
    if (!option.value && !is_listed(syntax.switches, option.name) && i + 1 < words.size() &&
        !is_option(words[i + 1]))
      option.value = words[++i];
  }
  return parsed;
}

bool is_listed(std::string_view list, std::string_view word) {
  return std::ranges::any_of(split_words(list), [&](std::string_view item) {
    return item.ends_with('*') ? word.starts_with(item.substr(0, item.size() - 1)) : word == item;
  });
}

StringMap parse_assignments(std::span<const std::string_view> assignments, const StringMap& inherited) {
  StringMap variables;
  for (const auto assignment : assignments) {
    const size_t equals = assignment.find('=');
    const std::string name(trim(assignment.substr(0, equals)));
    if (name.empty() || name.starts_with('#')) continue;
    if (equals != std::string_view::npos) {
      variables[name] = assignment.substr(equals + 1);
    } else if (const auto found = inherited.find(name); found != inherited.end()) {
      variables[name] = found->second;
    }
  }
  return variables;
}

Result<std::vector<PortMapping>> parse_ports(std::string_view text) {
  const size_t slash = std::min(text.find('/'), text.size());
  const auto parts = split(trim(text.substr(0, slash)), ':');
  const auto inner = port_range(parts.back());
  const auto outer_text = parts.size() > 1 ? parts[parts.size() - 2] : "";
  const auto outer = outer_text.empty() ? std::pair(0, 0) : port_range(outer_text);
  if (!inner || !outer || (outer->first != 0 && outer->second - outer->first != inner->second - inner->first))
    return fail("invalid port \"{}\"", text).help("expected a form such as 6379, 8080:80 or 53:53/udp");
  if (inner->second - inner->first >= max_ports)
    return fail("the range {} has more than {} ports", text, max_ports);

  std::vector<PortMapping> ports;
  for (int offset = 0; inner->first + offset <= inner->second; ++offset) {
    ports.push_back({outer->first == 0 ? 0 : outer->first + offset,
                     fmt::format("{}{}", inner->first + offset, trim(text.substr(slash)))});
  }
  return ports;
}

}  // namespace wheelmill::agent
