// Finds the credentials in package index and proxy settings, so that they can be hidden from jobs.
//
// The settings come as environment variables and as INI, TOML, YAML, JSON, shell and netrc files. A
// credential looks the same in all of them, so the text is searched and not parsed. Only the credential is
// removed, and the file stays valid.
#pragma once

#include "base/text.hpp"

namespace wheelmill::agent {

struct Credentials {
  std::string text_without;
  Strings secrets;  // The values to mask in logs if a job can read the original text.
};

// `origin` is the name of the environment variable, or the path of the file.
Credentials find_credentials(std::string_view origin, std::string_view text);

}  // namespace wheelmill::agent
