#include "base/unicode.hpp"

#include "support/support.hpp"

namespace wheelmill {
namespace {

RC_GTEST_PROP(Unicode, CharactersRoundTripAndSurrogatesAreReplaced, ()) {
  const char32_t character = *rc::gen::resize(100, rc::gen::inRange(0, 0x110000));
  std::string text;
  append_character(text, character);
  std::string_view rest = text;
  const bool is_surrogate = character >= 0xD800 && character <= 0xDFFF;
  RC_ASSERT(take_character(rest) == (is_surrogate ? replacement_character : character));
  RC_ASSERT(rest.empty());
}

TEST(Unicode, SkipsOneByteOfInvalidUtf8) {
  for (const std::string_view invalid :
       {"\x80z", "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE2\x82"}) {
    auto rest = invalid;
    EXPECT_FALSE(take_character(rest));
    EXPECT_EQ(rest, invalid.substr(1));
  }
}

TEST(Unicode, MeasuresTrimsAndComparesAsGitHubDoes) {
  EXPECT_EQ(utf16_length("aé😀"), 4U);
  EXPECT_EQ(trim_space("\u00A0 a b\u2003"), "a b");
  EXPECT_TRUE(equal_folded("Été", "éTÉ"));
  EXPECT_FALSE(equal_folded("ı", "I"));
}

}  // namespace
}  // namespace wheelmill
