#include "expr/syntax.hpp"

#include <algorithm>
#include <array>

#include "base/suggestions.hpp"
#include "base/unicode.hpp"
#include "expr/lexer.hpp"

namespace wheelmill::expr {
namespace {

// Parentheses do not add to a tree's depth, so GitHub's depth limit alone would not prevent a stack overflow.
constexpr int max_open_brackets = 4 * max_depth;
constexpr size_t max_arguments = 255;

struct Signature {
  std::string_view name;
  size_t min_count = 0;
  size_t max_count = 0;
};

std::vector<Signature> signatures(const Allowed& allowed) {
  std::vector<Signature> all = {{"case", 3, max_arguments},   {"contains", 2, 2}, {"endsWith", 2, 2},
                                {"format", 1, max_arguments}, {"fromJSON", 1, 1}, {"join", 1, 2},
                                {"startsWith", 2, 2},         {"toJSON", 1, 1}};
  if (allowed.hash_files) all.push_back({"hashFiles", 1, max_arguments});
  if (allowed.status_functions) {
    const size_t jobs = allowed.status_of_jobs ? max_arguments : 0;
    all.insert(all.end(), {{"always"}, {"cancelled"}, {"failure", 0, jobs}, {"success", 0, jobs}});
  }
  return all;
}

struct BinaryOperator {
  std::string_view text;
  Operation operation;
  int precedence;
};

constexpr std::array<BinaryOperator, 8> binary_operators = {{
    {"||", Operation::logical_or, 1},
    {"&&", Operation::logical_and, 2},
    {"==", Operation::equal, 3},
    {"!=", Operation::not_equal, 3},
    {"<", Operation::less, 4},
    {"<=", Operation::less_or_equal, 4},
    {">", Operation::greater, 4},
    {">=", Operation::greater_or_equal, 4},
}};

Span place_of(const Token& token) {
  return {
      .line = 1, .column = static_cast<int>(token.offset) + 1, .length = static_cast<int>(token.text.size())};
}

Failure too_deep(const Token& token) {
  return fail("the expression is nested more than {} deep", max_depth)
      .at(place_of(token))
      .help("split the expression, and pass the parts through `env` or step outputs");
}

struct Tree {
  Node node;
  int depth = 1;

  void add(Tree operand) {
    depth = std::max(depth, operand.depth + 1);
    node.operands.push_back(std::move(operand.node));
  }

  // `a && b && c` becomes one node, so that a long chain does not reach the depth limit.
  void add_flat(Tree operand) {
    const bool chains = node.operation == Operation::logical_and || node.operation == Operation::logical_or;
    if (!chains || operand.node.operation != node.operation) return add(std::move(operand));
    depth = std::max(depth, operand.depth);
    if (node.operands.empty()) return node.operands.swap(operand.node.operands);
    std::ranges::move(operand.node.operands, std::back_inserter(node.operands));
  }
};

class Parser {
 public:
  Parser(std::string_view text, const Allowed& allowed) : tokens_(tokenize(text)), allowed_(allowed) {}

  Result<Node> whole() {
    if (peek().kind == TokenKind::end) return Node{};
    auto tree = TRY(binary(1));
    if (peek().kind != TokenKind::end) return unexpected("an operator");
    return std::move(tree.node);
  }

 private:
  Result<Tree> binary(int precedence) {
    const size_t start = peek().offset;
    auto left = TRY(unary());
    while (true) {
      const auto* found = std::ranges::find(binary_operators, peek().text, &BinaryOperator::text);
      if (found == binary_operators.end() || found->precedence < precedence) return left;
      ++next_;
      Tree tree{{.operation = found->operation}};
      tree.add_flat(std::move(left));
      tree.add_flat(TRY(binary(found->precedence + 1)));
      left = TRY(finish(std::move(tree), start));
    }
  }

  Result<Tree> unary() {
    std::vector<size_t> negations;
    while (accept("!")) negations.push_back(previous().offset);
    auto operand = TRY(postfix());
    for (; !negations.empty(); negations.pop_back()) {
      Tree tree{{.operation = Operation::logical_not}};
      tree.add(std::move(operand));
      operand = TRY(finish(std::move(tree), negations.back()));
    }
    return operand;
  }

  Result<Tree> postfix() {
    if (peek().kind == TokenKind::literal) return literal(peek().value);
    const size_t start = peek().offset;
    auto target = TRY(primary());
    while (accept(".") || accept("[")) {
      const bool bracket = previous().text == "[";
      Tree tree{{.operation = Operation::index}};
      tree.add(std::move(target));
      if (accept("*")) {
        tree.node.operation = Operation::wildcard;
      } else if (bracket) {
        tree.add(TRY(enclosed()));
      } else if (peek().kind == TokenKind::name) {
        tree.add(literal(peek().text));
      } else {
        return unexpected("the name of a property");
      }
      if (bracket && !accept("]")) return unexpected("\"]\"");
      target = TRY(finish(std::move(tree), start));
    }
    return target;
  }

  Result<Tree> primary() {
    if (accept("(")) {
      auto inner = TRY(enclosed());
      if (!accept(")")) return unexpected("\")\"");
      return inner;
    }
    if (peek().kind != TokenKind::name) return unexpected("a value");
    const Token& name = tokens_[next_++];
    return accept("(") ? call(name) : context(name);
  }

  Result<Tree> enclosed() {
    if (++open_brackets_ > max_open_brackets) return too_deep(previous());
    auto inner = binary(1);
    --open_brackets_;
    return inner;
  }

  Tree literal(Value value) {
    const Token& token = tokens_[next_++];
    return {{.value = std::move(value), .offset = token.offset, .length = token.text.size()}};
  }

  Result<Tree> context(const Token& name) {
    const auto is_named = [&](const std::string& known) { return equal_ignoring_case(known, name.text); };
    if (const auto found = std::ranges::find_if(allowed_.contexts, is_named);
        found != allowed_.contexts.end()) {
      return finish({{.operation = Operation::context, .name = *found}}, name.offset);
    }
    auto failure = std::ranges::any_of(allow_everything().contexts, is_named)
                       ? fail("the context {} is not available here", quote(name.text))
                       : fail("there is no context called {}", quote(name.text));
    return std::move(failure)
        .at(place_of(name))
        .help("{}", offer_choices(name.text, allowed_.contexts, "contexts here"));
  }

  Result<Signature> signature(const Token& name) const {
    const auto is_named = [&](const Signature& known) { return equal_ignoring_case(known.name, name.text); };
    Strings names;
    for (const auto& known : signatures(allowed_)) {
      if (is_named(known)) return known;
      names.emplace_back(known.name);
    }
    auto failure = std::ranges::any_of(signatures(allow_everything()), is_named)
                       ? fail("the function {} is not available here", quote(name.text))
                       : fail("there is no function called {}", quote(name.text));
    return std::move(failure)
        .at(place_of(name))
        .help("{}", offer_choices(name.text, names, "functions here"));
  }

  // The caller has already read the opening parenthesis.
  Result<Tree> call(const Token& name) {
    const auto function = TRY(signature(name));
    Tree tree{{.operation = Operation::call, .name = std::string(function.name)}};
    if (!accept(")")) {
      tree.add(TRY(enclosed()));
      while (accept(",")) tree.add(TRY(enclosed()));
      if (!accept(")")) return unexpected("\",\" or \")\"");
    }

    const size_t count = tree.node.operands.size();
    if (count < function.min_count || count > function.max_count) {
      return fail("{}() was called with {}", function.name, count_of(count, "argument"))
          .at(place_of(name))
          .help("the number of arguments must be {}{}",
                function.min_count == function.max_count ? "" : fmt::format("{} to ", function.min_count),
                function.max_count);
    }
    if (function.name == "case" && count % 2 == 0) {
      return fail("case() was called with an even number of arguments")
          .at(place_of(name))
          .help("expected pairs of a condition and a value, followed by a default");
    }
    return finish(std::move(tree), name.offset);
  }

  // Checks the depth limit, and sets the node's range to run from `start` to the last token read.
  Result<Tree> finish(Tree tree, size_t start) const {
    if (tree.depth > max_depth) return too_deep(previous());
    tree.node.offset = start;
    tree.node.length = previous().offset + previous().text.size() - start;
    return tree;
  }

  Failure unexpected(std::string_view wanted) const {
    const Token& token = peek();
    if (token.kind == TokenKind::end) {
      return fail("unexpected end of the expression").at(place_of(previous())).help("expected {}", wanted);
    }
    auto help = fmt::format("expected {}", wanted);
    if (token.text.starts_with('"')) help = "strings in expressions must use single quotes";
    if (token.text == "=") help = "compare with \"==\"";
    if (token.kind == TokenKind::invalid && token.text.starts_with('\''))
      help = "this string has no closing quote";
    return fail("unexpected {} in the expression", quote(token.text)).at(place_of(token)).help("{}", help);
  }

  bool accept(std::string_view punctuation) {
    if (peek().text != punctuation) return false;
    ++next_;
    return true;
  }

  const Token& peek() const { return tokens_[next_]; }
  const Token& previous() const { return tokens_[next_ - 1]; }

  std::vector<Token> tokens_;
  const Allowed& allowed_;
  size_t next_ = 0;
  int open_brackets_ = 0;
};

bool names(const Node& node, Operation operation, std::string_view name) {
  return (node.operation == operation && node.name == name) ||
         std::ranges::any_of(node.operands,
                             [&](const Node& operand) { return names(operand, operation, name); });
}

}  // namespace

Allowed allow_everything() {
  return {.contexts = {"env", "github", "inputs", "job", "jobs", "matrix", "needs", "runner", "secrets",
                       "steps", "strategy", "vars"},
          .status_functions = true,
          .status_of_jobs = true,
          .hash_files = true};
}

Result<Node> parse(std::string_view text, const Allowed& allowed) {
  if (text.size() > max_length && utf16_length(text) > max_length) {
    return fail("the expression is longer than {} characters", max_length)
        .at({.line = 1, .column = 1})
        .help("split the expression, and pass the parts through `env` or step outputs");
  }
  return Parser(text, allowed).whole();
}

bool uses_context(const Node& node, std::string_view name) { return names(node, Operation::context, name); }
bool uses_function(const Node& node, std::string_view name) { return names(node, Operation::call, name); }

bool uses_status_function(const Node& node) {
  return uses_function(node, "success") || uses_function(node, "failure") ||
         uses_function(node, "cancelled") || uses_function(node, "always");
}

}  // namespace wheelmill::expr
