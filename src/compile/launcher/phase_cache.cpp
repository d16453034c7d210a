#include "compile/launcher/phase_cache.hpp"

#include <algorithm>
#include <vector>

#include "compile/key/phase_key.hpp"
#include "compile/replay.hpp"

namespace wheelmill::compile {
namespace {

// Returns the forms of cicc's input that can serve as its key. The most widely shared form is first.
std::vector<DeviceText> input_forms(const Step& cicc, std::string_view text, const PassOutput& pass,
                                    const PathMap& object_paths) {
  std::vector<DeviceText> forms;
  if (!device_code_records_positions(cicc)) {
    if (auto form = text_without_positions(text, pass)) forms.push_back(*std::move(form));
  }
  forms.push_back(text_with_positions(text, pass, object_paths));
  return forms;
}

}  // namespace

Result<> PhaseCache::run_cicc(const PendingStep& cicc, const Step& preprocessor,
                              const std::string& module_id) {
  const auto& pass = compile_.key.passes[preprocessor.pass];
  if (pass.digest_without_python.empty()) return run_cicc_for_this_python(cicc, preprocessor, module_id);

  // Other Pythons share the device code even where they cannot share the whole object.
  const PassOutput common{.digest = pass.digest_without_python, .files = pass.files_without_python};
  const auto text =
      text_with_positions(TRY(read_file(preprocessor.output)), common, compile_.plan.paths.object);
  const auto may_store = [&] {
    const auto is_common = [&](const auto& file) {
      return std::ranges::count(common.files, file.second, &NamedFile::path) > 0;
    };
    const auto& printed = cicc.done.result;
    return !has_moved_stub_ &&
           std::ranges::all_of(files_named_in(printed.output + printed.error, pass.files), is_common);
  };
  const PendingStep on_a_miss{cicc.step, cicc.slot, cicc.done,
                              [&] { return run_cicc_for_this_python(cicc, preprocessor, module_id); }};
  if (TRY(run_cicc_by_key(on_a_miss, text, module_id, may_store))) return {};
  return on_a_miss.run();
}

Result<> PhaseCache::run_cicc_for_this_python(const PendingStep& cicc, const Step& preprocessor,
                                              const std::string& module_id) {
  const auto forms = input_forms(cicc.step, TRY(read_file(preprocessor.output)),
                                 compile_.key.passes[preprocessor.pass], compile_.plan.paths.object);
  for (const auto& text : forms) {
    if (TRY(run_cicc_by_key(cicc, text, module_id))) return {};
  }
  return fail("a cached phase has an invalid format");
}

Result<> PhaseCache::run_ptxas(const PendingStep& ptxas, const std::string& ptx_digest) const {
  const auto& output = ptxas.step.output;
  const auto cubin =
      TRY(load_or_run(ptxas, {.input = ptx_digest, .collect = [&] { return read_file(output); }}));
  return cubin && ptxas.done.saved_milliseconds ? write_file(output, *cubin) : Result<>{};
}

// Returns false, and does nothing, if the key has a result that is wrong for the positions in this text.
Result<bool> PhaseCache::run_cicc_by_key(const PendingStep& cicc, const DeviceText& text,
                                         const std::string& module_id, std::function<bool()> may_store) {
  auto& done = cicc.done;
  const auto collect = [&]() -> Result<std::string> {
    return codec::encode(TRY(read_device_code(cicc.step, done.result, text, compile_.plan.paths.key)));
  };
  const auto accepts = [&](const std::string& encoded) {
    const auto code = codec::decode<DeviceCode>(encoded);
    return code && is_valid_for(*code, text) &&
           (stub_lines_ == StubLines::any || text.has_positions(code->stub_positions));
  };
  const auto encoded =
      TRY(load_or_run(cicc, {text.digest + module_id, text.files, collect, accepts, std::move(may_store)}));
  if (done.result.status != 0) return true;
  const auto code = encoded ? codec::decode<DeviceCode>(*encoded) : std::nullopt;
  if (!code) return false;
  done.ptx_digest = code->ptx_digest;
  if (!text.has_positions(code->stub_positions)) has_moved_stub_ = true;
  if (done.saved_milliseconds) TRY(write_device_code(*code, cicc.step, text));
  return true;
}

// Returns the step's output from the cache. On a miss, runs the step and stores its output. Returns nothing
// if the step fails, or if the cached output is not accepted.
Result<std::optional<std::string>> PhaseCache::load_or_run(const PendingStep& pending,
                                                           const Lookup& lookup) const {
  const auto key = phase_key(compile_.plan, compile_.key, pending.step, lookup.input);
  const auto claim = context_.claim_key(key, pending.slot);
  auto& done = pending.done;
  auto stored = load<Entry>(context_.storage, Section::phases, key);
  if (stored && lookup.accepts && !lookup.accepts(stored->object)) return std::nullopt;
  if (stored && compile_.reuse == Reuse::phases) {
    done.result = replayed(*stored, lookup.files);
    done.saved_milliseconds = stored->milliseconds;
    done.key = key;
    return std::move(stored->object);
  }
  TRY(pending.run());
  if (done.result.status != 0) return std::nullopt;
  auto entry = make_entry(TRY(lookup.collect()), done.result, lookup.files,
                          done.saved_milliseconds.value_or(done.cpu_milliseconds));
  if (entry.object.empty())
    return fail("{} wrote an empty file", file_name(pending.step.command.arguments.front()));
  if ((!lookup.may_store || lookup.may_store()) &&
      toolchain_is_current(compile_.key, compile_.plan, context_.settings.digest_cache()) &&
      store(context_.storage, Section::phases, key, entry))
    done.key = key;
  return std::move(entry.object);
}

}  // namespace wheelmill::compile
