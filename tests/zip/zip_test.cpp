#include <unistd.h>

#include <random>

#include "base/bytes.hpp"
#include "support/scratch_file.hpp"
#include "support/support.hpp"
#include "zip/writer.hpp"

namespace wheelmill::zip {
namespace {

using testing::HasSubstr;

class ScratchZip : public ScratchFile {
 public:
  std::string zip_of(const std::vector<std::pair<std::string, std::string>>& files) {
    const auto file = holding("");
    ZipWriter writer(file.get());
    for (const auto& [name, text] : files) must(writer.add({.name = name}, text));
    must(writer.finish());
    return must(read_file(path()));
  }

  // Reads every member of a zip. Returns an empty string if there is no error.
  std::string first_error_in(std::string_view bytes) {
    const auto zip = read_zip(holding(bytes));
    if (!zip) return error_of(zip);
    for (const auto& member : zip->members) {
      if (const auto text = read_member(*zip, member, 1'000'000); !text) return error_of(text);
    }
    return {};
  }
};

// Data with repeated parts, so that deflate uses back references as it does for real files.
std::string compressible(size_t size) {
  std::minstd_rand random(1);
  std::string bytes = "a start that is long enough to copy from: ";
  while (bytes.size() < size) {
    bytes += std::to_string(random());
    bytes += bytes.substr(bytes.size() - 40 - (random() % std::min<size_t>(bytes.size() - 40, 30000)), 40);
  }
  return bytes;
}

TEST(ZipReader, ReadsAnyRangeInAnyOrderAndObservesEachByteOnce) {
  ScratchZip scratch;
  const auto data = compressible(5'000'000);
  for (const bool deflated : {true, false}) {
    const auto zip = must(read_zip(scratch.holding(scratch.zip_of({{"a", data}}))));
    auto extent = must(locate(zip, zip.members[0]));
    if (!deflated) {
      scratch.holding(data);
      extent = {0, data.size(), data.size(), false, extent.crc};
    }
    std::string seen;
    Reader reader(zip.file.get(), extent, {}, [&](std::string_view bytes) { seen += bytes; });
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

TEST(Zip, UsesZip64ForMoreThan65535Members) {
  ScratchZip source;
  ScratchZip target;
  const auto one = must(read_zip(source.holding(source.zip_of({{"a", ""}}))));
  auto file = target.holding("");
  ZipWriter writer(file.get());
  for (int i = 0; i < 65536; ++i) must(writer.copy(one, one.members[0], std::to_string(i)));
  must(writer.finish());
  const auto end = read_at(file.get(), lseek(file.get(), 0, SEEK_END) - 98, 98);
  EXPECT_EQ(number_at(must(end), 0, 4), zip64_end);
  EXPECT_EQ(number_at(must(end), 32, 8), 65536U);
  EXPECT_EQ(must(read_zip(std::move(file))).members.back().name, "65535");
}

TEST(Zip, RefusesAmbiguousOrDamagedArchives) {
  ScratchZip scratch;
  EXPECT_EQ(scratch.first_error_in(scratch.zip_of({{"a", "1"}, {"a", "2"}})), "it holds a twice");
  EXPECT_THAT(scratch.first_error_in(scratch.zip_of({{"/a", ""}})), HasSubstr("leaves the wheel"));

  const auto good = scratch.zip_of({{"a", "some text"}, {"b", "more"}});
  const auto with_field = [&](size_t offset, char value) {
    return scratch.first_error_in(std::string(good).replace(good.find("PK\1\2") + offset, 1, 1, value));
  };
  EXPECT_EQ(scratch.first_error_in(good), "");
  EXPECT_EQ(with_field(8, 1), "a is encrypted");
  EXPECT_THAT(with_field(10, 14), HasSubstr("method 14"));
  EXPECT_THAT(with_field(20, 30), HasSubstr("overlaps"));
  EXPECT_THAT(with_field(24, 3), HasSubstr("longer than"));
  EXPECT_THAT(with_field(24, 30), HasSubstr("shorter than"));
  EXPECT_THAT(with_field(46, 'c'), HasSubstr("header differs"));
}

RC_GTEST_PROP(Zip, DamageNeverGivesWrongContents, ()) {
  ScratchZip scratch;
  const auto text = compressible(300);
  const auto zip = read_zip(scratch.holding(damaged(scratch.zip_of({{"a", text}, {"b", text}}))));
  if (!zip) return;
  for (const auto& member : zip->members)
    RC_ASSERT(read_member(*zip, member, 1'000'000).value_or(text) == text);
}

}  // namespace
}  // namespace wheelmill::zip
