#include "report/html/markdown.hpp"

#include <cmark-gfm-extension_api.h>
#include <cmark-gfm.h>

#include <cstdlib>
#include <memory>
#include <mutex>

// Declared here, because cmark's header includes a config.h that conda-forge's package lacks.
extern "C" void cmark_gfm_core_extensions_ensure_registered();

namespace wheelmill::report {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

// Puts the raw HTML back. cmark's safe mode replaces each piece with a comment, which would lose <details>
// and whole tables.
std::string with_raw_html(std::string_view rendered, cmark_node* document) {
  constexpr std::string_view gap = "<!-- raw HTML omitted -->";
  std::string html;
  const Owned<cmark_iter> nodes(cmark_iter_new(document), cmark_iter_free);
  while (cmark_iter_next(nodes.get()) != CMARK_EVENT_DONE) {
    auto* node = cmark_iter_get_node(nodes.get());
    const auto type = cmark_node_get_type(node);
    // Skip an image's children, because they are rendered as plain alt text.
    if (type == CMARK_NODE_IMAGE) cmark_iter_reset(nodes.get(), node, CMARK_EVENT_EXIT);
    if (type != CMARK_NODE_HTML_BLOCK && type != CMARK_NODE_HTML_INLINE) continue;
    const size_t at = rendered.find(gap);
    if (at == std::string_view::npos) break;
    html.append(rendered.substr(0, at)).append(cmark_node_get_literal(node));
    rendered.remove_prefix(at + gap.size());
  }
  return html.append(rendered);
}

}  // namespace

std::string markdown_to_html(std::string_view markdown) {
  // cmark is not thread-safe: it keeps its extensions' special characters in a global table while it parses.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  cmark_gfm_core_extensions_ensure_registered();
  constexpr int options = CMARK_OPT_VALIDATE_UTF8 | CMARK_OPT_FOOTNOTES;
  const Owned<cmark_parser> parser(cmark_parser_new(options), cmark_parser_free);
  for (const char* name : {"table", "strikethrough", "autolink", "tasklist"})
    cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension(name));
  cmark_parser_feed(parser.get(), markdown.data(), markdown.size());
  const Owned<cmark_node> document(cmark_parser_finish(parser.get()), cmark_node_free);
  const std::unique_ptr<char, void (*)(void*)> rendered(cmark_render_html(document.get(), options, nullptr),
                                                        std::free);
  return with_raw_html(rendered.get(), document.get());
}

}  // namespace wheelmill::report
