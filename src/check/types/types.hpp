// Infers the types of expressions without evaluating them. Many values are unknown before a run, so a type
// can be "any", and an object type records how complete its list of members is.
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
  size_t ready_at = 0;  // The index of the first step that can read this member.
};

// How certain it is that an object has only the listed members.
enum class Completeness {
  open,     // The object may have any member.
  loose,    // It may have other members, but a name similar to a listed one is probably a typo.
  likely,   // The list is complete unless GitHub or an action has added members.
  certain,  // The list is complete, because the file itself defines the members.
};

struct Type {
  std::optional<json::Kind> kind;             // Nullopt if the value may have any type.
  std::map<std::string, TypeMember> members;  // The key is the name in lower case.
  TypePointer others;  // The type of an array's items, or of an object's unlisted members.
  Completeness completeness = Completeness::open;
  bool is_filtered = false;  // True for an array from `.*`. A property then applies to each item.
  // Optional wording for the error about an unknown member. Examples are `job "a" does not need a job called`
  // and "needs". If they are empty, the error speaks of properties.
  std::string unknown_member_message;
  std::string members_noun;

  bool is(json::Kind wanted) const { return kind == wanted; }
  bool is_container() const { return is(json::Kind::array) || is(json::Kind::object); }
  void add(std::string_view name, TypePointer type, size_t ready_at = 0);
  const TypeMember* find(std::string_view name) const;
};

const TypePointer& any_type();
// Returns a type that says nothing about members or items.
const TypePointer& plain_type(json::Kind kind);
TypePointer share(Type type);

// Returns a type that covers all the given types.
TypePointer merge(const std::vector<TypePointer>& types);
TypePointer type_of(const json::Value& value);
// Returns the type of the literal parts. Parts that are expressions have the type "any".
TypePointer type_of(const workflow::Template& source);
// `contexts` is an object type with one member for each context.
TypePointer type_of(const expr::Node& node, const Type& contexts);

}  // namespace wheelmill::check
