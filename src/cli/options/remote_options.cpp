#include "cli/options/remote_options.hpp"

#include "app/builds/build_cache.hpp"
#include "cli/options/run_options.hpp"

namespace wheelmill::cli {

std::vector<Option> remote_options(remote::Choice& choice) {
  return {
      {"--remote", "URL",
       "The remote store for compiled files: https://HOST/PATH, s3://BUCKET/PREFIX, github or none",
       &choice.url},
      {"--remote-scope", "NAME",
       "Use only the store's entries of this name; by default a tag's own, and otherwise those named shared",
       &choice.scope},
      {"--remote-mode",
       "MODE",
       "read, write (which reads too) or write-only; by default read for a pull request, and otherwise write",
       &choice.mode,
       false,
       {"read", "write", "write-only"}},
  };
}

Option compile_on_option(Strings& runners) {
  return {"--compile-on", "RUNNER",
          "Run nvcc's cicc and ptxas on the machines of a configured runner, slurm[:PARTITION] or ssh:HOST",
          &runners};
}

std::vector<Option> build_options_for(app::BuildArguments& arguments) {
  auto options = compile_flag_options(arguments.compile_flags);
  for (auto& option : remote_options(arguments.remote)) options.push_back(std::move(option));
  return options;
}

}  // namespace wheelmill::cli
