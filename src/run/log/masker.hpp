// Replaces secrets in text with `***`.
#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace wheelmill::run {

class Masker {
 public:
  // Also masks each of its lines, and its forms in base64, JSON, URLs, XML, shell and expression strings.
  void add(std::string_view secret);
  // Windows' programs may write in any code page, which changes all but ASCII. From now on, each stretch of a
  // secret between other characters is masked too.
  void expect_code_pages();

  bool finds_secret(std::string_view text) const;
  std::string mask(std::string_view text) const;
  // For wheelmill's own errors, which may quote a value cut short: also masks the longer pieces of secrets.
  std::string mask_pieces(std::string_view text) const;
  // In bytes, of the longest text that is masked.
  size_t longest() const { return longest_; }

 private:
  void add_forms(std::string_view secret);

  Strings secrets_;
  Strings patterns_;
  size_t longest_ = 0;
  bool expects_code_pages_ = false;
};

Masker masker_of(const StringMap& secrets);

}  // namespace wheelmill::run
