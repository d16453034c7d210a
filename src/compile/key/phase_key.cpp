#include "compile/key/phase_key.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "compile/key/line_markers.hpp"
#include "compile/replay.hpp"

namespace wheelmill::compile {
namespace {

// Raise this version after any change that could make an existing key stand for a different output.
constexpr std::string_view phase_key_version = "wheelmill phase 4";

// Starts a line of PTX that names a file of the line table.
constexpr std::string_view file_directive = "\n\t.file\t";

// Maps the names of nvcc's temporary files in a stub to the placeholders that replace them in the cache. The
// placeholders contain a NUL byte, so they cannot occur in C code.
StringMap stub_placeholders(const Step& cicc) {
  const auto stub = option_value(cicc.command, "--stub_file_name");
  const auto fatbin = option_value(cicc.command, "--include_file_name");
  return {{stub, std::string("\0path", 5)},
          {file_name(stub), std::string("\0stub", 5)},
          {fatbin, std::string("\0code", 5)}};
}

std::string ptx_digest(std::string_view ptx, const PathMap& paths) {
  Hasher hasher;
  for (size_t at = 0; (at = ptx.find(file_directive)) != std::string_view::npos;) {
    const auto line = ptx.substr(at + 1, ptx.find('\n', at + 1) - at - 1);
    const size_t name = line.find('"') + 1;
    hasher.add(ptx.substr(0, at + 1 + name)).add(paths.map(line.substr(name)));
    ptx.remove_prefix(at + 1 + line.size());
  }
  return hasher.add(ptx).digest();
}

std::string in_quotes(const std::string& path) { return '"' + path + '"'; }

}  // namespace

std::string phase_key(const Plan& plan, const Key& key, const Step& step, const std::string& input) {
  Hasher hasher;
  hasher.add(phase_key_version)
      .add(key.toolchain)
      .add_all(plan.phases->settings)
      .add(source_identity(plan))
      .add(input);
  const auto& words = step.command.arguments;
  hasher.add(file_name(words[0]));
  for (size_t i = 1; i < words.size(); ++i) {
    // The source's names and the seed are left out, because the module id in `input` already covers them.
    const bool is_in_id = words[i - 1].starts_with("--orig_src_") || words[i - 1] == "--frandom-seed";
    hasher.add(is_temporary(words[i]) || is_in_id ? "" : words[i]);
  }
  return hasher.digest();
}

bool device_code_records_positions(const Step& cicc) {
  // The intermediate code for link-time optimisation has names that contain line numbers.
  return !cicc.output.ends_with(".ptx") ||
         std::ranges::any_of(cicc.command.arguments, [](const std::string& word) {
           return word == "-g" || (word.starts_with('-') && (word.contains("line") || word.contains("lto")));
         });
}

bool host_code_records_positions(const Plan& plan) {
  const auto& words = plan.phases->steps.back().command.arguments;
  return plan.has_debug_information ||
         parse_gcc_call(Strings(words.begin() + 1, words.end())).has(Role::embeds_paths);
}

Result<DeviceCode> read_device_code(const Step& cicc, const Captured& messages, const DeviceText& text,
                                    const PathMap& paths) {
  DeviceCode code{.ptx = TRY(read_file(cicc.output))};
  code.ptx_digest = ptx_digest(code.ptx, paths);
  const auto stub = TRY(read_file(option_value(cicc.command, "--stub_file_name")));
  code.stub = replace_paths(stub, stub_placeholders(cicc));

  std::string names;
  for (std::string_view rest = code.stub; !rest.empty();) {
    const auto marker = parse_marker(take_line(rest));
    if (!marker) continue;
    const auto path = unescape(marker->name);
    names += path + '\n';
    const auto found = std::ranges::find(text.files, path, &NamedFile::path);
    if (found != text.files.end()) code.stub_files.emplace(found - text.files.begin(), path);
  }
  code.stub_positions = text.positions_named_in(names);
  code.message_positions = text.positions_named_in(messages.output + messages.error);
  return code;
}

bool is_valid_for(const DeviceCode& code, const DeviceText& text) {
  // An unknown setting may have turned line tables on.
  const bool needs_all_positions = !text.positions.empty() && code.ptx.contains(file_directive);
  return !needs_all_positions && text.has_positions(code.message_positions);
}

Result<> write_device_code(const DeviceCode& code, const Step& cicc, const DeviceText& text) {
  const auto& files = text.files;
  StringMap ours;
  for (const auto& [name, placeholder] : stub_placeholders(cicc)) ours[placeholder] = name;
  for (const auto& [index, theirs] : code.stub_files) {
    if (index < files.size() && files[index].path != theirs)
      ours[in_quotes(theirs)] = in_quotes(files[index].path);
  }
  TRY(write_file(option_value(cicc.command, "--stub_file_name"), replace_paths(code.stub, ours)));
  return write_file(cicc.output, code.ptx);
}

}  // namespace wheelmill::compile
