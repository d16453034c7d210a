#include "scaffold/built.hpp"
#include "scaffold/extension.hpp"
#include "scaffold/listing.hpp"
#include "support/support.hpp"

namespace wheelmill::scaffold {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Strings names_of(const Cells& cells) {
  Strings names;
  for (const auto& cell : cells) names.push_back(cell.label() + " " + cell.python.text());
  return names;
}

Result<Cells> cells_of(const Selection& selection) { return select_cells(selection, wheel::shipped_facts()); }

Extension extension_of(const StringMap& files) {
  const auto directory = must(TemporaryDirectory::create());
  for (const auto& [name, text] : files) {
    must(make_directories(parent_path(join_path(directory.path(), name))));
    must(write_file(join_path(directory.path(), name), text));
  }
  return must(read_extension(directory.path(), directory.path(), {}));
}

TEST(Range, MatchesWholeSeries) {
  for (const auto& [text, expected] : StringMap{{"", "6 7 8 10"},
                                                {">=2.7", "7 8 10"},
                                                {"> 2.7, < 2.10", "8"},
                                                {">=2.7.1", "7 8 10"},
                                                {"<2.7.0", "6"},
                                                {"<=2.7", "6 7"},
                                                {"==2.7.1", "7"},
                                                {"~=2.7.0", "7"},
                                                {"2.7.1 2.10", "7 10"},
                                                {"2.*,!=2.8", "6 7 10"}}) {
    Strings minors;
    for (const int minor : {6, 7, 8, 10}) {
      if (must(parse_range(text)).has({2, minor})) minors.push_back(std::to_string(minor));
    }
    EXPECT_EQ(join(minors, " "), expected) << text;
  }
  for (const auto* text : {">=", "new", "=2.7", "2.7-2.9", ">=2.x"})
    EXPECT_THAT(error_of(parse_range(text)), HasSubstr("neither a version")) << text;
}

TEST(Cells, AreOnlyThoseThatExist) {
  EXPECT_THAT(names_of(must(cells_of({"2.8,2.9", "cu130,cpu", "3.9,3.14"}))),
              ElementsAre("cputorch2.8 3.9", "cputorch2.9 3.14", "cu130torch2.9 3.14"));
  EXPECT_THAT(names_of(must(cells_of({"2.7,2.11", "pypi", "3.12"}))),
              ElementsAre("cu126torch2.7 3.12", "cu130torch2.11 3.12"));
  EXPECT_THAT(error_of(cells_of({"2.8,2.99"})), HasSubstr("with torch 2.99"));
  EXPECT_THAT(error_of(cells_of({"2.8", "13"})), HasSubstr("no known build"));
  EXPECT_THAT(error_of(cells_of({"2.9.0+cu130"})), HasSubstr("has a local version label"));
  EXPECT_THAT(error_of(cells_of({"2.9", "", "3.10+"})), HasSubstr("neither a version nor a specifier"));
}

TEST(Cells, HaveTheirIndexAndTheArchitecturesOfTheirToolkit) {
  const auto cells = must(cells_of({"2.8", "12.6,12.8", "3.12"}));
  EXPECT_EQ(cells[0].arch, "8.0;9.0+PTX");
  EXPECT_EQ(cells[0].index(), "https://download.pytorch.org/whl/cu126");
  EXPECT_EQ(cells[1].arch, "8.0;9.0;10.0;12.0+PTX");
  EXPECT_EQ(cells[1].index(), "");
  EXPECT_THAT(names_of(must(cells_of({"2.8", "12.6,12.8", "3.12", "sm_120"}))),
              ElementsAre("cu128torch2.8 3.12"));
  EXPECT_THAT(error_of(cells_of({"2.8", "12.6", "", "12.0"})), HasSubstr("cannot target"));
  EXPECT_THAT(error_of(cells_of({"2.8", "12.6,cpu", "", "9.0;12.0"})), HasSubstr("cannot target \"sm_120\""));
  EXPECT_EQ(must(cells_of({"2.8", "cpu", "3.12", "12.0"})).size(), 1);
}

TEST(Built, AWheelCoversTheCellsThatItsNameMatches) {
  const auto cells = must(cells_of({"2.8", "12.6,12.8", "3.12,3.13"}));
  for (const auto& [wheel, count] :
       std::map<std::string, size_t>{{"A_b-1.0+cu128torch2.8-cp312-cp312-manylinux_2_28_x86_64", 1},
                                     {"a_b-1.0.0+pt28cu126-cp313-cp313-linux_x86_64", 1},
                                     {"a_b-1.0+cu12torch2.8cxx11abiTRUE-cp312-cp312-linux_x86_64", 2},
                                     {"a_b-1.0+cu128torch2.7andhigher-cp39-abi3-linux_x86_64", 2},
                                     {"a_b-1.0+cu12torch2.8cxx11abiFALSE-cp312-cp312-linux_x86_64", 0},
                                     {"a_b-1.0+cu128torch2.8-cp313-cp313t-linux_x86_64", 0},
                                     {"a_b-1.0+cu128torch2.8-cp312-cp312-linux_aarch64", 0},
                                     {"a_b-1.0+cu128torch2.8-cp312-cp312-win_amd64", 0},
                                     {"a_b-1.0+pt28cpu-cp312-cp312-linux_x86_64", 0},
                                     {"a_b-1.0-cp312-cp312-linux_x86_64", 0},
                                     {"a_b-0.9+cu128torch2.8-cp312-cp312-linux_x86_64", 0}}) {
    EXPECT_EQ(missing_cells(cells, {"a-b", "1.0"}, {wheel + ".whl"}).size(), 4 - count) << wheel;
  }
}

TEST(Listing, ReadsLinksHoweverTheyAreWritten) {
  const auto listing =
      must(parse_listing("\xEF\xBB\xBF<A HREF = 'x/a%2B1.whl#sha256=0'>\r\n<a href=b&#43;1.whl?x=1><a "
                         "href=\"c&#x2b;.whl\"><a href=\"../\"><a href=\"/simple/d.e/\">"));
  EXPECT_THAT(listing.wheels, ElementsAre("a+1.whl", "b+1.whl", "c+.whl"));
  EXPECT_THAT(listing.directories, ElementsAre("d.e"));
  EXPECT_THAT(error_of(parse_listing("{}")), HasSubstr("neither files nor projects"));
}

TEST(Listing, ParsesGitHubUrls) {
  const auto release =
      parse_github_release("https://github.com/o/r/releases/tag/v1%2Ba/").value_or(GitHubRelease());
  EXPECT_EQ(release.repository + " " + release.tag, "o/r v1+a");
  EXPECT_FALSE(parse_github_release("https://github.com/o/r/releases/expanded_assets/v1"));
}

TEST(Extension, SwitchesAreFoundByKindWithTheValueThatIsCompared) {
  const auto extension = extension_of({{"setup.py", R"(
# os.getenv("OLD_FORCE_CUDA") is a comment, and the next line a string.
""" os.getenv("DOC_FORCE_CUDA") """
a = os.getenv("X_FORCE_BUILD", "FALSE") == "TRUE"
b = os.getenv('X_SKIP_BUILD_CUDA') or os.environ.get('FORCE_ONLY_CUDA', '0').lower() in ('yes', 'y')
c = check_env_flag("CPU_ONLY")
d = os.getenv("X_CUDA_ARCHS", "80;90")
local = os.environ["X_LOCAL_VERSION"]
version = f"{public}+{local}"
)"}});
  Strings settings;
  for (const auto& one : extension.switches) settings.push_back(one.name + "=" + one.value);
  EXPECT_THAT(settings, ElementsAre("X_FORCE_BUILD=TRUE", "FORCE_ONLY_CUDA=yes", "CPU_ONLY=1"));
  EXPECT_EQ(extension.label_variable, "X_LOCAL_VERSION");
  EXPECT_EQ(extension.arch_variable, "X_CUDA_ARCHS");
  EXPECT_FALSE(extension.fixes_architectures);
}

TEST(Extension, GivesTheSameResultForAnyLineEnding) {
  const std::string script = R"py(NAME: str = "a-b"
import os, packaging.version
from torch.utils.cpp_extension import CppExtension, CUDAExtension
setuptools.setup(
    ext_modules=[CUDAExtension(name="a_b_cuda")],
    name=NAME, setup_requires=["torch (>=2.4)", "setuptools<60", f"x=={y}"],
)
)py";
  for (const auto& text :
       {script, replace_all(script, "\n", "\r"), "\xEF\xBB\xBF" + replace_all(script, "\n", "\r\n")}) {
    const auto extension = extension_of(
        {{"setup.py", text},
         {"setup.cfg", "[options]\r\npython_requires = >=3.10\r\nsetup_requires =\r\n  psutil\r\n"},
         {"csrc/a.cpp", "PYBIND11_MODULE(a, m) {}"},
         {"a_b/__init__.py", "__version__ = '1.2'"},
         {"other/__init__.py", ""}});
    EXPECT_EQ(extension.name + " " + extension.version, "a-b 1.2");
    EXPECT_THAT(extension.modules, ElementsAre("a_b", "a_b_cuda"));
    EXPECT_THAT(extension.build_requirements,
                ElementsAre("setuptools<60", "wheel", "ninja", "numpy", "packaging"));
    EXPECT_THAT(extension.torch.specifiers, ElementsAre(">=2.4"));
    EXPECT_THAT(extension.python.specifiers, ElementsAre(">=3.10"));
    EXPECT_TRUE(extension.has_cuda && !extension.builds_for_cpu);
  }
  EXPECT_THAT(extension_of({{"setup.py", ""}, {"tests/__init__.py", ""}}).modules, IsEmpty());
}

std::string text_of_pieces(const Strings& pieces) {
  return join(*rc::gen::container<Strings>(rc::gen::elementOf(pieces)), "");
}

RC_GTEST_PROP(SetupScript, TakesAnyText, ()) {
  const SetupScript script(text_of_pieces({"setup", "(", ")", "[", "]", "\"", "'''", "\\", "\n", "#", "=",
                                           ",", " ", "name", "import", "getenv", "\"A\"", "f", "Extension"}));
  script.argument("name");
  script.imports();
  script.extension_names();
  for (const auto& variable : script.variables()) RC_ASSERT(means_yes(variable.on));
}

RC_GTEST_PROP(Listing, TakesAnyText, ()) {
  const auto page =
      text_of_pieces({"href", "=", "\"", "'", " ", ">", "a.whl", "/", "%", "&#", "43", ";", "#"});
  for (const auto& name : must(parse_listing(page)).wheels) RC_ASSERT(name.ends_with(".whl"));
}

RC_GTEST_PROP(Range, TakesAnyText, ()) {
  const auto range = parse_range(text_of_pieces({">", "=", "~", "!", "2", ".", "*", ",", " ", "v"}));
  if (range && range->empty()) RC_ASSERT(range->has({2, 8}));
  if (range) range->has({2, 2});
}

}  // namespace
}  // namespace wheelmill::scaffold
