// Recognises what happens to a workflow when it is copied from a web page.
#pragma once

#include <optional>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill::workflow {

// The first line that is not blank or a comment, if that is prose rather than YAML. It points into `text`.
std::optional<std::string_view> find_title(std::string_view text);

// For a text that is not valid YAML: the cause, if it is a table, a Markdown fence or a no-break space.
std::optional<Error> explain_paste(std::string_view text);

}  // namespace wheelmill::workflow
