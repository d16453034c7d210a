#include "compile/intercept/tool_run.hpp"

#include <algorithm>

#include "base/codec.hpp"
#include "compile/args/words.hpp"
#include "compile/hasher.hpp"
#include "compile/plan/phases.hpp"
#include "compile/replace_paths.hpp"

namespace wheelmill::compile {
namespace {

// Raise this version after any change that could make an existing key stand for a different output.
constexpr std::string_view tool_key_version = "wheelmill Windows phase 1";

// With these, a tool reads the source files, or writes a file that the cache does not keep.
constexpr std::string_view uncached_options = "-g -show-src --gen_module_id_file -lto -olto";
// The values of these are directories, whose names are part of the key.
constexpr std::string_view directory_options = "--compiler_bindir --sdk_dir";

bool is_cicc(const Command& command) {
  return to_lower(file_name(command.arguments.front())).starts_with("cicc");
}

std::string with_doubled_backslashes(std::string_view path) { return replace_all(path, "\\", "\\\\"); }

// Returns the one file that the tool reads, apart from the module id.
Result<std::string> find_input(const Command& command) {
  const auto tool = file_name(command.arguments.front());
  const auto& words = command.arguments;
  const auto file_options = is_cicc(command) ? cicc_file_options : "-o";
  Strings inputs;
  for (size_t i = 1; i < words.size(); ++i) {
    if (is_one_of(words[i], uncached_options)) return fail("{} has the option {}", tool, words[i]);
    if (is_one_of(words[i - 1], file_options) || is_one_of(words[i - 1], directory_options) ||
        words[i - 1].starts_with("--orig_src_"))
      continue;
    if (is_temporary(words[i]) || words[i].find_first_of("/\\@") != std::string::npos || is_file(words[i]))
      inputs.push_back(words[i]);
  }
  const auto is_in_temporary_file = [&](auto option) { return is_temporary(option_value(command, option)); };
  if (!std::ranges::all_of(split_words(file_options), is_in_temporary_file))
    return fail("the output of {} is not in nvcc's temporary files, as with --keep", tool);
  if (inputs.size() != 1 || !is_temporary(inputs[0]))
    return fail("{} has a file that wheelmill does not know", tool);
  return inputs[0];
}

// Calls `change` for each line that may name a file. PTX has megabytes of other lines.
std::string change_quoting_lines(std::string_view text,
                                 const std::function<std::string(std::string_view)>& change) {
  std::string changed;
  for (size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;) {
    const size_t end = std::min(text.find('\n', quote), text.size());
    changed.append(text.substr(0, quote)).append(change(text.substr(quote, end - quote)));
    text.remove_prefix(end);
  }
  return changed.append(text);
}

// The rules are looked up only where they can match, because a text may name thousands of files.
std::string replace_matching(std::string_view text, const StringMap& rules) {
  StringMap matching;
  for (const auto& rule : rules) {
    if (text.contains(rule.first)) matching.insert(rule);
  }
  return replace_paths(text, matching);
}

std::string replace_in_code(std::string_view code, const StringMap& rules) {
  StringMap known;
  return change_quoting_lines(code, [&](std::string_view line) {
    const auto [entry, is_new] = known.try_emplace(std::string(line));
    if (is_new) entry->second = replace_matching(line, rules);
    return entry->second;
  });
}

}  // namespace

Result<ToolRun> ToolRun::recognise(const Command& command, const std::string& digest_cache) {
  const auto& words = command.arguments;
  const auto input = TRY(find_input(command));
  ToolRun run;
  run.task_ = phase_task(command);
  auto& files = run.task_.files.emplace(TaskFiles{{input}, {option_value(command, "-o")}});

  Hasher toolchain;
  toolchain.add(TRY(cached_file_digest(words.front(), digest_cache)));
  Hasher key;
  key.add(tool_key_version);
  for (size_t i = 1; i < words.size(); ++i) {
    if (words[i].starts_with("--microsoft_version")) toolchain.add(words[i]);
    // The module id covers the source's path.
    key.add(is_temporary(words[i]) || words[i - 1].starts_with("--orig_src_") ? "" : words[i]);
  }
  StringMap settings;
  for (const auto& [name, value] : command.environment.value_or(StringMap{})) {
    if (affects_device_tools(to_upper(name))) settings[to_upper(name)] = value;
  }
  run.toolchain_ = toolchain.digest();
  key.add(run.toolchain_).add(codec::encode(settings));

  const auto text = TRY(read_file(input));
  if (!is_cicc(command)) {
    run.key_ = key.add(text).digest();
    return run;
  }
  files.inputs.push_back(option_value(command, "--module_id_file_name"));
  files.outputs.push_back(option_value(command, "--stub_file_name"));
  auto marked = read_marked_text(text);
  run.files_ = std::move(marked.files);
  auto& source = run.files_.emplace_back(
      marked_file(with_doubled_backslashes(option_value(command, "--orig_src_file_name"))));
  source.spellings = source.marker;
  run.key_ = key.add(marked.digest).add(source.name).add(TRY(read_file(files.inputs.back()))).digest();
  Hasher paths;
  for (const auto& file : run.files_) paths.add(file.spellings);
  run.paths_digest_ = paths.digest();
  return run;
}

std::string ToolRun::key_with_paths() const { return Hasher().add(key_).add(paths_digest_).digest(); }

bool ToolRun::fits(const Entry& entry) const {
  return std::ranges::all_of(entry.named_files, [&](const auto& file) {
    return file.first < files_.size() && files_[file.first].spellings == file.second;
  });
}

// A placeholder has NUL bytes, so it cannot occur in text.
StringMap ToolRun::placeholders() const {
  StringMap names;
  const auto add = [&](const std::string& text, char kind, size_t index) {
    if (!text.empty()) names.emplace(text, fmt::format("{0}{1}{2}{0}", '\0', kind, index));
  };
  for (size_t i = 0; i < files_.size(); ++i) {
    const auto& path = files_[i].marker;
    add('"' + path + '"', 'q', i);
    if (path.find_first_of("/\\") != std::string::npos) add(replace_all(path, "\\\\", "\\"), 'p', i);
  }
  size_t index = 0;
  for (const auto& word : task_.command.arguments) {
    if (!is_temporary(word)) continue;
    add(word.substr(word.find_last_of("/\\") + 1), 'n', ++index);
    add(word, 't', index);
    add(with_doubled_backslashes(word), 'e', index);
  }
  return names;
}

Result<Entry> ToolRun::collect(const Captured& messages, uint64_t milliseconds) const {
  const auto names = placeholders();
  Entry entry{.output = replace_matching(messages.output, names),
              .error = replace_matching(messages.error, names),
              .milliseconds = milliseconds,
              .origin = paths_digest_};
  Strings outputs;
  std::string visible;  // The text that may still contain a path.
  for (const auto& path : task_.files.value_or(TaskFiles{}).outputs) {
    auto& output = outputs.emplace_back(TRY(read_file(path)));
    if (output.empty()) return fail("{} wrote an empty file", task_.tool());
    if (is_cicc(task_.command)) {
      if (output.contains('\0')) return fail("{} wrote a binary file", task_.tool());
      output = replace_in_code(output, names);
      change_quoting_lines(output, [&](std::string_view line) { return (visible += line, std::string()); });
      visible += data_in_ptx(output);
    }
    if (is_temporary(output)) return fail("the output of {} names a temporary file", task_.tool());
  }
  visible = to_lower(replace_all(visible, "\\", "/"));
  for (size_t i = 0; i < files_.size(); ++i) {
    if (visible.contains("/" + files_[i].name)) entry.named_files.emplace(i, files_[i].spellings);
  }
  entry.object = codec::encode(outputs);
  return entry;
}

Result<Captured> ToolRun::restore(const Entry& entry) const {
  StringMap ours;
  for (const auto& [text, placeholder] : placeholders()) ours.emplace(placeholder, text);
  const auto paths = task_.files.value_or(TaskFiles{}).outputs;
  auto outputs = codec::decode<Strings>(entry.object);
  if (!outputs || outputs->size() != paths.size()) return fail("a cached phase has an invalid format");
  for (size_t i = 0; i < paths.size(); ++i) {
    auto& output = (*outputs)[i];
    if (is_cicc(task_.command)) output = fill_placeholders(output, ours);
    TRY(write_file(paths[i], output));
  }
  return Captured{0, fill_placeholders(entry.output, ours), fill_placeholders(entry.error, ours)};
}

std::string data_in_ptx(std::string_view ptx) {
  constexpr std::string_view list_start = "= {";
  std::string data;
  for (size_t start = 0; (start = ptx.find(list_start)) != std::string_view::npos;) {
    ptx.remove_prefix(start + list_start.size());
    const auto list = ptx.substr(0, ptx.find('}'));
    ptx.remove_prefix(list.size());
    for (const auto item : split(list, ',')) {
      if (const auto byte = parse_integer(trim(item)).value_or(0); byte != 0) data += static_cast<char>(byte);
    }
    data += '\n';
  }
  return data;
}

}  // namespace wheelmill::compile
