// Converts GitHub-flavoured Markdown to HTML for step summaries. It uses cmark-gfm, as GitHub does.
#pragma once

#include <string>
#include <string_view>

namespace wheelmill::report {

// The result is not safe to put into a page. Script URLs are removed from Markdown links, but raw HTML is
// kept, so web/summaries.js must filter the result.
std::string markdown_to_html(std::string_view markdown);

}  // namespace wheelmill::report
