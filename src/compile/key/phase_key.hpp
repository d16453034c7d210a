// The cache keys for single runs of cicc and ptxas, and the form in which cicc's output is cached.
//
// nvcc's temporary file names depend on the whole list of architectures. They are removed from both, so that
// calls with different lists can share a run.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "compile/key/key.hpp"

namespace wheelmill::compile {

// The output of cicc, without the names that depend on the call's other architectures.
struct DeviceCode {
  std::string ptx;
  std::string ptx_digest;  // The digest of the PTX, with the paths in its line table mapped.
  std::string stub;
  // The files that the stub names, by their index in the pass's list.
  std::map<uint64_t, std::string> stub_files;

  static auto fields(auto& self) { return std::tie(self.ptx, self.ptx_digest, self.stub, self.stub_files); }
};

// `input` is a digest of everything that the step reads. cicc and ptxas read only the files that their
// command names.
std::string phase_key(const Plan& plan, const Key& key, const Step& step, const std::string& input);

// These read the DeviceCode from the step's output files, and write it back to them. `files` are the files
// that the step's preprocessor pass named.
Result<DeviceCode> read_device_code(const Step& cicc, const std::vector<NamedFile>& files,
                                    const PathMap& paths);
Result<> write_device_code(const DeviceCode& code, const Step& cicc, const std::vector<NamedFile>& files);

// Returns the module id with its time and process id replaced by the seed. cudafe++ uses a time and a process
// id only for a file that defines no external name. Any other id is returned unchanged.
std::string seeded_module_id(const std::string& id, const std::string& seed);

}  // namespace wheelmill::compile
