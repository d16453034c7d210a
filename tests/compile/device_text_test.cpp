#include "compile/key/device_text.hpp"

#include "compile/key/position_use.hpp"
#include "support/support.hpp"

namespace wheelmill::compile {
namespace {

PassOutput pass_of(std::string_view text) {
  FileList list;
  Hasher hasher;
  hash_preprocessed(text, {}, list, hasher);
  return {.digest = hasher.digest(), .files = std::move(list.files)};
}

std::optional<DeviceText> without_positions(std::string_view header) {
  const auto text = fmt::format("# 0 \"k.cu\"\n{}\n# 2 \"k.cu\" 2\nint last;\n", header);
  return text_without_positions(text, pass_of(text));
}

std::string digest_of(std::string_view header) {
  return without_positions(header).value_or(DeviceText{}).digest;
}

TEST(DeviceText, LeavesOutLinesAndNames) {
  EXPECT_EQ(digest_of("# 1 \"a.h\" 1\nint a;\nint b;"),
            digest_of("# 1 \"b.h\" 1\n\nint a;\n  \n# 40 \"b.h\"\nint b;"));
}

TEST(DeviceText, KeepsWhatDecidesOnWarnings) {
  const auto digest = digest_of("# 1 \"a.h\" 1\nint a;");
  for (const char* other : {"# 1 \"a.h\" 1 3\nint a;", "int a;\n# 1 \"a.h\" 1", "# 1 \"a.h\" 1\n int a;"})
    EXPECT_NE(digest, digest_of(other)) << other;
}

TEST(DeviceText, KeepsRawStringsWhole) {
  EXPECT_NE(digest_of("auto s = R\"x(a)\"\nb)x\";"), digest_of("auto s = R\"x(a)\"\n\nb)x\";"));
  EXPECT_FALSE(without_positions("auto s = R\"(\n# 5 \"k.cu\"\n)\";"));

  const std::string first = "# 0 \"k.cu\"\nR\"(\n# 5 \"k.cu\"\n\n)\"";
  const std::string second = "# 0 \"k.cu\"\nR\"(\n# 6 \"k.cu\"\n)\"";
  EXPECT_NE(text_with_positions(first, pass_of(first)).digest,
            text_with_positions(second, pass_of(second)).digest);
}

TEST(DeviceText, ComparesThePositionsOfNamedFilesOnly) {
  const auto text = [](std::string_view a, std::string_view b) {
    return without_positions(fmt::format("# 1 \"d/a.h\" 1\n{}int a;\n# 1 \"d/b.h\"\n{}int b;", a, b))
        .value_or(DeviceText{});
  };
  const auto named = text("", "").positions_named_in("d/a.h(1): warning");
  EXPECT_TRUE(text("", "\n").has_positions(named));
  EXPECT_FALSE(text("\n", "").has_positions(named));
}

constexpr std::string_view unused_builtins = R"(
struct SourceLocation {
  [[nodiscard]] static constexpr SourceLocation current(
      const char* file = __builtin_FILE(), const char* function = __builtin_FUNCTION(),
      const std::uint_least32_t line = __builtin_LINE()) noexcept { return {function, file, line}; }
};
struct source_location {
  using type = decltype(__builtin_source_location());
  static consteval source_location
  current(type p = __builtin_source_location()) noexcept
  { return {p}; }
};
struct iterator { int current; iterator() noexcept(noexcept(int(current))) : current() { ++current; } };
)";

TEST(PositionUse, IgnoresTheDefaultArgumentsOfAFunctionThatIsNotCalled) {
  EXPECT_FALSE(asks_for_positions(unused_builtins));
  EXPECT_FALSE(asks_for_positions("int my__builtin_LINE = list.current();"));
}

TEST(PositionUse, FindsEveryOtherUse) {
  for (const char* use :
       {"auto a = SourceLocation::current();", "auto a = (SourceLocation::current\n) ();",
        "auto a = place.current<>();", "void f() { if (current()) {} }", "auto a = current(\") {\");",
        "int a = __builtin_LINE();", "void f(int a = __builtin_COLUMN()) {}",
        "struct current { constexpr current(int a = __builtin_LINE()) {} };",
        "static constexpr int current(__builtin_LINE());",
        "static constexpr int current(a = __builtin_LINE());",
        "decltype(std::array<int, __builtin_LINE()>()) a;", "#pragma unroll __LINE__"}) {
    EXPECT_TRUE(asks_for_positions(fmt::format("{}{}\n", unused_builtins, use))) << use;
  }
}

RC_GTEST_PROP(DeviceText, StaysInBoundsOnAnyText, (const std::vector<uint8_t>& choices)) {
  const auto pieces = split(
      "\n|# 1 \"a.h\" 1\n|# 9 \"k.cu\" 2\n|R\"|(|)|\"|=|,|{| |current|static constexpr T |__builtin_LINE()",
      '|');
  std::string text;
  for (const auto choice : choices) text += pieces[choice % pieces.size()];
  const auto form = text_without_positions(text, pass_of(text));
  RC_ASSERT(!form || form->files.size() == form->positions.size());
}

}  // namespace
}  // namespace wheelmill::compile
