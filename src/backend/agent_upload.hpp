// Starts the agent on a machine that may not have it, with nothing but `sh` there.
//
// A short script asks for the programs that the machine lacks, stores them under their hash, and then becomes
// the outer agent. It uses the same standard streams as the agent does afterwards.
#pragma once

#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::backend {

enum class DefaultDirectory {
  cache,      // The account's cache directory.
  temporary,  // A directory of this user under TMPDIR, or under the given directory.
};

// Returns the script for `sh -c`. It passes through any login shell: it is one line with no single quote,
// backslash or exclamation mark.
std::string upload_script(DefaultDirectory directory);

struct UploadPlace {
  std::string directory;  // If empty, the script's default is used.
  Strings path;           // Directories to put first on the PATH.
};

// Talks to the script, and returns the directory that it uses. After an `unexplained` error, the cause is in
// the command's error output.
Result<std::string> upload_agent(int input, int output, const std::string& own_programs,
                                 const UploadPlace& place);

// Returns the next line that the script printed. Skips any output of the user's shell startup files.
Result<std::string> read_script_line(int output);
// Returns a hash of the programs' contents, so that several releases can be installed on one host.
Result<std::string> version_of(const Strings& files);

}  // namespace wheelmill::backend
