#include "report/html/page.hpp"

#include <isa-l/igzip_lib.h>

#include <memory>

#include "base/encoding.hpp"
#include "hash/sha256.hpp"
#include "json/json.hpp"

namespace wheelmill::report {
namespace {

struct PageParts {
  std::string_view markup;
  std::string_view style;
  std::string_view script;
};

// CMakeLists.txt generates the .inc files from the files in web/.
constexpr std::string_view page_frame =
#include "page.html.inc"
    ;
constexpr PageParts run_parts{
#include "run.html.inc"
    ,
#include "run.css.inc"
    ,
#include "run.js.inc"
};
constexpr PageParts history_parts{
#include "history.html.inc"
    ,
#include "history.css.inc"
    ,
#include "history.js.inc"
};

constexpr PageParts build_parts{
#include "build.html.inc"
    ,
#include "build.css.inc"
    ,
#include "build.js.inc"
};

std::string policy_of(const PageParts& parts) {
  const auto digest = [](std::string_view text) { return to_base64(hash::Sha256().add(text).bytes()); };
  return fmt::format(
      "default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'; img-src data:; base-uri 'none'; "
      "form-action 'none'",
      digest(parts.script), digest(parts.style));
}

}  // namespace

Result<Page> Page::begin(PageKind kind, PageSink sink) {
  constexpr std::string_view content = "%CONTENT%";
  const auto& parts = kind == PageKind::run     ? run_parts
                      : kind == PageKind::build ? build_parts
                                                : history_parts;
  const size_t middle = page_frame.find(content);
  const auto head = replace_all(page_frame.substr(0, middle), "%POLICY%", policy_of(parts));
  TRY(sink(replace_all(head, "%STYLE%", parts.style).append(parts.markup)));
  return Page(std::move(sink),
              replace_all(page_frame.substr(middle + content.size()), "%SCRIPT%", parts.script));
}

Result<size_t> Page::pack(std::string_view text) {
  // Leave extra space for text that does not compress, which is stored in blocks that each have a header.
  std::string packed(text.size() + text.size() / 1000 + 64, '\0');
  workspace_.resize(ISAL_DEF_LVL2_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 2;
  stream->level_buf = workspace_.data();
  stream->level_buf_size = workspace_.size();
  stream->gzip_flag = IGZIP_ZLIB;
  stream->end_of_stream = 1;
  stream->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
  stream->avail_in = text.size();
  stream->next_out = reinterpret_cast<uint8_t*>(packed.data());
  stream->avail_out = packed.size();
  if (isal_deflate_stateless(stream.get()) != COMP_OK) return fail("cannot compress a text for the report");
  packed.resize(stream->total_out);
  TRY(sink_(fmt::format("<script type=\"text/packed\">{}</script>\n", to_base64(packed))));
  return packed_++;
}

Result<> Page::finish(const json::Value& data) {
  // Escape "<", so that no text in the data can close the script element.
  const auto json = replace_all(json::to_json(data), "<", "\\u003c");
  return sink_(fmt::format("<script id=\"data\" type=\"application/json\">{}</script>{}", json, ending_));
}

}  // namespace wheelmill::report
