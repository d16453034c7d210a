// Parses a requirement such as `torch (>=2.4); python_version < "3.13"`, from a project or a wheel's
// METADATA. Environment markers are kept as text, because the machine that will install the wheel is not
// known.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wheel/packaging/label.hpp"

namespace wheelmill::wheel {

struct Requirement {
  std::string project;     // Normalised with `normal_project`.
  std::string specifiers;  // Such as ">=2.4,<3". Empty if any version is allowed, and for a URL.
  std::string marker;
  bool is_url = false;
};

// Never fails. Malformed specifiers give an error later, when they are used.
Requirement parse_requirement(std::string_view text);

// Returns the requirements on torch in a METADATA file, except those that belong to an extra.
std::vector<Requirement> torch_requirements(std::string_view metadata);
// Joins the specifiers of all requirements that have no environment marker into one list.
std::string unconditional_specifiers(const std::vector<Requirement>& requirements);

// Whether the specifiers allow at least one version of a series such as 2.11.
bool allows_series(std::string_view specifiers, const Series& series);
// Returns the series if the specifiers allow exactly one, and otherwise nullopt.
std::optional<Series> pinned_series(std::string_view specifiers);

}  // namespace wheelmill::wheel
