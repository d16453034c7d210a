// The keys of cicc's and ptxas's runs, and the form in which cicc's output serves other calls.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "compile/key/key.hpp"

namespace wheelmill::compile {

// What cicc makes, free of the names that depend on the call's other architectures.
struct DeviceCode {
  std::string ptx;
  std::string ptx_digest;  // With the paths of its line table mapped.
  std::string stub;
  std::map<uint64_t, std::string>
      stub_files;  // Those that the stub names, by their place in the pass's list.

  static auto fields(auto& self) { return std::tie(self.ptx, self.ptx_digest, self.stub, self.stub_files); }
};

// `input` is a digest of all that the step reads. cicc and ptxas read no file but those of their command.
std::string phase_key(const Plan& plan, const Key& key, const Step& step, const std::string& input);

// Takes it from the files that the step wrote, and puts it there. `files` are those of the step's pass.
Result<DeviceCode> read_device_code(const Step& cicc, const std::vector<NamedFile>& files,
                                    const PathMap& paths);
Result<> write_device_code(const DeviceCode& code, const Step& cicc, const std::vector<NamedFile>& files);

// The module's id with the seed in place of a time and a process id. cudafe++ uses those two for a file that
// defines no external name; any other id is returned as it is.
std::string seeded_module_id(const std::string& id, const std::string& seed);

}  // namespace wheelmill::compile
