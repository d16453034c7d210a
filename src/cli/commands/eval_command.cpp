// `wheelmill eval`: evaluates one expression.
#include <algorithm>
#include <memory>

#include "app/prepare/arguments.hpp"
#include "cli/options/command.hpp"
#include "cli/terminal/output.hpp"
#include "json/json.hpp"

namespace wheelmill::cli {
namespace {

struct EvalArguments {
  std::string expression;
  Strings contexts;
  bool json = false;
};

Result<int> evaluate(const EvalArguments& arguments) {
  expr::Scope scope;
  auto allowed = expr::allow_everything();
  for (const auto& [name, text] : TRY(app::parse_pairs(arguments.contexts, "--context"))) {
    const auto value = json::from_json(text);
    if (!value) return fail("the context {} is not valid JSON: {}", name, value.error().message);
    scope.contexts.set(name, *value);
    if (std::ranges::count(allowed.contexts, name) == 0) allowed.contexts.push_back(name);
  }

  auto text = trim(arguments.expression);
  if (text.starts_with("${{") && text.ends_with("}}")) text = trim(text.substr(3, text.size() - 5));
  const auto tree = expr::parse(text, allowed);
  const auto value = tree ? expr::evaluate(*tree, scope) : std::unexpected(tree.error());
  if (!value) {
    print_to_stderr(render(value.error(), replace_all(text, "\n", " ")));
    return exit_cannot_start;
  }
  const bool as_text = value->is_primitive() && !arguments.json;
  TRY(as_text ? print(json::to_text(*value) + "\n") : print_json(*value));
  return exit_success;
}

}  // namespace

Command eval_command() {
  const auto arguments = std::make_shared<EvalArguments>();
  return {
      .name = "eval",
      .description = "Evaluate a workflow expression",
      .options = {{"expression", "TEXT", "The expression, with or without ${{ }}", &arguments->expression,
                   true},
                  {"--context", "NAME=JSON", "Set the value of a context; the other contexts are null",
                   &arguments->contexts},
                  {"--json", "", "Print the value as JSON, even if it is a string", &arguments->json}},
      .examples =
          {{"Evaluate an expression that reads the github context",
            R"x("startsWith(github.ref, 'refs/tags/')" --context 'github={"ref": "refs/tags/v1"}')x"}},
      .run = [arguments] { return evaluate(*arguments); },
  };
}

}  // namespace wheelmill::cli
