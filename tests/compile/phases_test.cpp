#include "compile/plan/phases.hpp"

#include <elf.h>

#include <cstring>

#include "compile/args/words.hpp"
#include "compile/key/phase_key.hpp"
#include "compile/launcher/code_digest.hpp"
#include "support/support.hpp"

namespace wheelmill::compile {
namespace {

// A shortened output of nvcc --dryrun. @ stands for the prefix of nvcc's temporary files.
constexpr std::string_view dry_run_text = R"(gcc -E -D__CUDACC_VER_MAJOR__=13 k.cu -o @4.ii
cudafe++ --gen_c_file_name @.cpp --stub_file_name tmpxft_1_.stub --gen_module_id_file --module_id_file_name @.id @4.ii
gcc -E k.cu -o @1.ii
cicc --orig_src_path_name /p/k.cu --include_file_name tmpxft_1_.fat --module_id_file_name @.id --gen_c_file_name @.c --stub_file_name @.stub --gen_device_file_name @.gpu @1.ii -o @.ptx
ptxas -arch=sm_80 @.ptx -o @.cubin
fatbinary --image3=file=@.cubin
gcc -c @.cpp -o k.o)";

std::optional<Phases> recognise_changed(std::string_view from, std::string_view to) {
  const auto text = replace_all(replace_all(dry_run_text, from, to), "@", "/tmp/tmpxft_1_");
  std::vector<Command> commands;
  for (const auto line : split_lines(text)) commands.push_back({must(shell_words(line))});
  return recognise_phases(commands);
}

TEST(Phases, LinkEachStepToWhatItReads) {
  const auto phases = recognise_changed("k.o", "k.o");
  ASSERT_TRUE(phases);
  EXPECT_EQ(phases->temporary, "/tmp/tmpxft_1_");
  EXPECT_EQ(phases->steps[3].producer, 2);
  EXPECT_EQ(phases->steps[2].pass, 1);
  EXPECT_EQ(phases->steps[4].producer, 3);
}

TEST(Phases, AreNotRecognisedWithAnythingUnknown) {
  for (const auto& [from, to] : StringMap{{"=13", "=14"},
                                          {"MAJOR__=13", "MAJOR__=11"},
                                          {"--gen_module_id_file ", ""},
                                          {"cicc", "cicc --gen_module_id_file"},
                                          {"-o @.ptx", "-o @.ptx -olto @.ltoir"},
                                          {"-arch=sm_80", "--profile /some/file"},
                                          {"--gen_device_file_name @.gpu", ""},
                                          {"@.ptx -o @.cubin", "@.other -o @.cubin"},
                                          {"fatbinary", "nvlink @.cubin\nfatbinary"},
                                          {"@", "kept"}}) {
    EXPECT_FALSE(recognise_changed(from, to)) << from;
  }
}

TEST(ModuleId, HasOnlyItsRandomSuffixReplaced) {
  EXPECT_EQ(seeded_module_id("_3bad9a09_6_a_b_cu_31ab943f_11657", "0000002a"), "_3bad9a09_6_a_b_cu_0000002a");
  for (const char* id : {"_0c736a3b_4_k_cu__Z1kPf", "_3bad9a09_4_n_cu_00000001",
                         "_0c736a3b_4_k_cu_f_deadbeef_2", "", "______"}) {
    EXPECT_EQ(seeded_module_id(id, "0000002a"), id);
  }
}

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string make_elf(const StringMap& sections) {
  std::string body;
  std::string names(1, '\0');
  std::string headers = bytes_of(Elf64_Shdr{});
  const auto add = [&](uint32_t type, size_t name, const std::string& bytes) {
    headers += bytes_of(Elf64_Shdr{.sh_name = static_cast<uint32_t>(name),
                                   .sh_type = type,
                                   .sh_offset = sizeof(Elf64_Ehdr) + body.size(),
                                   .sh_size = bytes.size()});
    body += bytes;
  };
  for (const auto& [name, bytes] : sections) {
    add(SHT_PROGBITS, names.size(), bytes);
    names += name + '\0';
  }
  add(SHT_STRTAB, 0, names);
  const auto count = static_cast<uint16_t>(sections.size() + 2);
  return bytes_of(Elf64_Ehdr{.e_ident = {0x7f, 'E', 'L', 'F', 2, 1},
                             .e_shoff = sizeof(Elf64_Ehdr) + body.size(),
                             .e_shnum = count,
                             .e_shstrndx = static_cast<uint16_t>(count - 1)}) +
         body + headers;
}

std::string with_cubin(const StringMap& sections) {
  const auto cubin = make_elf(sections);
  auto image = bytes_of(uint32_t{2}) + bytes_of(uint32_t{64}) + bytes_of(uint64_t{cubin.size()});
  image.resize(64);
  image += cubin;
  return make_elf(
      {{".nv_fatbin", bytes_of(uint64_t{0x00100001BA55ED50}) + bytes_of(uint64_t{image.size()}) + image}});
}

TEST(CodeDigest, CoversCodeButNotDebugSections) {
  for (const auto make : {make_elf, with_cubin}) {
    const auto digest = code_digest(make({{".debug_line", "/a"}, {".text.debug_me", "1"}}));
    EXPECT_EQ(digest, code_digest(make({{".debug_line", "/longer"}, {".text.debug_me", "1"}})));
    EXPECT_NE(digest, code_digest(make({{".debug_line", "/a"}, {".text.debug_me", "2"}})));
  }
  EXPECT_NE(code_digest("BC 1"), code_digest("BC 2"));
}

RC_GTEST_PROP(CodeDigest, StaysInBoundsOnADamagedObject, (uint8_t byte)) {
  auto object = with_cubin({{".text", "code"}});
  for (int i = 0; i < 4; ++i)
    object[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, object.size()))] = static_cast<char>(byte);
  RC_ASSERT(code_digest(object).size() == digest_size);
}

}  // namespace
}  // namespace wheelmill::compile
