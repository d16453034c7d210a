#include "agent/containers/group.hpp"
#include "agent/outer/gpus.hpp"
#include "backend/slurm.hpp"
#include "support/support.hpp"

namespace wheelmill::backend {
namespace {

TEST(Slurm, ANewJobKeepsTheAccountAndQosOfTheJobAroundIt) {
  const StringMap in_job{{"SLURM_JOB_ID", "7"},      {"SLURM_JOB_ACCOUNT", "lab"},
                         {"SLURM_JOB_QOS", "long"},  {"SLURM_JOB_PARTITION", "cpu"},
                         {"SLURM_RESERVATION", "r"}, {"SLURM_NTASKS", "2"}};
  EXPECT_EQ(environment_for_slurm(in_job, "cpu"),
            (StringMap{{"SLURM_ACCOUNT", "lab"}, {"SLURM_QOS", "long"}, {"SLURM_RESERVATION", "r"}}));
  EXPECT_FALSE(environment_for_slurm(in_job, "gpu").contains("SLURM_QOS"));
  auto chosen = in_job;
  chosen["SLURM_ACCOUNT"] = "mine";
  EXPECT_EQ(environment_for_slurm(chosen, "").at("SLURM_ACCOUNT"), "mine");
}

TEST(Slurm, AWorkerFitsTheSmallestNodeOfItsPartition) {
  const auto size = [](Offer offer) {
    offer = sized_for_worker(offer, "big* 64 512000\nsmall 8 16000\nsmall 32 256000\nuntracked 4 1\n");
    return std::pair(offer.cpus, offer.memory_bytes >> 20);
  };
  using Size = std::pair<int, uint64_t>;
  EXPECT_EQ(size({}), Size(16, 16 * 4608));
  EXPECT_EQ(size({.slurm = {"small"}}), Size(8, 16000));
  EXPECT_EQ(size({.cpus = 2, .slurm = {"small"}}), Size(2, 4000));
  EXPECT_EQ(size({.slurm = {"untracked"}}), Size(4, 0));
  EXPECT_EQ(size({.slurm = {"small", {"--mem-per-cpu=1G"}}}), Size(8, 0));
  EXPECT_EQ(size({.slurm = {"unknown"}}), Size(0, 0));
}

TEST(ClusterGpus, AMigInstanceHasItsOwnIdAndItsGpusDevice) {
  const std::vector<agent::Gpu> gpus{{.id = "GPU-a", .name = "A100", .device = "/dev/nvidia0"},
                                     {.index = 1, .id = "GPU-b", .name = "A100", .device = "/dev/nvidia5"}};
  const auto instances = agent::parse_mig_instances(
      "GPU 0: A100 (UUID: GPU-a)\nGPU 1: A100 (UUID: GPU-b)\n  MIG 1g.5gb      Device  0: (UUID: MIG-c)\n",
      gpus);
  ASSERT_EQ(instances.size(), 1);
  EXPECT_EQ(instances[0].name, "A100 MIG 1g.5gb");
  EXPECT_EQ(instances[0].device, "/dev/nvidia5");
  EXPECT_EQ(agent::visibility_variables(instances).at("CUDA_VISIBLE_DEVICES"), "MIG-c");
}

TEST(ClusterGpus, PodmanGetsTheNameThatTheCdiFileHas) {
  const auto directory = TemporaryDirectory::create().value();
  const agent::Gpu gpu{.index = 1, .id = "GPU-b"};
  EXPECT_EQ(agent::cdi_name(gpu, {directory.path()}), "nvidia.com/gpu=GPU-b");
  ASSERT_TRUE(write_file(directory.path() + "/n.yaml", "kind: nvidia.com/gpu\ndevices: [{name: '1'}]"));
  EXPECT_EQ(agent::cdi_name(gpu, {directory.path()}), "nvidia.com/gpu=1");
  ASSERT_TRUE(write_file(directory.path() + "/n.yaml", "kind: nvidia.com/gpu\ndevices: [{name: GPU-b}]"));
  EXPECT_EQ(agent::cdi_name(gpu, {directory.path()}), "nvidia.com/gpu=GPU-b");
}

TEST(ClusterGpus, RootlessPodmanKeepsTheGroupOfKfd) {
  Strings options{"--group-add=video"};
  agent::keep_groups_for_gpus(options);
  EXPECT_EQ(options, Strings{"--group-add=video"});
  options.emplace_back("--device=/dev/kfd");
  agent::keep_groups_for_gpus(options);
  EXPECT_EQ(options, (Strings{"--device=/dev/kfd", "--group-add=keep-groups"}));
}

}  // namespace
}  // namespace wheelmill::backend
