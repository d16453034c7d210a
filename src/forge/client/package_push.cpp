#include "forge/client/package_push.hpp"

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "base/process.hpp"
#include "hash/sha256.hpp"
#include "store/releases/release_files.hpp"

namespace wheelmill::forge {
namespace {

enum class UploadOutcome { sent, exists, transient, refused };

// Classifies twine's output, because its exit status is the same for every failure. `output_text` is in lower
// case.
UploadOutcome twine_outcome(int status, const std::string& output_text) {
  if (status == 0) return UploadOutcome::sent;
  if (output_text.contains("already exist") || output_text.contains("httperror: 409"))
    return UploadOutcome::exists;
  constexpr std::array signs{"httperror: 5", "httperror: 429",       "httperror: 408", "connectionerror",
                             "timeout",      "chunkedencodingerror", "retryerror"};
  const bool transient =
      std::ranges::any_of(signs, [&](const char* sign) { return output_text.contains(sign); });
  return transient ? UploadOutcome::transient : UploadOutcome::refused;
}

// Returns twine's error message, or the last line of a Python traceback.
std::string twine_error(const Captured& result) {
  const auto output = without_escapes(result.output);
  const auto errors = split_lines(trim(result.error));
  const size_t start = output.find("ERROR");
  const auto text = start != std::string::npos ? output.substr(start + 5)
                    : errors.empty()           ? output
                                               : std::string(errors.back());
  const auto words = split_words(text);
  Strings kept;
  for (const auto word : words) kept.push_back(http::without_login(word));
  return join(kept, " ");
}

}  // namespace

Twine::Twine(const std::string& url, const std::string& releases)
    : url_(url.empty() ? environment_value("TWINE_REPOSITORY_URL") : url),
      destination_(http::without_login(url_)),
      records_(store::releases_root(releases) + "/pushed") {
  const auto named = environment_value("TWINE_REPOSITORY");
  if (url_.empty()) destination_ = fmt::format("twine's repository \"{}\"", named.empty() ? "pypi" : named);
  is_chosen_ = !url_.empty() || !named.empty();
  is_pypi_ = url_.empty() ? named.empty() || named == "pypi" || named == "testpypi"
                          : destination_.contains("pypi.org");
}

std::string Twine::pypi_index() const {
  auto given = environment_value("WHEELMILL_PYPI_INDEX");
  if (!is_pypi_ || given == "none") return {};
  if (!given.empty()) return given;
  const bool is_test = destination_.contains("test.pypi.org") || destination_.contains("\"testpypi\"");
  return is_test ? "https://test.pypi.org/simple" : "https://pypi.org/simple";
}

std::string Twine::record_of(const store::Asset& file) const {
  return join_path(records_, hash::Sha256().add(join({destination_, file.name, file.sha256}, "\n")).hex());
}

bool Twine::has_sent(const store::Asset& file) const { return read_file(record_of(file)) == "done\n"; }

Result<> Twine::find_program() {
  // -I keeps Python from importing modules from the current directory, which is not trusted.
  for (const auto& program : {Strings{"twine"}, Strings{"python3", "-I", "-m", "twine"}}) {
    auto command = program;
    command.emplace_back("--version");
    if (const auto result = capture({command}); !result || result->status != 0) continue;
    program_ = program;
    return {};
  }
  return fail("uploading packages needs twine, which is not on the PATH")
      .help("install twine, or pass --no-packages");
}

Result<> Twine::send(const store::Asset& file, const http::RetryPolicy& retry_policy) const {
  auto arguments = program_;
  arguments.insert(arguments.end(), {"upload", "--non-interactive", "--disable-progress-bar", file.file});
  auto environment = current_environment();
  environment["COLUMNS"] = "10000";
  // The URL may contain a password, so keep it off the command line, which other users can read.
  if (!url_.empty()) environment["TWINE_REPOSITORY_URL"] = url_;

  const auto record = record_of(file);
  bool may_have_arrived = is_file(record);
  TRY(make_directories(records_));
  TRY(write_file_atomically(record, "begun\n"));
  for (http::Retries retries(retry_policy);;) {
    const auto result = TRY(capture({arguments, environment}));
    const auto message = twine_error(result);
    const auto outcome = twine_outcome(result.status, to_lower(message));
    // twine itself retries after a server error, so one of its earlier attempts may have succeeded.
    may_have_arrived |=
        outcome == UploadOutcome::transient || result.output.contains("appears to have failed");
    if (outcome == UploadOutcome::transient) {
      TRY(retries.after(fmt::format("twine could not send {}: {}", file.name, message)));
      continue;
    }
    if (outcome == UploadOutcome::sent || (outcome == UploadOutcome::exists && may_have_arrived)) {
      retry_policy.say(
          outcome == UploadOutcome::sent
              ? fmt::format("Sent {} ({})", file.name, format_size(file.size))
              : fmt::format("The index already has {}; assuming that an earlier try uploaded it", file.name));
      return write_file_atomically(record, "done\n");
    }
    if (!may_have_arrived) TRY(remove_tree(record));
    return fail("twine could not send {}: {}", file.name, message)
        .help("{}", outcome == UploadOutcome::exists ? "an index never replaces a file: publish a new version"
                    : message.contains("400")
                        ? "the index rejected this file; the message above gives the reason"
                        : "twine takes its login from TWINE_USERNAME and TWINE_PASSWORD, or ~/.pypirc");
  }
}

}  // namespace wheelmill::forge
