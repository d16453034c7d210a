// Tests the text parsers of the wheel library: names, versions, local version labels, metadata and GPU lists.
#include <set>

#include "support/support.hpp"
#include "wheel/binary/gpu.hpp"
#include "wheel/binary/symbols.hpp"
#include "wheel/packaging/label.hpp"
#include "wheel/packaging/metadata.hpp"
#include "wheel/packaging/name.hpp"
#include "wheel/packaging/requirement.hpp"
#include "wheel/packaging/version.hpp"

namespace wheelmill::wheel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using TextPairs = std::vector<std::pair<std::string, std::string>>;

std::string text_from(const Strings& pieces) {
  return join(*rc::gen::container<Strings>(rc::gen::elementOf(pieces)), "");
}

TEST(WheelName, IsSplitIntoParts) {
  const std::string file = "Flash_Attn-2.8+cu12-1a-cp39.cp310-abi3-linux_x86_64.whl";
  const auto name = must(parse_name(file));
  EXPECT_EQ(name, (Name{"Flash_Attn", "2.8+cu12", "1a", {"cp39", "cp310"}, {"abi3"}, {"linux_x86_64"}}));
  EXPECT_EQ(to_file_name(name), file);
  EXPECT_THAT(expand_tags(name), ElementsAre("cp39-abi3-linux_x86_64", "cp310-abi3-linux_x86_64"));
  EXPECT_EQ(normal_project("Flash._Attn"), "flash-attn");
}

TEST(WheelName, SaysWhatIsWrong) {
  for (const auto& [file, why] : TextPairs{{"a-1-py3-none-any.zip", "does not end in .whl"},
                                           {"a-1-py3-any.whl", "it has 4 parts"},
                                           {"a-1+-py3-none-any.whl", "\"1+\" is not a version"},
                                           {"a-1-cu12-py3-none-any.whl", "does not start with a digit"},
                                           {"a-1-py3-none-any (1).whl", "is not a tag"},
                                           {"..-1-py3-none-any.whl", "is not a valid project name"}}) {
    EXPECT_THAT(error_of(parse_name(file)), HasSubstr(why));
  }
}

TEST(WheelVersion, IsNormalised) {
  for (const auto& [text, normal] : TextPairs{{" V01.0-ALPHA.2 ", "1.0a2"},
                                              {"1.0-3", "1.0.post3"},
                                              {"0!1.0preview_rev.dev", "1.0rc0.post0.dev0"},
                                              {"2!1+CU12_torch-02", "2!1+cu12.torch.2"}}) {
    EXPECT_EQ(to_text(must(parse_version(text))), normal);
  }
  for (const auto* text : {"", "1..0", "1.0+", "1.0+a..b", "1.0x", "99999999999999999999"}) {
    EXPECT_FALSE(parse_version(text)) << text;
  }
}

TEST(WheelVersion, SortsAsPep440Says) {
  const auto texts = split_words(
      "1.dev0 1.0a1.dev1 1.0a1 1.0a12 1.0b2.post3.dev4 1.0b2.post3 1.0rc1 1.0 1.0+abc.5 1.0+abc.10 1.0+5 "
      "1.0.post1.dev2 1.0.post1 1.0.15 1.1.dev1 1!0.1");
  for (size_t i = 1; i < texts.size(); ++i) {
    EXPECT_TRUE(must(parse_version(texts[i - 1])) < must(parse_version(texts[i]))) << texts[i];
  }
  EXPECT_TRUE(must(parse_version("1")) == must(parse_version("1.0.0")));
}

TEST(WheelVersion, MeetsSpecifiers) {
  const auto version = must(parse_version("2.9.1+cu128"));
  for (const auto* met : {"", "==2.9.1", "== 2.9.*", ">=2.4, <3", "~=2.4", "<=2.9.1", "==2.9.1+cu128"}) {
    EXPECT_TRUE(must(satisfies(version, met))) << met;
  }
  for (const auto* unmet : {"==2.9", "!=2.9.*", ">2.9.1", "~=2.8.0", "==2.9.1+cpu", ">=2,<2.9"}) {
    EXPECT_FALSE(must(satisfies(version, unmet))) << unmet;
  }
  EXPECT_FALSE(must(satisfies(must(parse_version("2.10.0a0")), "<2.10")));
  EXPECT_FALSE(satisfies(version, "=>2"));
}

RC_GTEST_PROP(WheelVersion, NormalFormReadsBackTheSame, ()) {
  const auto text =
      "1" + text_from({".2", ".0", "rc", "a", "-", ".post", ".dev", "+", "3", "!"}).substr(0, 12);
  if (const auto version = parse_version(text)) RC_ASSERT(must(parse_version(to_text(*version))) == *version);
}

RC_GTEST_PROP(WheelRequirement, ThePinnedSeriesIsTheOnlyOneThatIsAllowed, ()) {
  const auto pick = [](const Strings& choices) { return *rc::gen::elementOf(choices); };
  std::string specifiers;
  for (int count = *rc::gen::inRange(1, 4); count > 0; --count) {
    const auto sign = pick({"==", "!=", ">=", ">", "<", "<=", "~="});
    const auto last = sign == "==" || sign == "!=" ? pick({"", ".1", ".*"}) : pick({"", ".0", ".2"});
    specifiers += fmt::format("{}2.{}{},", sign, *rc::gen::inRange(3, 6), last);
  }
  std::set<Series> allowed;
  for (int minor = 0; minor < 10; ++minor) {
    for (int patch = 0; patch < 6; ++patch) {
      if (must(satisfies({.release = {2, minor, patch}}, specifiers))) allowed.insert({2, minor});
    }
    RC_ASSERT(allows_series(specifiers, {2, minor}) == allowed.contains({2, minor}));
  }
  const auto only = allowed.size() == 1 ? std::optional(*allowed.begin()) : std::nullopt;
  RC_ASSERT(pinned_series(specifiers) == only);
}

TEST(WheelLabel, ReadsTheSpellingsInUse) {
  for (const auto& [local, meaning] :
       TextPairs{{"cu122torch2.4cxx11abiFALSE", "CUDA 12.2, torch 2.4, old C++ ABI"},
                 {"cu12torch2.9cxx11abiTRUE", "CUDA 12, torch 2.9, C++11 ABI"},
                 {"cu128", "CUDA 12.8"},
                 {"cu92", "CUDA 9.2"},
                 {"cuda12.4.torch2.10", "CUDA 12.4, torch 2.10"},
                 {"cu128.20250101", "CUDA 12.8"},
                 {"cu12x_torch2.5.1", "CUDA 12, torch 2.5"},
                 {"pt29cu128", "CUDA 12.8, torch 2.9"},
                 {"pt113cu117", "CUDA 11.7, torch 1.13"},
                 {"pt210cpu", "the CPU, torch 2.10"},
                 {"pt2.4.0cu121", "CUDA 12.1, torch 2.4"},
                 {"torch210cu121", "CUDA 12.1, torch 2.1"},
                 {"torch210cu128", "CUDA 12.8, torch 2.10"},
                 {"torch251cu124", "CUDA 12.4, torch 2.5"},
                 {"torch2100cu130", "CUDA 13.0, torch 2.10"},
                 {"cu130torch2.9.0andhigher.post4", "CUDA 13.0, torch 2.9 or later"},
                 {"cu118torch2.3.0.dev20240105cxx11abiTRUE", "CUDA 11.8, torch 2.3, C++11 ABI"},
                 {"rocm6.2.4", "ROCm 6.2"},
                 {"rocm624torch2.6", "ROCm 6.2, torch 2.6"},
                 {"cpu.cxx11.abi", "the CPU, C++11 ABI"},
                 {"g1a2b3c.d20250101.cu126", "CUDA 12.6"},
                 {"opt2.custom", ""}}) {
    EXPECT_EQ(to_text(parse_label("1.0+" + local)), meaning) << local;
  }
}

RC_GTEST_PROP(WheelLabel, IgnoresLetterCase, ()) {
  const auto text =
      "1+" + text_from({"cu", "pt", "torch", "rocm", "cxx11", "abi", "false", "1", "28", ".", "x"});
  RC_ASSERT(parse_label(text) == parse_label(to_upper(text)));
}

TEST(WheelMetadata, HeadersEndAtTheBlankLine) {
  const std::string text = "\xef\xbb\xbfname:  a \r\nLicense: one\r\n  two\r\nVersion: 1\r\n\r\nVersion: 2\n";
  EXPECT_EQ(header_value(text, "Name"), "a");
  EXPECT_EQ(header_value(text, "License"), "one two");
  EXPECT_THAT(header_values(text, "Version"), ElementsAre("1"));
  EXPECT_EQ(with_header(text, "Version", {"3"}), replace_all(text, ": 1", ": 3"));
  EXPECT_EQ(with_header("Tag: a\nX: y\nTag: b", "Tag", {}), "X: y\n");
  EXPECT_EQ(with_header("X: y", "Tag", {"a", "b"}), "X: y\nTag: a\nTag: b\n");
}

RC_GTEST_PROP(WheelMetadata, RecordReadsBackTheSame, ()) {
  const RecordRow row{text_from({"a", ",", "\"", "\n", "\r", " "}), "sha256=x", "1"};
  RC_ASSERT(must(parse_record(to_text(row) + to_text(row))) == (std::vector{row, row}));
}

TEST(WheelMetadata, AMalformedRecordNamesItsRow) {
  EXPECT_EQ(error_of(parse_record("a,,\nb,\n")), "row 2 does not have three fields");
  EXPECT_EQ(error_of(parse_record("a,b,c,d\n")), "row 1 does not have three fields");
  EXPECT_EQ(error_of(parse_record("\"a,,\n")), "in row 1, a quote is never closed");
}

TEST(WheelGpu, ReadsLists) {
  EXPECT_EQ(join(names_of(must(
                     parse_gpu_targets({"8.0;9.0a 12.0+PTX", "86-real,sm_100f,75-virtual,gfx90a:xnack-"}))),
                 " "),
            "sm_80 sm_86 sm_90a sm_100f sm_120 compute_75 compute_120 gfx90a");
  for (const auto* bad : {"8", "8.10", "gfx", "native", "9.0b"})
    EXPECT_FALSE(parse_gpu_targets({bad})) << bad;
}

TEST(WheelGpu, DecidesWhichCodeRunsOnAGpu) {
  const auto covers = [](const std::string& present, const std::string& wanted) {
    return coverage(must(parse_gpu_targets({present})), *must(parse_gpu_targets({wanted})).begin());
  };
  for (const auto& [present, wanted] : TextPairs{{"8.0", "8.9"},
                                                 {"9.0a", "9.0"},
                                                 {"10.0f", "10.3"},
                                                 {"compute_80", "compute_90"},
                                                 {"gfx11-generic", "gfx1151"}}) {
    EXPECT_EQ(covers(present, wanted), Coverage::native) << present;
  }
  for (const auto& [present, wanted] : TextPairs{{"8.6", "8.0"},
                                                 {"8.9", "9.0"},
                                                 {"10.0a", "10.3"},
                                                 {"9.0", "9.0a"},
                                                 {"compute_90a", "12.0"},
                                                 {"compute_100f", "12.0"},
                                                 {"9.0", "compute_90"},
                                                 {"gfx90a", "gfx942"}}) {
    EXPECT_EQ(covers(present, wanted), Coverage::none) << present;
  }
  EXPECT_EQ(covers("8.0+PTX", "12.0"), Coverage::compiled_on_load);
}

TEST(WheelSymbols, AreClassifiedByAbiAndLibrary) {
  EXPECT_EQ(cxx11_abi_of("_ZN3c106detail14torchCheckFailEPKcS2_jRKSs"), false);
  EXPECT_EQ(cxx11_abi_of("_ZNSs4_Rep10_M_destroyERKSaIcE"), false);
  EXPECT_EQ(cxx11_abi_of("_ZN3c105ErrorC2ENS_14SourceLocationESs"), false);
  EXPECT_EQ(cxx11_abi_of("_ZNK3c106Device3strB5cxx11Ev"), true);
  EXPECT_EQ(cxx11_abi_of("_ZN2at9SsimLoss4callEv"), std::nullopt);
  for (const auto* name : {"_ZNK2at10TensorBase4nameEv", "_ZTVN5torch8autograd4NodeE", "_ZThn8_N3c101A1fEv",
                           "aoti_torch_empty", "_Z16THPVariable_WrapRKN2at10TensorBaseE"}) {
    EXPECT_TRUE(is_torch_symbol(name)) << name;
  }
  EXPECT_FALSE(is_torch_symbol("_Z6kernelN2at6TensorE"));
  EXPECT_TRUE(is_own_cxx_symbol("_Z6kernelN2at6TensorE"));
  EXPECT_FALSE(is_own_cxx_symbol("_ZNSt6thread4joinEv"));
}

}  // namespace
}  // namespace wheelmill::wheel
