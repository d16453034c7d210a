// Zips, the reader and binaries, whole and damaged.
#include <fcntl.h>
#include <unistd.h>

#include <random>

#include "base/bytes.hpp"
#include "support/support.hpp"
#include "wheel/binary/binary.hpp"
#include "wheel/packaging/digest.hpp"
#include "zip/writer.hpp"

namespace wheelmill::wheel {
namespace {

using testing::HasSubstr;

class Scratch {
 public:
  Fd holding(std::string_view bytes) {
    must(write_file(path_, bytes));
    return must(open_file(path_, O_RDWR));
  }

  std::string zip_of(const std::vector<std::pair<std::string, std::string>>& files) {
    const auto file = holding("");
    zip::ZipWriter writer(file.get());
    for (const auto& [name, text] : files) must(writer.add({.name = name}, text));
    must(writer.finish());
    return must(read_file(path_));
  }

  // The first error in reading all of a zip.
  std::string fault_of(std::string_view bytes) {
    const auto zip = zip::read_zip(holding(bytes));
    if (!zip) return error_of(zip);
    for (const auto& member : zip->members) {
      if (const auto text = zip::read_member(*zip, member, 1'000'000); !text) return error_of(text);
    }
    return {};
  }

 private:
  TemporaryDirectory directory_ = must(TemporaryDirectory::create());
  std::string path_ = directory_.path() + "/file";
};

// It refers back as real data does.
std::string compressible(size_t size) {
  std::minstd_rand random(1);
  std::string bytes = "a start that is long enough to copy from: ";
  while (bytes.size() < size) {
    bytes += std::to_string(random());
    bytes += bytes.substr(bytes.size() - 40 - (random() % std::min<size_t>(bytes.size() - 40, 30000)), 40);
  }
  return bytes;
}

std::string damaged(std::string bytes) {
  for (int left = *rc::gen::inRange(1, 6); left > 0; --left) {
    const auto at = *rc::gen::resize(100, rc::gen::inRange<size_t>(0, bytes.size()));
    const auto count = std::min(*rc::gen::element<size_t>(1, 1, 4, 8), bytes.size() - at);
    bytes.replace(at, count, count, *rc::gen::element<char>(0, 1, 0x40, 0x7f, -1));
  }
  return bytes;
}

TEST(WheelReader, GivesAnyStretchInAnyOrderAndShowsEachByteOnce) {
  Scratch scratch;
  const auto data = compressible(5'000'000);
  for (const bool deflated : {true, false}) {
    const auto zip = must(zip::read_zip(scratch.holding(scratch.zip_of({{"a", data}}))));
    auto extent = must(zip::locate(zip, zip.members[0]));
    if (!deflated) {
      scratch.holding(data);
      extent = {0, data.size(), data.size(), false, extent.crc};
    }
    std::string seen;
    zip::Reader reader(zip.file.get(), extent, {}, [&](std::string_view bytes) { seen += bytes; });
    std::minstd_rand random(2);
    for (int i = 0; i < 60; ++i) {
      const size_t offset = random() % data.size();
      const size_t count = std::min<size_t>(random() % (i % 2 == 0 ? 100 : 1'500'000), data.size() - offset);
      ASSERT_TRUE(must(reader.read(offset, count)) == data.substr(offset, count)) << offset;
      ASSERT_TRUE(must(reader.peek(offset, 400'000)).starts_with(slice(data, offset, 400'000))) << offset;
    }
    EXPECT_EQ(error_of(reader.finish()), "no error");
    EXPECT_TRUE(seen == data);
    EXPECT_FALSE(reader.read(UINT64_MAX, 2));
  }
}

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

TEST(WheelZip, CountsMoreFilesThanAPlainZipCan) {
  Scratch source;
  Scratch target;
  const auto one = must(zip::read_zip(source.holding(source.zip_of({{"a", ""}}))));
  auto file = target.holding("");
  zip::ZipWriter writer(file.get());
  for (int i = 0; i < 65536; ++i) must(writer.copy(one, one.members[0], std::to_string(i)));
  must(writer.finish());
  const auto end = zip::read_at(file.get(), lseek(file.get(), 0, SEEK_END) - 98, 98);
  EXPECT_EQ(number_at(must(end), 0, 4), zip64_end);
  EXPECT_EQ(number_at(must(end), 32, 8), 65536U);
  EXPECT_EQ(must(zip::read_zip(std::move(file))).members.back().name, "65535");
}

TEST(WheelZip, RefusesWhatInstallersDifferOn) {
  Scratch scratch;
  EXPECT_EQ(scratch.fault_of(scratch.zip_of({{"a", "1"}, {"a", "2"}})), "it holds a twice");
  EXPECT_THAT(scratch.fault_of(scratch.zip_of({{"/a", ""}})), HasSubstr("leaves the wheel"));

  const auto good = scratch.zip_of({{"a", "some text"}, {"b", "more"}});
  const auto with_field = [&](size_t offset, char value) {
    return scratch.fault_of(std::string(good).replace(good.find("PK\1\2") + offset, 1, 1, value));
  };
  EXPECT_EQ(scratch.fault_of(good), "");
  EXPECT_EQ(with_field(8, 1), "a is encrypted");
  EXPECT_THAT(with_field(10, 14), HasSubstr("method 14"));
  EXPECT_THAT(with_field(20, 30), HasSubstr("overlaps"));
  EXPECT_THAT(with_field(24, 3), HasSubstr("longer than"));
  EXPECT_THAT(with_field(24, 30), HasSubstr("shorter than"));
  EXPECT_THAT(with_field(46, 'c'), HasSubstr("header differs"));
}

RC_GTEST_PROP(WheelZip, DamageNeverGivesOtherBytes, ()) {
  Scratch scratch;
  const auto text = compressible(300);
  const auto zip = zip::read_zip(scratch.holding(damaged(scratch.zip_of({{"a", text}, {"b", text}}))));
  if (!zip) return;
  for (const auto& member : zip->members)
    RC_ASSERT(zip::read_member(*zip, member, 1'000'000).value_or(text) == text);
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
  const auto file = Scratch().holding(bytes);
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

RC_GTEST_PROP(WheelBinary, DamageDoesNotFailTheWheel, ()) {
  const auto whole = small_library();
  for (int i = 0; i < 5; ++i) RC_ASSERT(binary_of(damaged(whole)).has_value());
  RC_ASSERT(binary_of(whole.substr(0, *rc::gen::inRange<size_t>(0, whole.size()))).has_value());
}

}  // namespace
}  // namespace wheelmill::wheel
