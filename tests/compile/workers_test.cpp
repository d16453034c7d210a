#include "compile/admission/slurm_share.hpp"
#include "compile/workers/message_stream.hpp"
#include "compile/workers/portable_task.hpp"
#include "compile/workers/task_files.hpp"
#include "compile/workers/tool_store.hpp"
#include "hash/sha256.hpp"
#include "support/support.hpp"

namespace wheelmill::compile {
namespace {

RC_GTEST_PROP(MessageStream, KeepsMessagesWhateverThePieces, (const Strings& messages)) {
  std::string wire;
  const auto piece = *rc::gen::inRange<size_t>(1, 40);
  MessageStream stream(
      [&]() -> std::optional<std::string> {
        auto bytes = wire.substr(0, piece);
        wire.erase(0, piece);
        return bytes.empty() ? std::nullopt : std::optional(bytes);
      },
      [&](std::string_view bytes) { return !wire.append(bytes).empty(); });
  for (const auto& message : messages) stream.send(message);
  for (const auto& message : messages) RC_ASSERT(stream.receive() == message);
  RC_ASSERT(!stream.receive());
}

TEST(MessageStream, RefusesAnAbsurdSizeAtOnce) {
  MessageStream stream([] { return std::optional(std::string(9, '\xff') + '\x01'); }, {});
  EXPECT_EQ(stream.receive(), std::nullopt);
}

TEST(TaskFiles, StayInTheirDirectory) {
  const auto directory = TemporaryDirectory::create().value();
  const auto packed = pack_files({"x"}).value();
  for (const char* name : {"../a", "/a", "..", ""})
    EXPECT_FALSE(write_packed_files(packed, directory.path(), {name})) << name;
  EXPECT_FALSE(write_packed_files(packed + "!", directory.path(), {"a"}));
  EXPECT_TRUE(write_packed_files(packed, directory.path(), {"a"}));
}

TEST(ToolStore, TrustsOnlyHashes) {
  const auto directory = TemporaryDirectory::create().value();
  const ToolStore store(directory.path());
  const ToolFiles tool{{"cicc", hash::Sha256().add("real").hex()}};
  EXPECT_FALSE(store.add(tool, pack_files({"other"}).value()));
  EXPECT_FALSE(store.has(tool));
  ASSERT_TRUE(store.add(tool, pack_files({"real"}).value()));
  EXPECT_TRUE(store.has(tool));
  ASSERT_TRUE(write_file(store.directory_of(tool) + "/cicc", "damaged"));
  EXPECT_FALSE(store.has(tool));
}

TEST(PortableTask, GivesPtxasTheTimesOfTheJobsFiles) {
  const auto directory = TemporaryDirectory::create().value();
  const auto source = directory.path() + "/k.cu";
  ASSERT_TRUE(write_file(source, "12345"));
  const auto seconds = file_info(source).value_or(FileInfo{}).modified_ns / 1'000'000'000;
  EXPECT_EQ(with_source_times(fmt::format("a\n\t.file\t1 \"{}\"\n\t.file\t2 \"/no/such\"\nb", source)),
            fmt::format("a\n\t.file\t1 \"{}\", {}, 5\n\t.file\t2 \"/no/such\"\nb", source, seconds));
  EXPECT_FALSE(with_source_times("\n\t.file\t1 \"/caf\\303\\251.cu\"\n"));
}

TEST(SlurmShare, ComesFromTheEnvironmentOfANode) {
  StringMap variables{{"SLURM_CPUS_ON_NODE", "4"}, {"SLURM_MEM_PER_CPU", "1000"}};
  EXPECT_EQ(slurm_memory_bytes(variables), 0);
  variables["SLURMD_NODENAME"] = "n1";
  EXPECT_EQ(slurm_cpus(variables), 4);
  EXPECT_EQ(slurm_memory_bytes(variables), uint64_t{4000} << 20);
  variables["SLURM_MEM_PER_NODE"] = "512";
  EXPECT_EQ(slurm_memory_bytes(variables), uint64_t{512} << 20);
  EXPECT_EQ(memory_of_one_node("cpu=4,mem=1.50G,node=2  \n"), uint64_t{768} << 20);
  EXPECT_EQ(memory_of_one_node("cpu=4,mem=1M,node=1"), 0);
}

}  // namespace
}  // namespace wheelmill::compile
