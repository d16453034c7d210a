#include "actions/checkout/send_tar.hpp"

#include "base/files.hpp"
#include "base/process.hpp"

namespace wheelmill::actions {
namespace {

// A symbolic link becomes a file that contains the link's target, as with git on Windows.
Result<> send_one_by_one(agent::Client& job, const std::string& local, const std::string& path,
                         const std::stop_token& stop) {
  const auto kind = link_info(local).value_or(FileInfo{}).kind;
  if (kind == FileKind::link) return job.write_file(path, TRY(read_link(local)));
  if (kind != FileKind::directory) return job.send_file(local, path, stop);
  TRY(job.make_directory({path}));
  for (const auto& name : TRY(list_directory(local))) {
    if (name.find_first_of(R"(\:)") != std::string::npos)
      return fail("the file name {} is not allowed on Windows", name);
    TRY(send_one_by_one(job, join_path(local, name), join_path(path, name), stop));
  }
  return {};
}

}  // namespace

Result<> send_tar(agent::Client& job, const agent::JobPlace& place, const std::string& tar,
                  const std::string& directory, const std::stop_token& stop) {
  const auto check = [](int status, std::string_view output) -> Result<> {
    if (status != 0) return fail("tar ended with status {}: {}", status, trim(output));
    return {};
  };
  if (place.is_windows()) {
    const auto here = TRY(TemporaryDirectory::create());
    const auto unpacked = TRY(capture({{"tar", "-xof", tar, "-C", here.path()}}, {}, stop));
    TRY(check(unpacked.status, unpacked.error));
    return send_one_by_one(job, here.path(), directory, stop);
  }
  const auto copy = fmt::format("{}/{}.tar", place.temp, random_name());
  TRY(job.send_file(tar, copy, stop));
  TRY(job.make_directory({directory}));
  std::string output;
  const auto exit = TRY(job.execute(
      {{"sh", "-c", R"(tar -xof "$0" && rm "$0")", copy}, place.environment, directory},
      [&](std::string_view piece) { output += piece; }, stop));
  return check(exit.status, output);
}

}  // namespace wheelmill::actions
