#include "charset/charset.hpp"

#include "base/unicode.hpp"
#include "support/support.hpp"

namespace wheelmill::charset {
namespace {

std::string bytes_of(std::u16string_view units, Encoding encoding) {
  std::string bytes;
  for (const char16_t unit : units) {
    const auto high = static_cast<char>(unit >> 8);
    const auto low = static_cast<char>(unit);
    bytes += encoding == Encoding::utf16_big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

TEST(Charset, DecodesUtf16InBothByteOrders) {
  for (const auto encoding : {Encoding::utf16_little_endian, Encoding::utf16_big_endian}) {
    EXPECT_EQ(to_utf8_if_marked(bytes_of(u"\uFEFFaé😀", encoding)), "aé😀");
    EXPECT_EQ(detect_encoding(bytes_of(u"on", encoding)), encoding);
    EXPECT_EQ(marked_encoding(bytes_of(u"on", encoding)), Encoding::utf8);
    EXPECT_EQ(encode_ascii("on", encoding), bytes_of(u"on", encoding));
  }
}

TEST(Charset, ReplacesOnlyTheInvalidParts) {
  constexpr auto encoding = Encoding::utf16_little_endian;
  EXPECT_EQ(to_utf8(bytes_of(u"\xD83Dx\xDE00y\xD83D", encoding) + "z", encoding),
            "\uFFFDx\uFFFDy\uFFFD\uFFFD");
  EXPECT_EQ(to_utf8("\uFEFFx\xFFy", Encoding::utf8), "x\uFFFDy");
}

TEST(Charset, KeepsBytesThatAreNotMarkedAsUtf16) { EXPECT_EQ(to_utf8_if_marked("\uFEFFx\xFFy"), "x\xFFy"); }

RC_GTEST_PROP(Charset, AnyBytesBecomeValidUtf8, (const std::string& bytes)) {
  for (const auto encoding : {Encoding::utf8, Encoding::utf16_little_endian, Encoding::utf16_big_endian}) {
    const auto text = to_utf8(bytes, encoding);
    for (std::string_view rest = text; !rest.empty();) RC_ASSERT(wheelmill::take_character(rest).has_value());
  }
}

}  // namespace
}  // namespace wheelmill::charset
