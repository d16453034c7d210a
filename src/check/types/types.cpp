#include "check/types/types.hpp"

#include <algorithm>
#include <array>

#include "check/script/script.hpp"
#include "json/json.hpp"

namespace wheelmill::check {
namespace {

using expr::Operation;
using json::Kind;

TypePointer array_type(TypePointer item, bool is_filtered = false) {
  return share({.kind = Kind::array, .others = std::move(item), .is_filtered = is_filtered});
}

TypePointer merge_objects(const std::vector<TypePointer>& types) {
  Type merged{.kind = Kind::object, .completeness = Completeness::certain};
  std::map<std::string, std::pair<std::string, std::vector<TypePointer>>> members;
  for (const auto& type : types) {
    merged.completeness = std::min(merged.completeness, type->completeness);
    for (const auto& [key, member] : type->members) {
      members[key].first = member.name;
      members[key].second.push_back(member.type);
    }
  }
  for (const auto& [key, member] : members) merged.add(member.first, merge(member.second));
  return share(std::move(merged));
}

TypePointer type_of_member(const Type& target, const expr::Node& key) {
  if (target.is_filtered) return array_type(type_of_member(*target.others, key), true);
  if (const auto* member = target.find(key.value.string())) return member->type;
  return target.others && target.members.empty() ? target.others : any_type();
}

TypePointer type_of_call(const expr::Node& node) {
  if (is_any_of(node.name, "format join toJSON hashFiles")) return plain_type(Kind::string);
  if (node.name == "case") return any_type();
  if (node.name != "fromJSON") return plain_type(Kind::boolean);
  if (!node.operands[0].value.is(Kind::string)) return any_type();
  const auto value = json::from_json(node.operands[0].value.string(), json::JsonSyntax::lenient);
  return value ? type_of(*value) : any_type();
}

}  // namespace

void Type::add(std::string_view name, TypePointer type, size_t ready_at) {
  members[to_lower(name)] = {std::string(name), std::move(type), ready_at};
}

const TypeMember* Type::find(std::string_view name) const {
  const auto found = members.find(to_lower(name));
  return found == members.end() ? nullptr : &found->second;
}

TypePointer share(Type type) { return std::make_shared<const Type>(std::move(type)); }

const TypePointer& any_type() {
  static const auto type = share({});
  return type;
}

const TypePointer& plain_type(Kind kind) {
  static const std::array types{share({Kind::null}),   share({Kind::boolean}), share({Kind::number}),
                                share({Kind::string}), share({Kind::array}),   share({Kind::object})};
  return types[static_cast<size_t>(kind)];
}

TypePointer merge(const std::vector<TypePointer>& types) {
  if (types.size() == 1) return types[0];
  if (types.empty() ||
      std::ranges::any_of(types, [&](const auto& type) { return type->kind != types[0]->kind; })) {
    return any_type();
  }
  if (types[0]->is(Kind::object)) return merge_objects(types);
  return types[0]->is(Kind::array) ? plain_type(Kind::array) : types[0];
}

TypePointer type_of(const json::Value& value) {
  if (value.is_primitive()) return plain_type(value.kind());
  if (value.is(Kind::array)) {
    std::vector<TypePointer> items;
    for (const auto& item : value.array()) items.push_back(type_of(item));
    return array_type(merge(items));
  }
  Type object{.kind = Kind::object, .completeness = Completeness::certain};
  for (const auto& [key, member] : value.object()) object.add(key, type_of(member));
  return share(std::move(object));
}

TypePointer type_of(const workflow::Template& source) {
  using workflow::Form;
  if (source.form == Form::literal) return plain_type(source.literal.kind());
  if (source.form == Form::sequence) {
    std::vector<TypePointer> items;
    items.reserve(source.items.size());
    for (const auto& item : source.items) items.push_back(type_of(item));
    return array_type(source.is_valid ? merge(items) : any_type());
  }
  if (source.form != Form::mapping) return any_type();
  Type object{.kind = Kind::object, .completeness = Completeness::certain};
  for (const auto& entry : source.entries) {
    if (entry.inserts || entry.key.form != Form::literal) object.completeness = Completeness::open;
    object.add(entry.key.text, type_of(entry.value));
  }
  return share(std::move(object));
}

TypePointer type_of(const expr::Node& node, const Type& contexts) {
  switch (node.operation) {
    case Operation::literal: return plain_type(node.value.kind());
    case Operation::context: {
      const auto* context = contexts.find(node.name);
      return context ? context->type : any_type();
    }
    case Operation::index: return type_of_member(*type_of(node.operands[0], contexts), node.operands[1]);
    case Operation::wildcard: {
      const auto target = type_of(node.operands[0], contexts);
      const bool has_items = target->is(Kind::array) && target->others && !target->is_filtered;
      return array_type(has_items ? target->others : any_type(), true);
    }
    case Operation::call: return type_of_call(node);
    case Operation::logical_and:
    case Operation::logical_or: {
      std::vector<TypePointer> types;
      for (const auto& operand : node.operands) {
        types.push_back(type_of(operand, contexts));
        if (types.back()->is_container()) return any_type();
      }
      return merge(types);
    }
    default: return plain_type(Kind::boolean);
  }
}

}  // namespace wheelmill::check
