// Tests what the names of libraries tell.
#include "wheel/binary/gpu_libraries.hpp"

#include "support/support.hpp"
#include "wheel/audit/providers.hpp"

namespace wheelmill::wheel {
namespace {

std::string toolkit_text(std::string_view library) {
  const auto toolkits = toolkits_of(library);
  return toolkits ? to_text(*toolkits) : "none";
}

TEST(WheelGpuLibraries, ANameTellsItsToolkit) {
  const StringMap expected{{"libcudart.so.11.0", "CUDA 11"},
                           {"libcublasLt-1a2b3c4d.so.12", "CUDA 12"},
                           {"libnvrtc-builtins.so.12.8", "CUDA 12"},
                           {"libcufftw.so.11", "CUDA 12"},
                           {"libcusparse.so.12", "CUDA 12 or 13"},
                           {"libcusparseLt.so.0", "CUDA"},
                           {"libcudnn_ops.so.9", "CUDA"},
                           {"libcudart.so", "CUDA"},
                           {"cudart64_110.dll", "CUDA 11"},
                           {"cublas64_13.dll", "CUDA 13"},
                           {"nvJitLink_120_0.dll", "CUDA 12"},
                           {"cufft64_11.dll", "CUDA 12"},
                           {"cupti64_2024.1.1.dll", "CUDA"},
                           {"libamdhip64.so.6", "ROCm 6"},
                           {"librocblas.so.4", "ROCm"},
                           {"libcuda.so.1", "none"},
                           {"libcurl.so.4", "none"}};
  for (const auto& [library, text] : expected) EXPECT_EQ(toolkit_text(library), text) << library;
}

RC_GTEST_PROP(WheelGpuLibraries, ADamagedNameGivesAValidRange, ()) {
  const auto name = damaged(*rc::gen::element<std::string>("libcufft-1a2b3c4d.so.11", "nvrtc64_120_0.dll"));
  const auto toolkits = toolkits_of(name).value_or(Toolkits{});
  RC_ASSERT(0 <= toolkits.oldest && toolkits.oldest <= toolkits.newest);
}

TEST(WheelProviders, ABundledLibraryHasAHashInItsName) {
  for (const auto* name : {"libgomp-a34b3233.so.1", "libz.622bbd06.so.1", "libopenblas-r0-1a2b3c4d.3.20.so"})
    EXPECT_TRUE(has_bundled_name(name)) << name;
  for (const auto* name : {"libglib-2.0.so.0", "libnvidia-ml.so.1", "libnvrtc-builtins.so.12.8", ""})
    EXPECT_FALSE(has_bundled_name(name)) << name;
}

}  // namespace
}  // namespace wheelmill::wheel
