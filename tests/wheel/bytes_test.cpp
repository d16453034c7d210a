// Tests digests, and the reading of intact and damaged binaries.
#include "support/scratch_file.hpp"
#include "support/support.hpp"
#include "wheel/binary/binary.hpp"
#include "wheel/packaging/digest.hpp"
#include "zip/reader.hpp"

namespace wheelmill::wheel {
namespace {

TEST(WheelDigest, IsTheSameInTheBackground) {
  Digest plain(Algorithm::sha256);
  Digest other(Algorithm::sha256);
  EXPECT_EQ(plain.text(), "sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU");
  {
    BackgroundDigest background(other);
    for (int i = 0; i < 1000; ++i) {
      plain.add(std::to_string(i));
      background.add(std::to_string(i));
    }
  }
  EXPECT_EQ(other.text(), plain.text());
}

// Little-endian or big-endian numbers, each with its width.
std::string packed(std::initializer_list<std::pair<uint64_t, size_t>> fields, bool big = false) {
  std::string bytes;
  for (const auto& [value, width] : fields) {
    for (size_t i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * (big ? width - 1 - i : i)));
  }
  return bytes;
}

// A big-endian library with one of each thing that is read.
std::string small_library() {
  const auto big = [](std::initializer_list<std::pair<uint64_t, size_t>> fields) {
    return packed(fields, true);
  };
  const std::string zeros(64, '\0');
  const std::vector<std::pair<uint64_t, std::string>> sections{
      {3, std::string("\0libc.so.6\0GLIBC_2.28\0PyInit_a\0_Z1fSs\0\0\0", 40)},
      {11, zeros.substr(0, 24) + big({{22, 4},
                                      {0x10, 1},
                                      {0, 1},
                                      {1, 2},
                                      {0, 8},
                                      {0, 8},
                                      {31, 4},
                                      {0x10, 1},
                                      {0, 3},
                                      {0, 8},
                                      {0, 8}})},
      {0x6ffffffe, big({{1, 2}, {1, 2}, {1, 4}, {16, 4}, {0, 4}, {0, 8}, {11, 4}, {0, 4}})},
      {6, big({{1, 8}, {1, 8}})},
      {1, packed({{0x00100001ba55ed50, 8},
                  {64, 8},
                  {2, 4},
                  {64, 4},
                  {0, 8},
                  {0, 8},
                  {0, 4},
                  {90, 4},
                  {0, 8},
                  {0x100000, 8},
                  {0, 8},
                  {0, 8}})},
      {1, "__CLANG_OFFLOAD_BUNDLE__" + packed({{1, 8}, {64, 8}, {8, 8}, {8, 8}}) + "--gfx942........"},
      {1, "CCOB" + packed({{3, 2}, {1, 2}, {40, 8}, {9, 8}, {0, 8}, {0xfd2fb528, 8}})}};
  std::string body;
  std::string table;
  for (const auto& [type, bytes] : sections) {
    table += big({{0, 4}, {type, 4}, {0, 8}, {0, 8}, {64 + body.size(), 8}, {bytes.size(), 8}}) +
             zeros.substr(0, 24);
    body += bytes;
  }
  return "\177ELF\2\2" + zeros.substr(0, 10) +
         big({{3, 2},
              {22, 2},
              {1, 4},
              {0, 8},
              {0, 8},
              {64 + body.size(), 8},
              {0, 8},
              {0, 4},
              {sections.size(), 2},
              {0, 2}}) +
         body + table;
}

Result<std::optional<Binary>> binary_of(const std::string& bytes) {
  const auto file = ScratchFile().holding(bytes);
  zip::Reader reader(file.get(), {0, bytes.size(), bytes.size()});
  return read_binary(reader, "a.so", true);
}

TEST(WheelBinary, IsReadInEitherByteOrder) {
  const auto binary = must(binary_of(small_library())).value();
  EXPECT_EQ(binary.problem, "");
  EXPECT_EQ(binary.machine, "s390x");
  EXPECT_EQ(binary.needed, Strings{"libc.so.6"});
  EXPECT_EQ(binary.versions.at(0).version, "GLIBC_2.28");
  EXPECT_TRUE(binary.is_module);
  EXPECT_EQ(binary.cxx11_abi, false);
  EXPECT_EQ(names_of(binary.gpu.targets), (Strings{"sm_90a", "gfx942"}));
}

RC_GTEST_PROP(WheelBinary, ADamagedBinaryIsNotAReadError, ()) {
  const auto whole = small_library();
  for (int i = 0; i < 5; ++i) RC_ASSERT(binary_of(damaged(whole)).has_value());
  RC_ASSERT(binary_of(whole.substr(0, *rc::gen::inRange<size_t>(0, whole.size()))).has_value());
}

}  // namespace
}  // namespace wheelmill::wheel
