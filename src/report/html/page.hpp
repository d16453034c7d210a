// The frame of a page: its style and script from web/, its data, and a policy that lets nothing else run or
// load. What a run said reaches a page only as that data and as packed texts, never as markup.
#pragma once

#include <functional>

#include "base/error.hpp"
#include "json/value.hpp"

namespace wheelmill::report {

// Takes a page's pieces in turn.
using PageSink = std::function<Result<>(std::string_view)>;

enum class PageKind { run, history };

class Page {
 public:
  static Result<Page> begin(PageKind kind, PageSink sink);

  // Writes the text compressed, and gives the number under which web/packed.js finds it.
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
