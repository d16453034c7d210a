// Recognises the damage that a workflow gets when it is copied from a web page. The YAML parser's own errors
// do not point to this cause, so these checks run after parsing has failed.
#pragma once

#include <optional>
#include <string_view>

#include "base/error.hpp"

namespace wheelmill::workflow {

// Returns the first line that is neither blank nor a comment, if that line is prose and not YAML. The result
// points into `text`.
std::optional<std::string_view> find_title(std::string_view text);

// Call this for text that is not valid YAML. Returns an error that names the cause, if the cause is a pasted
// table, a Markdown code fence or a no-break space.
std::optional<Error> explain_paste(std::string_view text);

}  // namespace wheelmill::workflow
