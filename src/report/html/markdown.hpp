// GitHub-flavoured Markdown as HTML.
#pragma once

#include <string>
#include <string_view>

namespace wheelmill::report {

// Markdown's own links cannot hold scripts. The HTML that the text itself holds is still there, so the result
// is for web/summaries.js to filter, and not for a page as it is.
std::string markdown_to_html(std::string_view markdown);

}  // namespace wheelmill::report
