#include <gmock/gmock.h>

#include "compile/intercept/marked_text.hpp"
#include "compile/intercept/tool_run.hpp"
#include "support/support.hpp"

namespace wheelmill::compile {
namespace {

std::string text_with_header_in(std::string_view directory, std::string_view code) {
  const auto path = fmt::format(R"("{}\\torch.h")", directory);
  return fmt::format("#line 1 \"C:\\\\k.cu\"\r\n#line 1 {}\r\n{}\r\n", path, replace_all(code, "FILE", path));
}

bool is_shared_between_directories(std::string_view code) {
  return read_marked_text(text_with_header_in(R"(C:\\Python310)", code)).digest ==
         read_marked_text(text_with_header_in(R"(d:/Program Files\\PYTHON)", code)).digest;
}

TEST(MarkedText, LeavesOutTheDirectoriesOfMarkersAndOfMessages) {
  for (const char* code :
       {"int a;", "stream << FILE;", "raise({__func__, FILE, 3});", "_wassert(L\"f(a\", LFILE, 3);",
        "c10::torchCheckFail(f(a), \"at \" FILE \":3\");", "a.guard_bool( FILE, 3);"})
    EXPECT_TRUE(is_shared_between_directories(code)) << code;
}

TEST(MarkedText, KeepsAPathThatAConstantMayBeComputedFrom) {
  for (const char* code : {"int a = sizeof(FILE);", "int a = sizeof LFILE;", "char a[] = FILE;",
                           "printf(\"%d\", FILE[3]);", "*a = hash(FILE, 3);", "kernel<hash(\"x\" FILE)>",
                           "printf(\"%d\", length(FILE));", "printf(\"%d\", sizeof FILE);"})
    EXPECT_FALSE(is_shared_between_directories(code)) << code;
}

TEST(MarkedText, KeepsFileNamesLineNumbersAndOtherStrings) {
  const auto digest = read_marked_text("#line 1 \"C:\\\\a.h\"\nprintf(\"C:\\\\x\\\\b.h\", 1);\n").digest;
  for (const char* text : {"#line 1 \"C:\\\\c.h\"\nprintf(\"C:\\\\x\\\\b.h\", 1);\n",
                           "#line 2 \"C:\\\\a.h\"\nprintf(\"C:\\\\x\\\\b.h\", 1);\n",
                           "#line 1 \"C:\\\\a.h\"\nprintf(\"C:\\\\y\\\\b.h\", 1);\n"})
    EXPECT_NE(read_marked_text(text).digest, digest) << text;
}

TEST(MarkedText, TakesTwoSpellingsAsOneFile) {
  const auto files = read_marked_text("#line 1 \"C:\\\\A\\\\b.h\"\n#line 9 \"c:/a/x/../B.H\"\n").files;
  ASSERT_EQ(files.size(), 1U);
  EXPECT_EQ(files[0].name, "b.h");
}

TEST(MarkedText, AnyCodeAfterTheMarkersChangesTheDigest) {
  const auto pieces = rc::gen::container<Strings>(
      rc::gen::element<std::string>("#line 1 ", "\"", "C:", "\\\\", "/", "a.h", "\r\n", "L", "sizeof(", " "));
  EXPECT_TRUE(rc::check([&] {
    const auto text = join(*pieces, "");
    RC_ASSERT(read_marked_text(text).digest != read_marked_text(text + "\nint a;").digest);
    RC_ASSERT(data_in_ptx(text).empty());
  }));
}

TEST(DataInPtx, ReadsNarrowAndWideStrings) {
  EXPECT_EQ(data_in_ptx(".b8 $str[3] = {97, 98, 0};\n.b8 $wide[4] = {99, 0, 100, 0};\n.b8 cut[1] = {101"),
            "ab\ncd\ne\n");
}

}  // namespace
}  // namespace wheelmill::compile
