// The function that libFuzzer calls with each input.
#include "base/process.hpp"
#include "fuzz/target.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const auto target = wheelmill::fuzz::targets().at(wheelmill::environment_value("FUZZ_TARGET"));
  target({data, size});
  return 0;
}
