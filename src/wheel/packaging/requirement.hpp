// A requirement such as `torch (>=2.4); python_version < "3.13"`, as a project or a wheel's METADATA has it.
// Markers are kept as text, because the machine that will install the wheel is not known.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wheel/packaging/label.hpp"

namespace wheelmill::wheel {

struct Requirement {
  std::string project;     // In normal form.
  std::string specifiers;  // Such as ">=2.4,<3". Empty when any version will do, and for a URL.
  std::string marker;
  bool is_url = false;
};

// Never fails: specifiers that are malformed give an error when they are used.
Requirement parse_requirement(std::string_view text);

// The requirements on torch in a METADATA file, without those of extras.
std::vector<Requirement> torch_requirements(std::string_view metadata);
// The specifiers of those requirements that have no marker, as one list.
std::string unconditional_specifiers(const std::vector<Requirement>& requirements);

// Whether the specifiers allow at least one version of a series such as 2.11.
bool allows_series(std::string_view specifiers, const Series& series);
// The one series whose versions the specifiers allow. Nothing if they allow several, or none.
std::optional<Series> pinned_series(std::string_view specifiers);

}  // namespace wheelmill::wheel
