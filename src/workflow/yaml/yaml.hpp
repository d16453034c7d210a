// YAML as GitHub reads it: one document, the core schema of YAML 1.2, and aliases but no merge keys.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "expr/value.hpp"
#include "workflow/yaml/source.hpp"

namespace wheelmill::workflow {

enum class YamlKind { scalar, sequence, mapping };

struct YamlNode;
using Yaml = std::shared_ptr<const YamlNode>;  // An alias shares the node of its anchor.

struct YamlNode {
  YamlKind kind = YamlKind::scalar;
  Span span;
  std::vector<Yaml> children;  // In a mapping, keys and values by turns.

  // Of a scalar.
  std::string text;
  json::Value value;
  Cursor source;  // Over the scalar in the file, with its quotes, escapes and indentation.
};

// The tree points into `text`. With its aliases expanded it is within GitHub's limits on depth and size.
Result<Yaml> parse_yaml(std::string_view text);

}  // namespace wheelmill::workflow
