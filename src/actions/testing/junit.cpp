#include "actions/testing/junit.hpp"

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>

#include "base/text.hpp"

namespace wheelmill::actions {
namespace {

// Sets the test's file and line from the last "PATH:LINE" in the traceback that belongs to the test. If the
// report names no file, the file name must equal a part of the class name.
void locate(std::string_view trace, TestCase& test) {
  const auto parts = split(test.class_name, '.');
  for (auto word : split_words(trace)) {
    word.remove_prefix(word.rfind('(') + 1);
    const auto pieces = split(word, ':');
    if (pieces.size() < 2) continue;
    const auto line = parse_integer(pieces[1].substr(0, pieces[1].find(')'))).value_or(0);
    const auto name = pieces[0].substr(pieces[0].rfind('/') + 1);
    const bool is_own = test.file.empty() ? name.contains('.') &&
                                                std::ranges::count(parts, name.substr(0, name.rfind('.'))) > 0
                                          : std::string_view(test.file).ends_with(name) && !name.empty();
    if (!is_own || line <= 0 || line > 100'000'000) continue;
    if (test.file.empty()) test.file = pieces[0];
    test.line = static_cast<int>(line);
  }
}

// XML cannot contain the escape character that starts a colour code, so pytest writes it as "#x1B".
std::string without_colours(std::string_view text) {
  return std::string(trim(without_escapes(replace_all(text, "#x1B[", "\x1b["))));
}

TestCase read_case(const pugi::xml_node& node) {
  TestCase test{node.attribute("classname").value(), node.attribute("name").value()};
  if (const double seconds = node.attribute("time").as_double(); std::isfinite(seconds))
    test.seconds = std::max(seconds, 0.0);
  const std::string_view status = node.attribute("status").value();
  const auto fault = node.child("failure").empty() ? node.child("error") : node.child("failure");
  if (!node.child("skipped").empty() || status == "disabled" || status == "ignored") {
    test.outcome = TestCase::Outcome::skipped;
  } else if (!fault.empty()) {
    test.outcome = TestCase::Outcome::failed;
    const auto trace = without_colours(fault.text().get());
    test.message = without_colours(fault.attribute("message").value());
    if (test.message.empty()) test.message = trace.substr(0, trace.find('\n', trace.find('\n') + 1));
    for (const auto& holder : {node.parent(), fault, node}) {
      if (!holder.attribute("file").empty()) test.file = holder.attribute("file").value();
      test.line = std::max(holder.attribute("line").as_int(test.line), 0);
    }
    locate(trace, test);
  }
  return test;
}

// pugixml's walker does not recurse, so deeply nested suites cannot overflow the stack.
struct CaseFinder : pugi::xml_tree_walker {
  std::vector<TestCase> tests;

  bool for_each(pugi::xml_node& node) override {
    if (std::string_view(node.name()) == "testcase") tests.push_back(read_case(node));
    return true;
  }
};

}  // namespace

Result<std::vector<TestCase>> parse_junit(std::string_view xml) {
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer(xml.data(), xml.size()); !parsed) {
    const auto lines = std::ranges::count(xml.substr(0, parsed.offset), '\n');
    return fail("the test report is not XML: {}", to_lower(parsed.description()))
        .at({static_cast<int>(lines) + 1});
  }
  if (!std::string_view(document.document_element().name()).starts_with("testsuite"))
    return fail("the test report has no test suite");
  CaseFinder finder;
  document.traverse(finder);
  return std::move(finder.tests);
}

size_t merge_retries(std::vector<TestCase>& tests) {
  std::map<std::pair<std::string, std::string>, size_t> places;
  std::vector<TestCase> kept;
  for (auto& test : tests) {
    const auto [place, is_first] = places.try_emplace({test.class_name, test.name}, kept.size());
    if (is_first) {
      kept.push_back(std::move(test));
    } else if (test.outcome != TestCase::Outcome::failed) {
      kept[place->second] = std::move(test);
    }
  }
  const size_t merged = tests.size() - kept.size();
  tests = std::move(kept);
  return merged;
}

}  // namespace wheelmill::actions
