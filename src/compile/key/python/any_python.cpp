#include "compile/key/python/any_python.hpp"

#include <algorithm>
#include <unordered_map>

#include "compile/args/words.hpp"
#include "compile/key/python/unused_python.hpp"

namespace wheelmill::compile {
namespace {

bool makes_warnings_errors(const std::string& word) {
  return word.starts_with('-') && (word.contains("-Werror") || word.contains("-pedantic-errors") ||
                                   word.contains("promote_warnings") || word.contains("diag_error"));
}

}  // namespace

void AnyPythonText::add_pass(PassOutput& pass) {
  const auto headers = PythonHeaders::find(pass.files);
  if (!headers) {
    digests_.push_back(pass.digest);
    for (const auto& file : pass.files) files_.push_back(file.path);
    return;
  }
  headers_ = headers;
  if (use_) return;
  if (const auto added = add_pass_without_python(pass, *headers); !added) use_ = added.error();
}

Result<> AnyPythonText::add_pass_without_python(PassOutput& pass, const PythonHeaders& headers) {
  const auto macro_uses = TRY(find_macro_uses(headers, pass.files));
  const auto text = TRY(hash_without_python(pass.text, pass.files, headers, macro_uses, plan_.paths.key));
  for (const auto& [path, uses] : macro_uses) {
    for (const auto& [line, use] : uses) {
      if (use.is_directive) return fail("{}", describe_use(path, line, use.name, plan_.paths.key));
    }
  }
  pass.digest_without_python = text.digest;
  for (const auto& path : text.files) pass.files_without_python.push_back({path});

  digests_.push_back(text.digest);
  append(files_, text.files);
  for (const auto& file : pass.files) {
    const auto kind = headers.kind_of(file.path, file.is_system);
    if (file.is_read && kind != HeaderKind::python && kind != HeaderKind::system) files_.push_back(file.path);
  }
  return {};
}

Result<std::vector<uint64_t>> AnyPythonText::finish(const Key& key, Hasher& hasher) const {
  if (use_) return std::unexpected(*use_);
  if (plan_.has_debug_information) return fail("its debug information (-g) depends on Python's headers");
  const auto is_python_h = [](const NamedFile& file) {
    return file.path.ends_with("/Python.h") && !file.is_system;
  };
  if (std::ranges::any_of(plan_.key_parts, makes_warnings_errors) &&
      std::ranges::any_of(key.files, is_python_h))
    return fail("with -Werror, a warning in one Python's headers must fail that Python's compile");
  if (plan_.may_vary)
    return fail("the object may hold code that the file does not use, as with -flto and -G");
  hasher.add("any Python").add_all(digests_);

  std::unordered_map<std::string_view, uint64_t> unlisted;
  for (size_t i = 0; i < key.files.size(); ++i) unlisted.emplace(key.files[i].path, i);
  std::unordered_map<std::string_view, std::string_view> contents;
  for (const auto& snapshot : key.snapshots) contents.emplace(snapshot.path, snapshot.digest);
  std::vector<uint64_t> listed;
  for (const auto& path : files_) {
    hasher.add(plan_.paths.key.map(path)).add(contents[path]);
    if (auto first = unlisted.extract(path)) listed.push_back(first.mapped());
  }
  return listed;
}

}  // namespace wheelmill::compile
