// Parses YAML in the same way as GitHub: one document, the YAML 1.2 core schema, and aliases but no merge
// keys. The result is our own tree type, which keeps positions for errors and keeps libyaml out of other
// files.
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
  std::vector<Yaml> children;  // In a mapping, keys and values alternate.

  // The members below are set only for a scalar.
  std::string text;
  json::Value value;
  Cursor source;  // Covers the scalar in the file, including quotes, escapes and indentation.
};

// The returned tree points into `text`. Fails if the document, with aliases expanded, exceeds GitHub's limits
// on depth or size.
Result<Yaml> parse_yaml(std::string_view text);

}  // namespace wheelmill::workflow
