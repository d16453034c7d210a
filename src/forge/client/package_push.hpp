// Sends local packages to a real index through the user's own twine, which holds the credentials.
#pragma once

#include "http/retries.hpp"
#include "store/releases/releases.hpp"

namespace wheelmill::forge {

// An index does not say what bytes it has under a name, so a small file for each upload remembers whether it
// was begun or done.
class Twine {
 public:
  // `url` is empty for the index of twine's own settings. `releases` is the store's directory.
  Twine(const std::string& url, const std::string& releases);

  // For showing.
  const std::string& destination() const { return destination_; }
  // PyPI or TestPyPI, as far as its address or its name in twine's settings tells.
  bool is_pypi() const { return is_pypi_; }
  // Whether the user chose the index. Otherwise it is twine's default, PyPI.
  bool is_chosen() const { return is_chosen_; }
  bool has_sent(const store::Asset& file) const;

  // An error when there is no twine. Call it before `send`.
  Result<> find_program();
  Result<> send(const store::Asset& file, const http::RetryPolicy& patience) const;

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
