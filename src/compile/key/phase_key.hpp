// The cache keys for single runs of cicc and ptxas, and the form in which cicc's output is cached.
//
// nvcc's temporary file names depend on the whole list of architectures. They are removed from both, so that
// calls with different lists can share a run.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "compile/key/device_text.hpp"
#include "compile/key/key.hpp"

namespace wheelmill::compile {

// The output of cicc, without the names that depend on the call's other architectures.
struct DeviceCode {
  std::string ptx;
  std::string ptx_digest;  // The digest of the PTX, with the paths in its line table mapped.
  std::string stub;
  // The files that the stub names, by their index in the DeviceText.
  std::map<uint64_t, std::string> stub_files;
  // Where the lines were in the files that the stub and cicc's messages name, if the key leaves that out.
  Positions stub_positions;
  Positions message_positions;

  static auto fields(auto& self) {
    return std::tie(self.ptx, self.ptx_digest, self.stub, self.stub_files, self.stub_positions,
                    self.message_positions);
  }
};

// `input` is a digest of everything that the step reads. cicc and ptxas read only the files that their
// command names.
std::string phase_key(const Plan& plan, const Key& key, const Step& step, const std::string& input);

// Whether an option makes cicc put positions into its main output, as -lineinfo does.
bool device_code_records_positions(const Step& cicc);
// Whether the host compiler puts the positions of the stub's lines into the object, as it does with -g.
bool host_code_records_positions(const Plan& plan);

// These read the DeviceCode from the step's output files, and write it back to them. `text` is the step's
// input.
Result<DeviceCode> read_device_code(const Step& cicc, const Captured& messages, const DeviceText& text,
                                    const PathMap& paths);
Result<> write_device_code(const DeviceCode& code, const Step& cicc, const DeviceText& text);

// Whether cicc would give this PTX and the same messages for `text`, which has the key of the code's own
// text.
bool is_valid_for(const DeviceCode& code, const DeviceText& text);

}  // namespace wheelmill::compile
