#include "expr/evaluate.hpp"
#include "json/json.hpp"
#include "support/support.hpp"

namespace wheelmill::expr {

std::ostream& operator<<(std::ostream& out, const Value& value) { return out << json::to_json(value); }

namespace {

using testing::HasSubstr;

Result<Value> run(std::string_view text, const Scope& scope = {}) {
  return evaluate(TRY(parse(text, allow_everything())), scope);
}

std::string repeat(std::string_view text, size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

// Runs one of GitHub's test vectors. Returns how our result differs, or an empty string if it matches.
std::string difference_from_github(const Value& vector) {
  Allowed allowed;
  for (const auto& [name, value] : vector["contexts"].object()) allowed.contexts.push_back(name);
  const auto& text = vector["expr"].string();
  const auto tree = parse(text, allowed);
  const auto& stage = vector["err"]["kind"].string();
  if (stage == "lexing" || stage == "parsing") {
    if (tree) return "it parses";
    const auto& message = vector["err"]["value"].string();
    const auto place = fmt::format("position {} within", tree.error().span.column);
    return !message.contains(" within ") || message.contains(place) ? "" : "the error is at " + place;
  }
  if (!tree) return tree.error().message;

  // The vectors use the default memory limit of GitHub's expression library, not the limit for workflows.
  const auto value = evaluate(*tree, {.contexts = vector["contexts"].object(), .max_memory = 1 << 20});
  if (stage == "evaluation") return value ? "it evaluates" : "";
  if (!value) return value.error().message;
  return *value == vector["result"]["value"] ? "" : "it gives " + json::to_json(*value);
}

TEST(Expression, PassesGitHubsVectors) {
  const auto directory = shared_path("conformance/github/expressions");
  if (!directory) GTEST_SKIP() << "GitHub's expression vectors are not here";
  size_t count = 0;
  for (const auto& name : must(list_directory(*directory))) {
    const auto groups = must(json::from_json(must(read_file(join_path(*directory, name)))));
    for (const auto& [group, vectors] : groups.object()) {
      for (const auto& vector : vectors.array()) {
        EXPECT_EQ(difference_from_github(vector), "") << name << ": " << vector["expr"].string();
        ++count;
      }
    }
  }
  EXPECT_EQ(count, 1020);
}

TEST(Expression, Evaluates) {
  const Scope scope{.contexts = {
                        {"matrix", Object{{"gpus", Array{Object{{"sm", 80}}, Object{{"sm", "90a"}}, 7}}}},
                        {"env", json::object_of({{"Path", "a"}, {"PATH", "b"}}, json::KeyCase::exact)},
                    }};
  const std::vector<std::pair<std::string, Value>> cases = {
      {"MATRIX.Gpus[1]['SM']", "90a"},
      {"matrix.gpus.*.sm", Array{80, "90a"}},
      {"join(matrix.gpus.*.sm, ';')", "80;90a"},
      {"matrix.absent.deeper", Value()},
      {"format('{0}{1}{2}', env.Path, env.PATH, env.path)", "ab"},
      {"'' == 0 && '0x10' == 16 && null == false && 'Été' == 'éTÉ'", true},
      {"0 || '' || 'last'", "last"},
      {"1 < 2 == true", true},
      {"\u00A0env.Path\u00A0==\u2003'A'", true},
      {"!matrix.absent && 3.10", 3.1},
      {"format('{{{0}}} {1} {2}', 'it''s', 1e15, 0.00001)", "{it's} 1E+15 1E-05"},
      {"case(false, fromJSON(''), true, 'second', 'default')", "second"},
      {"contains(fromJSON('[\"a\", 2]'), '2')", true},
      {"fromJSON('[]') == fromJSON('[]')", false},
      {"matrix.gpus == matrix.gpus", true},
      {"toJSON(fromJSON('{a: [1,], /* note */ ''b'': {}}'))", "{\n  \"a\": [\n    1\n  ],\n  \"b\": {}\n}"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(must(run(text, scope)), expected) << text;
}

TEST(Expression, AsksTheScopeForStatusAndFiles) {
  const Scope scope{.contexts = {{"needs", Object{{"a", Object{{"result", "success"}}},
                                                  {"b", Object{{"result", "failure"}}}}}},
                    .status = {.success = false, .failure = true},
                    .hash_files = [](const Strings& patterns) { return join(patterns, "+"); }};
  EXPECT_EQ(must(run("format('{0} {1} {2} {3}', success(), failure(), cancelled(), always())", scope)),
            "false true false true");
  EXPECT_EQ(must(run("success('a') && !success('a', 'b') && failure('a', 'b')", scope)), true);
  EXPECT_EQ(must(run("hashFiles('*.cu', 1)", scope)), "*.cu+1");
  EXPECT_THAT(error_of(run("hashFiles('x')")), HasSubstr("workspace"));
}

TEST(Expression, ErrorsSayWhereAndWhatToDo) {
  const Allowed allowed{.contexts = {"github", "matrix"}};
  const auto typo = parse("1 == matrx.os", allowed).error();
  EXPECT_EQ(typo.span, (Span{1, 6, 5}));
  EXPECT_EQ(typo.help, R"(did you mean "matrix"? The contexts here are "github" and "matrix")");
  EXPECT_EQ(error_of(parse("secrets.x", allowed)), "the context \"secrets\" is not available here");
  EXPECT_EQ(error_of(parse("always()", allowed)), "the function \"always\" is not available here");
  EXPECT_THAT(parse("github.ref == \"x\"", allowed).error().help, HasSubstr("single quotes"));
  EXPECT_EQ(run("true && fromJSON('[1')").error().span, (Span{1, 9, 14}));
}

TEST(Expression, TreeKeepsOffsetsAndNames) {
  const auto tree = must(parse("true && FROMJSON(Needs.a) && 1", allow_everything()));
  ASSERT_EQ(tree.operands.size(), 3);
  EXPECT_EQ(tree.operands[1].offset, 8);
  EXPECT_EQ(tree.operands[1].length, 17);
  EXPECT_TRUE(uses_function(tree, "fromJSON"));
  EXPECT_TRUE(uses_context(tree, "needs"));
  EXPECT_FALSE(uses_context(tree, "a"));
  EXPECT_FALSE(uses_status_function(tree));
}

TEST(Expression, HasLimits) {
  EXPECT_EQ(must(run(repeat("!", 49) + "0")), true);
  EXPECT_THAT(error_of(run(repeat("!", 50) + "0")), HasSubstr("50 deep"));
  EXPECT_THAT(error_of(run(repeat("(", 10000) + "1" + repeat(")", 10000))), HasSubstr("50 deep"));
  EXPECT_THAT(error_of(run("env" + repeat(".a", 10000))), HasSubstr("50 deep"));
  EXPECT_EQ(must(run(repeat("0||", 6000) + "7")), 7);
  EXPECT_TRUE(run("'" + repeat("é", 20998) + "'"));
  EXPECT_THAT(error_of(run("'" + repeat("é", 20999) + "'")), HasSubstr("21000"));
  EXPECT_THAT(error_of(run(repeat("format('{0}{0}{0}{0}', ", 40) + "'x'" + repeat(")", 40))),
              HasSubstr("memory"));
  EXPECT_THAT(error_of(run(repeat("toJSON(", 45) + "'x'" + repeat(")", 45))), HasSubstr("memory"));
}

RC_GTEST_PROP(Expression, QuotedTextEvaluatesToItself, (const std::string& text)) {
  RC_ASSERT(must(run("'" + replace_all(text, "'", "''") + "'")).string() == text);
}

RC_GTEST_PROP(Expression, IntegersSurviveText, (int number)) {
  RC_ASSERT(must(run(json::to_text(number))).number() == number);
}

RC_GTEST_PROP(Expression, ExactlyOneOrderHoldsBetweenStrings, (const std::string& a, const std::string& b)) {
  RC_ASSERT(loosely_less(a, b) + loosely_equal(a, b) + loosely_less(b, a) == 1);
}

RC_GTEST_PROP(Expression, AnyTokensGiveAValueOrAnErrorInsideTheText, ()) {
  const auto words = split_words("( ) [ ] . * , ! == && || < ' 'a' 1 env join( format( '{0}' null");
  std::string text;
  for (int count = *rc::gen::inRange(0, 8); count > 0; --count) {
    text += words[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, words.size()))];
  }
  const auto result = run(text);
  RC_ASSERT(result ||
            std::cmp_less_equal(result.error().span.column - 1 + result.error().span.length, text.size()));
}

}  // namespace
}  // namespace wheelmill::expr
