// Writes a self-contained HTML page: the style and script from web/, the data, and a Content Security Policy
// that blocks everything else. A run's output is untrusted, so it enters the page only as JSON data or as
// compressed text, never as markup.
#pragma once

#include <functional>

#include "base/error.hpp"
#include "json/value.hpp"

namespace wheelmill::report {

// Receives the pieces of a page in order.
using PageSink = std::function<Result<>(std::string_view)>;

enum class PageKind { run, history, build };

class Page {
 public:
  static Result<Page> begin(PageKind kind, PageSink sink);

  // Writes the text in compressed form, and returns the index by which web/packed.js finds it.
  Result<size_t> pack(std::string_view text);
  Result<> finish(const json::Value& data);

 private:
  Page(PageSink sink, std::string ending) : sink_(std::move(sink)), ending_(std::move(ending)) {}

  PageSink sink_;
  std::string ending_;
  size_t packed_ = 0;
  std::vector<uint8_t> workspace_;
};

}  // namespace wheelmill::report
