// Uploads local packages to a real index. It runs the user's own twine, so wheelmill needs no credentials for
// the index.
#pragma once

#include "http/retries.hpp"
#include "store/releases/releases.hpp"

namespace wheelmill::forge {

// An index does not report the contents of an existing file. So a small local file for each upload records
// whether the upload was started or finished.
class Twine {
 public:
  // If `url` is empty, twine's own settings choose the index. `releases` is the release store's directory.
  Twine(const std::string& url, const std::string& releases);

  // A description of the index, for display.
  const std::string& destination() const { return destination_; }
  // Whether the index is PyPI or TestPyPI, judging by its URL or by its name in twine's settings.
  bool is_pypi() const { return is_pypi_; }
  // The URL of the simple API that lists the files of PyPI or TestPyPI. Empty if it must not be asked.
  std::string pypi_index() const;
  // Whether the user chose the index. Otherwise it is twine's default, PyPI.
  bool is_chosen() const { return is_chosen_; }
  bool has_sent(const store::Asset& file) const;

  // Fails if twine is not installed. Call this before `send`.
  Result<> find_program();
  Result<> send(const store::Asset& file, const http::RetryPolicy& retry_policy) const;

 private:
  std::string record_of(const store::Asset& file) const;

  std::string url_;
  std::string destination_;
  std::string records_;
  bool is_pypi_ = false;
  bool is_chosen_ = false;
  Strings program_;
};

}  // namespace wheelmill::forge
