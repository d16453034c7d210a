#include "backend/container_policy.hpp"
#include "backend/labels.hpp"
#include "backend/slurm.hpp"
#include "support/support.hpp"

namespace wheelmill::backend {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Runners, EveryLabelMustFitTheMachineOrTheRunner) {
  const Runner small{"t4", {Backend::host}};
  const Runner large{"h100", {Backend::slurm}};
  const Runners x86{{{"gpu", small}, {"t4", small}, {"gpu", large}, {"h100", large}}, {}, "X64"};
  const Runners arm{{}, {}, "ARM64"};
  EXPECT_EQ(must(choose_runner(x86, {"self-hosted", "Linux", "X64"})).name, "");
  EXPECT_EQ(must(choose_runner(x86, {"self-hosted", "GPU"})).name, "t4");
  EXPECT_EQ(must(choose_runner(x86, {"gpu", "h100"})).name, "h100");
  EXPECT_THAT(error_of(choose_runner(x86, {"t4", "h100"})), HasSubstr("different runners"));
  EXPECT_THAT(error_of(choose_runner(x86, {"gpu", "a100"})), HasSubstr("a100"));
  EXPECT_FALSE(choose_runner(x86, {"ubuntu-22.04-arm"}));
  EXPECT_TRUE(choose_runner(arm, {"ubuntu-22.04-arm"}));
  EXPECT_FALSE(choose_runner(arm, {"ubuntu-latest"}));
}

TEST(Runners, NotesHowTheMachineDiffersFromTheRunnerLabel) {
  const agent::JobPlace place{.os = "Linux", .arch = "X64", .glibc = "2.36", .gpus = {"NVIDIA A10G (8.6)"}};
  EXPECT_THAT(differences({"ubuntu-22.04"}, place), ElementsAre(HasSubstr("2.36 is newer than the 2.35")));
  EXPECT_THAT(differences({"ubuntu-latest", "linux.g5.nvidia.gpu", "a10g"}, place), ElementsAre());
  EXPECT_THAT(differences({"windows-2022"}, place), ElementsAre(HasSubstr("ran on Linux")));
  EXPECT_THAT(differences({"4-core-ubuntu-gpu-t4"}, place), ElementsAre(HasSubstr("ran with NVIDIA A10G")));
}

TEST(Slurm, TheRunnerTimeLimitCapsTheJobTimeLimit) {
  const Offer offer{.backend = Backend::slurm, .slurm = {.max_minutes = 360}};
  EXPECT_THAT(srun_arguments(offer, {}, "n"), Contains("--time=360"));
  EXPECT_THAT(srun_arguments(offer, {360}, "n"), Contains("--time=360"));
  EXPECT_THAT(srun_arguments(offer, {0.5}, "n"), Contains("--time=6"));
}

Result<ReviewedContainer> review(const std::string& options, const ContainerPolicy& policy = {},
                                 bool has_gpus = false) {
  return review_container({options}, Role::job, has_gpus, policy);
}

TEST(ContainerPolicy, HarmlessOptionsAreNormalized) {
  const auto container =
      must(review(R"( -ite A=1 -u0 --health-cmd "a b" --memory-swap -1 -v data:/d -p 80-81:90-91/udp)"))
          .container;
  EXPECT_THAT(container.options,
              ElementsAre("--env=A=1", "--user=0", "--health-cmd=a b", "--memory-swap=-1"));
  EXPECT_THAT(container.volumes, ElementsAre("data:/d"));
  ASSERT_EQ(container.ports.size(), 2U);
  EXPECT_EQ(std::pair(container.ports[1].outer, container.ports[1].inner),
            std::pair(81, std::string("91/udp")));
  EXPECT_THAT(error_of(review("--health-cmd 'a b'")), HasSubstr("belongs to no option"));
  EXPECT_THAT(error_of(review("-p http")), HasSubstr("invalid port"));
}

TEST(ContainerPolicy, DangerousOptionsNeedConsentInEverySpelling) {
  for (const char* options :
       {"--privileged", "--privileged=true", "-v /:/host", "-itv/etc:/e", "--volume=./x:/x", "-v ~:/h",
        "--pid=host", "--net host", "--device /dev/sda", "--device=/dev/dri/../sda", "--cap-add sys_admin",
        "--env-file /x", "--mount type=bind,source=/,target=/h", "--mount type=tmpfs,type=bind,src=/,dst=/h",
        "--volumes-from other", "--security-opt apparmor=unconfined", "--some-new-option"}) {
    EXPECT_THAT(error_of(review(options)), HasSubstr("open this machine")) << options;
  }
  const ContainerPolicy policy{.allowed = {"--privileged", "volume=/data"}};
  EXPECT_TRUE(review("--privileged -v /data/sets:/sets:ro", policy));
  EXPECT_FALSE(review("-v /data/../etc:/e", policy));
  EXPECT_FALSE(review("-v /database:/d", policy));
}

TEST(ContainerPolicy, OneErrorListsAllRefusedOptions) {
  EXPECT_THAT(error_of(review("--privileged --pid host")), HasSubstr("--privileged --pid=host"));
}

TEST(ContainerPolicy, AnImageIsSwappedUnderAnyOfItsNames) {
  const ContainerPolicy policy{{{"docker.io/rocm/pytorch", "any"}, {"rocm/pytorch:5", "old"}}};
  EXPECT_EQ(policy.image_for("rocm/pytorch:6.0"), "any");
  EXPECT_EQ(policy.image_for("docker.io/rocm/pytorch:5"), "old");
  EXPECT_EQ(policy.image_for("quay.io/rocm/pytorch"), "quay.io/rocm/pytorch");
}

TEST(ContainerPolicy, OptionsThatNameGpusClaimThem) {
  EXPECT_EQ(must(review("--gpus all")).gpus, agent::GpuRequest{agent::every_gpu});
  EXPECT_EQ(must(review("--gpus 2")).gpus.count, 2);
  const auto rocm = must(review("--device=/dev/kfd --device=/dev/dri"));
  EXPECT_EQ(rocm.gpus.count, agent::every_gpu);
  EXPECT_THAT(rocm.container.options, ElementsAre("--device=/dev/kfd", "--device=/dev/dri"));
  EXPECT_THAT(must(review("--device=/dev/dri --gpus all", {}, true)).container.options, ElementsAre());
}

RC_GTEST_PROP(ContainerOptions, NormalizedOptionsRoundTrip, ()) {
  const Strings pieces{"-", "--", " ", "=", "v", "it", "e", "rm", "user", "/a:b", "1"};
  const auto text = join(*rc::gen::container<Strings>(rc::gen::elementOf(pieces)), "");
  const auto options = parse_container_options(text).value_or(std::vector<agent::ContainerOption>{});
  for (const auto& option : options) {
    const auto again = parse_container_options(option.word());
    RC_ASSERT(option.word() == "--" || (again && *again == std::vector{option}));
  }
}

}  // namespace
}  // namespace wheelmill::backend
