#include "compile/key/declarations.hpp"
#include "compile/key/python/object_check.hpp"
#include "compile/key/python/unused_python.hpp"
#include "compile/manifest/header_names.hpp"
#include "compile/manifest/portable_paths.hpp"
#include "support/support.hpp"

namespace wheelmill::compile {
namespace {

using testing::ElementsAre;

// Returns the names of each declaration, with a `!` if the declaration adds to the object even when unused.
Strings declared_in(std::string_view text) {
  Strings found;
  DeclarationReader reader(text);
  while (const auto* declaration = reader.next()) {
    found.push_back(join(Strings(declaration->names.begin(), declaration->names.end()), " ") +
                    (declaration->kind == Declaration::Kind::emits_code ? "!" : ""));
  }
  return found;
}

// Returns text that is made of the pieces that the readers treat specially.
std::string random_source() {
  const auto pieces = split(
      "#|\n|\\\n| |\"|'|R\"x(|)x\"|/*|*/|//|<|>|(|)|{|}|[|]|;|,|=|::|*|1'0|a|struct|enum|namespace|extern|"
      "template|operator|typedef|__attribute__|include|define|if|__has_include|PyObject|pybind11|"
      "\n#pragma a\n|\n# 1 \"/p/Python.h\" 1\n|\n# 1 \"/s.h\" 1 3\n|\n# 2 \"a.c\" 2\n",
      '|');
  std::string text;
  for (const auto piece : *rc::gen::container<std::vector<std::string_view>>(rc::gen::elementOf(pieces)))
    text.append(piece).append(*rc::gen::arbitrary<bool>() ? " " : "");
  return text;
}

TEST(Declarations, HaveTheNamesThatTheyDeclare) {
  EXPECT_THAT(
      declared_in("typedef struct _a { int b; } A, *PA; extern int x, y[3]; typedef size_t (*f)(int z);"),
      ElementsAre("_a A PA", "x y", "f"));
  EXPECT_THAT(
      declared_in("enum { a = g(1, b), c }; enum class E : int { d }; struct S final : B<(1 > 2)> {};"),
      ElementsAre("a c", "E", "S"));
  EXPECT_THAT(
      declared_in(
          "namespace n __attribute__((x)) { extern \"C\" { inline std::map<A, B> f(int a) { return {}; } } }"
          "template <class T = int> using U = T; int (g)(int); using std::abs; namespace py = p;"),
      ElementsAre("f", "U", "g", "abs", "py"));
}

TEST(Declarations, HaveNoNameIfTheyApplyWithoutOne) {
  EXPECT_THAT(declared_in("template <> struct hash<A> {}; inline bool operator<(A, A) { return {}; }"
                          "inline A::A() : a{1}, b{2} {} using namespace std; static_assert(1);"),
              ElementsAre("", "", "", "", ""));
}

TEST(Declarations, AreMarkedIfTheyAddToTheObject) {
  EXPECT_THAT(
      declared_in(
          "int a; static A b(\"b\"); struct {} c; void d() {} static void e() {} extern inline void f() {}"
          "inline void g() __attribute__((__used__)) {} template class H<int>; constexpr int i = 1;"),
      ElementsAre("a!", "b!", "c!", "d!", "e!", "f!", "g!", "!", "i"));
}

TEST(Declarations, IgnoreMarkersInRawStrings) {
  DeclarationReader reader("# 1 \"a.c\"\nauto s = R\"(\n# 1 \"b.h\" 1\n};)\"; int t;");
  ASSERT_NE(reader.next(), nullptr);
  const auto* second = reader.next();
  ASSERT_NE(second, nullptr);
  EXPECT_EQ(second->tokens.front().line, 3);
  EXPECT_EQ(reader.inclusions().size(), 1);
}

RC_GTEST_PROP(Lexer, ReturnsTokensInOrderAndEnds, ()) {
  const auto text = random_source();
  Lexer lexer(text);
  const char* end = text.data();
  for (auto token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
    RC_ASSERT(!token.text.empty() && token.text.begin() >= end);
    RC_ASSERT(std::cmp_equal(token.line, 1 + std::count(text.data(), token.text.begin(), '\n')));
    end = token.text.end();
  }
}

RC_GTEST_PROP(UnusedPython, NeverLosesAChangeToTheProjectsLastLine, ()) {
  const std::vector<NamedFile> files{{"a.c", true}, {"/p/Python.h", true}, {"/s.h", true, true}};
  const auto headers = PythonHeaders::find(files).value();
  // The quotes end any comment or raw string that the random text leaves open.
  const auto start = "# 1 \"a.c\"\n" + random_source() + "\n// */ )x\"\n// */ )x\"\n# 1 \"mine.h\" 1\n";
  const auto one = hash_without_python(start + "int a = 1;", files, headers, {}, {});
  const auto two = hash_without_python(start + "int a = 2;", files, headers, {}, {});
  RC_ASSERT(!one || !two || one->digest != two->digest);
}

TEST(UnusedPython, FindsPythonsSymbolsInAnObject) {
  using namespace std::string_view_literals;
  EXPECT_EQ(python_trace_in("\0add\0_Py_NoneStruct\0"sv, false), "its object refers to _Py_NoneStruct");
  for (const auto object : {"\0_ZN8pybind116handleD1Ev\0"sv, "_Z1fI10._anon_160EvT_"sv, "_Z1fI5._160EvT_"sv})
    EXPECT_NE(python_trace_in(object, false), "");
  EXPECT_EQ(
      python_trace_in("\0PyTorch is slow\0Pyramid_level\0_ZN3c1012SafePyObjectD1Ev\0.text._Z1f"sv, false),
      "");
}

TEST(HeaderNames, AreFoundInEveryBranch) {
  const auto names = find_header_names(
      "#if 0\n#include \"a.h\"\n#elif X_HAS_INCLUDE(<b/c.h>) // __has_include(D)\n"
      "  #  include_next <e>\n#endif\nint include = 1 < 2;");
  ASSERT_TRUE(names);
  EXPECT_THAT(names->quoted, ElementsAre("a.h"));
  EXPECT_THAT(names->angled, ElementsAre("b/c.h", "e"));
  EXPECT_FALSE(names->has_computed_include);
}

TEST(HeaderNames, FailIfAFileMayReadOthersUnseen) {
  for (const auto* source : {"#embed <a>", "#define HAS_INCLUDE_A __has_include(\"a\")",
                             "#define HAS_INCLUDE(x) __has_include(<a/x>)", "#define H MY_HAS_INCLUDE",
                             "#if __has_include(<a//b>) || __has_include(<c>)", "#if __has_embed(<a>)",
                             "#pragma GCC dependency \"a\"", "#define H __has_include",
                             "#define H __has_include(\"a\")", "#if 1 /*\n*/ && __has_include(A)"}) {
    EXPECT_FALSE(find_header_names(source)) << source;
  }
}

RC_GTEST_PROP(HeaderNames, IncludeALaterDirectiveWhateverComesBefore, ()) {
  const auto names = find_header_names(random_source() + "\n\n#include <last.h>\n");
  RC_ASSERT(!names || names->angled.contains("last.h"));
}

TEST(PortablePaths, CarryPathsToAnotherCell) {
  const auto paths_of = [](const std::string& python) {
    PathMap map;
    map.add("/" + python + "/include/", "python/");
    map.add("/real/" + python + "/include/", "python/");
    return PortablePaths(map, "out/" + python + "/a.o");
  };
  const auto first = paths_of("3.9");
  const auto second = paths_of("3.12");
  EXPECT_EQ(first.description(), second.description());
  EXPECT_EQ(second.to_own(first.to_portable("/real/3.9/include/a.h")), "/real/3.12/include/a.h");
  EXPECT_EQ(second.text_to_own(first.text_to_portable("out/3.9/a.o: /3.9/include/a.h python/b.h")),
            "out/3.12/a.o: /3.12/include/a.h python/b.h");
  EXPECT_NE(first.description(), paths_of("3 12").description());
}

}  // namespace
}  // namespace wheelmill::compile
