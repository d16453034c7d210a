#include "agent/outer/gpus.hpp"

#include "agent/containers/engine.hpp"
#include "base/files.hpp"
#include "support/support.hpp"

namespace wheelmill::agent {
namespace {

TEST(Gpus, ReadsAmdGpusFromSysfs) {
  const auto sys = must(TemporaryDirectory::create());
  const StringMap files{
      {"class/kfd/kfd/topology/nodes/0/properties", "cpu_cores_count 64\ngfx_target_version 0\n"},
      {"class/kfd/kfd/topology/nodes/1/properties", "gfx_target_version 90010\ndrm_render_minor 129\n"},
      {"class/drm/renderD129/device/product_name", "AMD Instinct MI250X\n"},
  };
  for (const auto& [name, text] : files) {
    ASSERT_TRUE(make_directories(parent_path(join_path(sys.path(), name))));
    ASSERT_TRUE(write_file(join_path(sys.path(), name), text));
  }
  const auto gpus = read_amd_gpus(sys.path());
  EXPECT_THAT(names_of(gpus), testing::ElementsAre("AMD Instinct MI250X (gfx90a)"));
  EXPECT_THAT(device_nodes(gpus), testing::ElementsAre("/dev/dri/renderD129", "/dev/kfd"));
  EXPECT_EQ(visibility_variables(gpus),
            (StringMap{{"CUDA_VISIBLE_DEVICES", "0"}, {"ROCR_VISIBLE_DEVICES", "0"}}));
  EXPECT_TRUE(fits(gpus.at(0), {.model = "mi250", .arch = "gfx90a"}));
  EXPECT_FALSE(fits(gpus.at(0), {.arch = "9.0a"}));
}

TEST(Gpus, AModelMatchesOnlyWholeWords) {
  const Gpu a100{.name = "NVIDIA A100-SXM4-80GB", .arch = "8.0"};
  EXPECT_TRUE(fits(a100, {.model = "a100 80gb", .arch = "sm_80"}));
  EXPECT_FALSE(fits(a100, {.model = "a10"}));
  EXPECT_FALSE(is_model("NVIDIA A10G", "a10"));
}

RC_GTEST_PROP(Gpus, AnyNvidiaSmiOutputGivesValidDeviceNodes, (const std::string& noise)) {
  for (const auto& gpu :
       parse_nvidia_gpus("GPU-1, 9.0, 1, X\n" + noise, "GPU UUID : GPU-1\nMinor Number : " + noise))
    RC_ASSERT(parse_integer(gpu.device.substr(std::string_view("/dev/nvidia").size())).has_value());
}

TEST(Images, TheDefaultRegistryIsDockerHub) {
  EXPECT_EQ(qualified_image("redis:7"), "docker.io/library/redis:7");
  EXPECT_EQ(qualified_image("rocm/pytorch:6.1"), "docker.io/rocm/pytorch:6.1");
  EXPECT_EQ(qualified_image("nvcr.io/nvidia/pytorch"), "nvcr.io/nvidia/pytorch");
}

}  // namespace
}  // namespace wheelmill::agent
