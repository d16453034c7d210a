// The types of expressions, as far as they can be told from the file.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "expr/syntax.hpp"
#include "json/value.hpp"
#include "workflow/yaml/template.hpp"

namespace wheelmill::check {

struct Type;
using TypePointer = std::shared_ptr<const Type>;

struct TypeMember {
  std::string name;
  TypePointer type;
  size_t ready_at = 0;  // The first step that can see it.
};

// How sure it is that an object has no members but those listed.
enum class Closure {
  open,     // It may have any.
  loose,    // It may have others, but a name close to a listed one is a misspelling.
  likely,   // GitHub or an action may have added some.
  certain,  // The file itself defines them.
};

struct Type {
  std::optional<json::Kind> kind;             // Nothing when it may be anything.
  std::map<std::string, TypeMember> members;  // By name in lower case.
  TypePointer others;                         // An array's items, or the members that are not listed.
  Closure closure = Closure::open;
  bool is_filtered = false;  // An array that `.*` made: a property applies to each item.
  // For messages, where the usual words would not do: `job "a" does not need a job called`, and "jobs".
  std::string lacks;
  std::string plural;

  bool is(json::Kind wanted) const { return kind == wanted; }
  bool is_container() const { return is(json::Kind::array) || is(json::Kind::object); }
  void add(std::string_view name, TypePointer type, size_t ready_at = 0);
  const TypeMember* find(std::string_view name) const;
};

const TypePointer& any_type();
// Without members or items.
const TypePointer& plain_type(json::Kind kind);
TypePointer share(Type type);

// What may be either.
TypePointer merge(const std::vector<TypePointer>& types);
TypePointer type_of(const json::Value& value);
// Of what is written out. What an expression gives may be anything.
TypePointer type_of(const workflow::Template& source);
// `contexts` is an object with a member for each.
TypePointer type_of(const expr::Node& node, const Type& contexts);

}  // namespace wheelmill::check
