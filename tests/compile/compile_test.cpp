#include "compile/args/call.hpp"
#include "compile/args/response_files.hpp"
#include "compile/args/words.hpp"
#include "compile/hook/names.h"
#include "compile/key/duplicate_headers.hpp"
#include "compile/key/preprocessed.hpp"
#include "compile/plan/path_names.hpp"
#include "compile/record.hpp"
#include "compile/replay.hpp"
#include "compile/settings.hpp"
#include "support/support.hpp"

namespace wheelmill::compile {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Strings words_of(std::string_view line) { return must(shell_words(line)); }

// Picks a random sequence of these pieces. Random bytes would rarely form them.
Strings pick_pieces(const Strings& pieces) {
  Strings picked;
  for (const unsigned char choice : *rc::gen::arbitrary<std::string>())
    picked.push_back(pieces[choice % pieces.size()]);
  return picked;
}

TEST(Names, DistinguishCompilersFromSimilarlyNamedTools) {
  for (const char* name :
       {"cc", "/usr/bin/g++-12", "x86_64-conda-linux-gnu-c++", "clang++-19.1", "gcc.real"}) {
    EXPECT_EQ(compiler_family(name), family_gcc) << name;
  }
  for (const char* name :
       {"", "ccache", "cc1", "cicc", "gcc-ar-12", "clang-tidy", "c++filt", "gcc/ld", "gcc-"}) {
    EXPECT_EQ(compiler_family(name), family_none) << name;
  }
  EXPECT_EQ(compiler_family("/opt/cuda/bin/nvcc"), family_nvcc);
}

TEST(ShellWords, ReadWhatDriversPrint) {
  EXPECT_THAT(words_of(R"( gcc -I"/a b" -D "S=\"x\n\"" '-f$' a\ b "" > out 2>err)"),
              ElementsAre("gcc", "-I/a b", "-D", R"(S="x\n")", "-f$", "a b", ""));
  for (const char* line : {"a $b", "a \"`b`\"", "a; b", "a *", "a 'b", "a <b"}) {
    EXPECT_FALSE(shell_words(line)) << line;
  }
}

RC_GTEST_PROP(ShellWords, UndoQuoting, (const std::string& word)) {
  RC_ASSERT(words_of("'" + replace_all(word, "'", R"('\'')") + "'") == Strings{word});
}

TEST(ResponseFiles, FollowEachCompilersQuoting) {
  constexpr std::string_view text = "-I\"a b\"\r\n\t-DC='c' d\\ e\n";
  EXPECT_THAT(split_response_file(text, Quoting::gcc).words, ElementsAre("-Ia b", "-DC=c", "d e"));
  EXPECT_THAT(split_response_file(text, Quoting::nvcc).words, ElementsAre("-Ia b", "-DC='c'", "d e"));
  for (const auto quoting : {Quoting::gcc, Quoting::nvcc}) {
    EXPECT_EQ(split_response_file(text, quoting).doubt, "");
    for (const char* unclear : {"\"a", "a\\", "a\\\nb", "\"\"", R"("\n")", "a\fb"})
      EXPECT_NE(split_response_file(unclear, quoting).doubt, "") << unclear;
  }
}

RC_GTEST_PROP(ResponseFiles, UndoEscapes, ()) {
  const Strings pieces{"a", " ", "\t", "'", "\"", "\\", "@", "#"};
  const Strings words{"-D" + join(pick_pieces(pieces), ""), "-I" + join(pick_pieces(pieces), "")};
  std::string text;
  for (const auto& word : words) {
    for (const char c : word) text += {'\\', c};
    text += "\r\n";
  }
  const auto read = split_response_file(text, Quoting::gcc);
  RC_ASSERT(read.words == words && read.doubt.empty());
  // Any text is split without reading out of bounds.
  const auto any = join(pick_pieces(pieces), "");
  RC_ASSERT(join(split_response_file(any, Quoting::nvcc).words, "").size() <= any.size());
}

TEST(GccCall, ClassifiesArguments) {
  const auto call =
      parse_gcc_call(words_of("-pthread -B /conda/compiler_compat -fno-strict-overflow -isystem "
                              "/conda/include -Icsrc -D A=1 -MMD -MF "
                              "a.d -c src/a.cpp -O2"));
  EXPECT_EQ(call.refusal, "");
  EXPECT_THAT(call.sources, ElementsAre("src/a.cpp"));
  EXPECT_EQ(call.output(), "a.o");
  EXPECT_THAT(call.values(Role::include_directory), ElementsAre("/conda/include", "csrc"));
  EXPECT_EQ(call.key_words(), words_of("-pthread -fno-strict-overflow -D A=1 -c -O2"));
}

TEST(GccCall, RefusesOptionsThatBeginLikeKnownOnes) {
  for (const std::string option :
       {"-Wa,-al=x", "-Wp,-MD,x", "-Wp,-DA,-MD,x", "-Xclang -load", "-fbuiltin-module-map", "-I-",
        "-include-pch x", "-mllvm -x", "-ObjC", "-fPICK", "-gsplit-dwarf", "-fno-such-thing", "-o"}) {
    EXPECT_THAT(parse_gcc_call(words_of("-c a.c " + option)).refusal, HasSubstr("the option -")) << option;
  }
}

TEST(NvccCall, KnowsTheOptionsOfRealBuilds) {
  const auto call = parse_nvcc_call(words_of(
      "--generate-dependencies-with-compile --dependency-output k.d -I/torch -c k.cu -o k.o -O3 -std=c++17 "
      "--compiler-options \"'-fPIC'\" -U__CUDA_NO_HALF_OPERATORS__ --expt-relaxed-constexpr --use_fast_math "
      "--ptxas-options=--verbose,--register-usage-level=10 -Xptxas -O2 -lineinfo --threads 4 -ccbin g++ "
      "-gencode arch=compute_80,code=sm_80 -Xfatbin -compress-all -Xcudafe --diag_suppress=177"));
  EXPECT_EQ(call.refusal, "");
  EXPECT_EQ(call.output(), "k.o");
  for (const std::string option : {"--keep", "-time x", "-optf x", "-odir x", "-Xptxas -o,x", "-ptx", "-v",
                                   "-lib", "-ltoir", "-fstack-usage"}) {
    EXPECT_NE(parse_nvcc_call(words_of("-c k.cu " + option)).refusal, "") << option;
  }
}

RC_GTEST_PROP(Call, KeepsEveryWordAndCachesOnlyOneSource, ()) {
  const auto words =
      pick_pieces({"-c", "-o", "a.c", "k.cu", "-I", "-Ix", "-x", "c", "-", "", "@f", "-fno-", "-O"});
  for (const auto& call : {parse_gcc_call(words), parse_nvcc_call(words)}) {
    RC_ASSERT(call.words_except({}) == words);
    RC_ASSERT(call.sources.empty() || !call.refusal.empty() ||
              (call.sources.size() == 1 && !call.has(Role::refused)));
  }
}

PathNames cell(const std::string& root, const Strings& includes) {
  const auto directory = root + "/build/temp.linux-x86_64-cpython-312";
  return choose_path_names({.directory = directory,
                            .source = root + "/csrc/k.cu",
                            .output = directory + "/k.o",
                            .include_directories = includes});
}

TEST(PathNames, HideACellsDirectoriesFromTheKey) {
  const auto names =
      cell("/w/p", {"/w/p/csrc", "/w/p/env/site-packages/torch/include/", "/w/lib", "relative", "/has=sign"});
  EXPECT_EQ(names.key.map("/w/p/csrc/k.cu"), "./csrc/k.cu");
  EXPECT_EQ(names.key.map("/w/p/env/site-packages/torch/include/c10/Half.h"),
            "site-packages/torch/include/c10/Half.h");
  EXPECT_EQ(names.key.map("/w/lib/a.h"), "include/a.h");
  EXPECT_EQ(names.key.map("/w/p/build/temp.linux-x86_64-cpython-312"), "build");
  EXPECT_EQ(names.output_in_key("/w/p/build/temp.linux-x86_64-cpython-312/w/p/k.o"), "build/./k.o");
  for (const char* path : {"/w/p2/a.h", "relative/a.h", "/has=sign/a.h", "/usr/include/stdio.h"}) {
    EXPECT_EQ(names.key.map(path), path);
  }
}

TEST(PathNames, ChangeInTheObjectOnlyWhatDiffersBetweenPythons) {
  const auto names = cell("/w/p", {"/w/p/inc", "/w/lib", "/a/site-packages/x", "/b/site-packages/x",
                                   "/b/site-packages/y", "/opt/python3.12/inc"});
  EXPECT_THAT(names.object.options(),
              testing::UnorderedElementsAre(
                  "-ffile-prefix-map=/a/site-packages/x/=site-packages/x/",
                  "-ffile-prefix-map=/b/site-packages/y/=site-packages/y/",
                  "-ffile-prefix-map=/opt/python3.12/inc/=/opt/python3/inc/",
                  "-ffile-prefix-map=/w/p/build/temp.linux-x86_64-cpython-312=/w/p/build/temp"));
  EXPECT_EQ(names.device.map("/w/p/inc/a.h"), "./inc/a.h");
  EXPECT_THAT(names.debug_options(), testing::IsEmpty());
}

TEST(Preprocessed, DetectsWhenThePathsLengthMatters) {
  EXPECT_EQ(find_path_use("# 1 \"/p/a.c\"\nf(\"/q/a.c\");", "/p/"), PathUse::none);
  EXPECT_EQ(find_path_use("# 1 \"/p/a.c\"\nf(sizeof x, \"/p/a.c\");", "/p/"), PathUse::as_text);
  for (const char* text :
       {"sizeof(\"/p/a.c\")", "char name[] = {\"/p/a.c\"};", "sizeof (\n# 9 \"/p/a.c\" 3\n \"/p/a.c\")"})
    EXPECT_EQ(find_path_use(text, "/p/"), PathUse::as_size) << text;
}

std::string digest_of(std::string_view text, const PathMap& paths) {
  FileList list;
  Hasher hasher;
  hash_preprocessed(text, paths, list, hasher);
  return hasher.digest();
}

TEST(Preprocessed, MapsMarkersAndNothingElse) {
  const auto in_cell = [](const std::string& include, std::string_view text) {
    return digest_of(replace_all(text, "@", include), cell("/w/p", {include}).key);
  };
  EXPECT_EQ(in_cell("/a", "# 1 \"@/h.h\" 1\nx"), in_cell("/b", "# 1 \"@/h.h\" 1\nx"));
  EXPECT_NE(in_cell("/a", "s = \"@/h.h\";"), in_cell("/b", "s = \"@/h.h\";"));
  for (const char* other : {"# 2 \"@/h.h\" 1\nx", "# 1 \"@/g.h\" 1\nx", "# 1 \"@/h.h\" 1 3\nx"}) {
    EXPECT_NE(in_cell("/a", "# 1 \"@/h.h\" 1\nx"), in_cell("/a", other)) << other;
  }
}

TEST(Preprocessed, HashesLinePositionsWhetherFromMarkersOrEmptyLines) {
  const auto digest = digest_of("# 1 \"a.c\"\nx\n\n\ny\n", {});
  EXPECT_EQ(digest_of("# 1 \"a.c\"\nx\n# 4 \"a.c\"\ny\n", {}), digest);
  for (const char* other :
       {"# 1 \"a.c\"\nx\n\ny\n", "# 1 \"a.c\"\nx\n# 4 \"a.c\" 3\ny\n", "# 1 \"a.c\"\nx\n# 4 \"b.c\"\ny\n"})
    EXPECT_NE(digest_of(other, {}), digest) << other;
}

TEST(DuplicateHeaders, RecogniseLinesThatDefineNothing) {
  for (const char* line : {"  ", "namespace at {", "}", "struct _object;", "using PyObject = _object;"})
    EXPECT_TRUE(defines_nothing(line)) << line;
  for (const char* line : {"int x;", "struct a x;", "struct a*x;", "struct a;b;", "using namespace std;",
                           "namespace a { int x;", "} x;", "1,"})
    EXPECT_FALSE(defines_nothing(line)) << line;
}

TEST(Preprocessed, ListsTheFilesRead) {
  FileList list;
  Hasher hasher;
  hash_preprocessed(R"(# 0 "a.c"
# 1 "<built-in>" 1
# 1 "caf\303\251 \"\\.h" 1 3
# 7 "grammar.y"
# 2 "a.c" 2)",
                    {}, list, hasher);
  Strings seen;
  for (const auto& file : list.files)
    seen.push_back(fmt::format("{} {:d}{:d}", file.path, file.is_read, file.is_system));
  EXPECT_THAT(seen, ElementsAre("a.c 10", "<built-in> 00", "café \"\\.h 11", "grammar.y 00"));
}

TEST(Preprocessed, FindsAssemblyThatReadsFiles) {
  for (const char* text :
       {R"(asm(".include \"x\""))", R"(__asm volatile goto ("\x2e" "INC" "bin"))",
        "asm(\".inc\"\n# 9 \"a.c\"\n\"lude\")", R"-(asm(R"(.incl)" "ude"))-", "asm((code()))"}) {
    EXPECT_FALSE(check_self_contained(text)) << text;
  }
  EXPECT_TRUE(check_self_contained(R"(plasma(".include"); x.include(y); asm("nop" : "=r"(a.include));)"));
}

RC_GTEST_PROP(Preprocessed, DigestChangesWithAnyAddedByte, ()) {
  const auto pieces =
      pick_pieces({"\n# 1 \"", "\"", " 1", "\n", "\\", "x", "7", "asm(", "R\"", "(", ")", "#"});
  const auto text = join(pieces, "");
  best_effort(check_self_contained(text));  // These two calls let the sanitizers check bounds.
  find_path_use(text, "x");
  auto longer = text;
  longer.insert(*rc::gen::inRange<size_t>(0, text.size() + 1), "!");
  RC_ASSERT(digest_of(text, {}) != digest_of(longer, {}));
}

TEST(Replay, ReplacesEachPathOnce) {
  EXPECT_EQ(
      replace_paths("/a/x.h:1 /a/x.hpp:2 /b/x.h", {{"/a/x.h", "/b/x.h"}, {"/a/x.hpp", "y"}, {"/b/x.h", "z"}}),
      "/b/x.h:1 y:2 z");
}

TEST(Records, AreParsedDespiteDamagedLines) {
  const Record record{Outcome::reused, "csrc/k.cu", "", 3, 24000, true, 5'000'000'000, 1234, true};
  const auto line = format_record(record);
  EXPECT_THAT(parse_records(line + "compiled\tx\n" + line + line.substr(0, line.size() - 1)),
              ElementsAre(record, record));
}

RC_GTEST_PROP(Records, AreOneLineWhateverTheyHold, (const std::string& source, const std::string& reason)) {
  RC_ASSERT(parse_records(format_record({.source = source, .reason = reason})).size() == 1U);
}

TEST(Settings, PassThroughTheEnvironment) {
  const auto variables = environment({"/hook", "/agent", "/objects", "/ledger", "/log", {3, 1000, 6000, 5}});
  EXPECT_EQ(environment(read_settings(variables)), variables);
  EXPECT_EQ(read_settings(variables).options.cache_bytes, 1000);
  EXPECT_EQ(read_settings(variables).options.memory_bytes, 6000);
  EXPECT_EQ(read_settings(variables).options.verify_percent, 5);
  EXPECT_EQ(read_settings({{"WHEELMILL_CPUS", "none"}}).options.cpus, 1);
}

}  // namespace
}  // namespace wheelmill::compile
