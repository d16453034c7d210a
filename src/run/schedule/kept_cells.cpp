#include "run/schedule/kept_cells.hpp"

#include <algorithm>
#include <set>

#include "base/files.hpp"
#include "store/trees.hpp"

namespace wheelmill::run {
namespace {

bool has_all_files(const store::ArtifactStored& artifact) {
  return std::ranges::all_of(artifact.files, [&](const auto& file) {
    const auto info = file_info(join_path(artifact.directory, file.path));
    return info && info->size == file.size;
  });
}

Result<store::Artifact> link_artifact(const store::ArtifactStored& earlier, store::Artifacts& artifacts,
                                      const std::string& scratch) {
  const auto staged = TRY(TemporaryDirectory::create(scratch));
  const auto merged = earlier.legacy ? artifacts.find(earlier.name) : std::nullopt;
  Strings files;
  for (const auto& file : earlier.files) {
    // A cell that ran again may already have added a newer copy of this file to the merged artifact.
    if (merged && is_file(join_path(merged->directory, file.path))) continue;
    const auto target = join_path(staged.path(), files.emplace_back(file.path));
    TRY(make_directories(parent_path(target)));
    TRY(store::copy_tree(join_path(earlier.directory, file.path), target, store::Copy::hard_link));
  }
  return artifacts.add(earlier.name, staged.path(), files,
                       earlier.legacy ? store::IfPresent::merge : store::IfPresent::replace,
                       earlier.single_file ? store::ArtifactForm::file : store::ArtifactForm::zip);
}

}  // namespace

KeptCells find_kept_cells(const std::vector<store::PastEvent>& events, const store::RunDirectory& directory) {
  std::map<store::JobNumber, std::string> keys;
  std::map<store::JobNumber, std::set<std::string>> uploads;
  std::map<std::string, store::ArtifactStored> latest;
  KeptCells cells;
  for (const auto& past : events) {
    const auto& event = past.event;
    const auto* job = store::job_of(event);
    if (job == nullptr) continue;
    if (const auto* queued = std::get_if<store::JobQueued>(&event)) {
      cells[keys[*job] = queued->key] = {queued->name, {.conclusion = store::Conclusion::cancelled}};
    } else if (const auto* end = std::get_if<store::JobFinished>(&event)) {
      cells[keys[*job]].end = *end;
    } else if (const auto* artifact = std::get_if<store::ArtifactStored>(&event)) {
      uploads[*job].insert(artifact->name);
      (latest[artifact->name] = *artifact).directory = join_path(directory.artifacts(), artifact->name);
    } else if (std::holds_alternative<store::Annotation>(event) ||
               std::holds_alternative<store::WheelAudited>(event) ||
               std::holds_alternative<store::TestsReported>(event) ||
               std::holds_alternative<store::Published>(event)) {
      cells[keys[*job]].findings.push_back(event);
    }
  }
  for (const auto& [job, names] : uploads) {
    for (const auto& name : names) {
      const auto& artifact = latest[name];
      if (!artifact.files.empty() && (artifact.legacy || artifact.job == job))
        cells[keys[job]].artifacts.push_back(artifact);
    }
  }
  std::erase_if(cells, [](const auto& item) {
    return item.second.end.conclusion != store::Conclusion::success ||
           !std::ranges::all_of(item.second.artifacts, has_all_files);
  });
  for (auto& [key, cell] : cells) {
    if (cell.end.kept_from.empty()) cell.end.kept_from = directory.id();
  }
  return cells;
}

store::KeptWork find_kept_work(const std::vector<store::PastEvent>& events, const KeptCells& kept) {
  std::set<store::JobNumber> skipped;
  for (const auto& past : events) {
    const auto* end = std::get_if<store::JobFinished>(&past.event);
    if (end != nullptr && end->conclusion == store::Conclusion::skipped) skipped.insert(end->job);
  }
  store::KeptWork work;
  std::set<store::JobNumber> repeated;
  std::set<int64_t> repeated_files;
  const auto is_repeated = [&](store::JobNumber job) { return repeated.contains(job); };
  for (const auto& past : events) {
    // A cell is queued after the cells that it needs, and before it publishes anything.
    if (const auto* cell = std::get_if<store::JobQueued>(&past.event)) {
      const bool is_kept = kept.contains(cell->key);
      if (std::ranges::any_of(cell->needs, is_repeated) || (!is_kept && !skipped.contains(cell->job))) {
        repeated.insert(cell->job);
      } else if (is_kept) {
        work.cells.insert(static_cast<int64_t>(cell->job));
      }
    } else if (const auto* file = std::get_if<store::Published>(&past.event)) {
      if (const auto id = store::asset_id_of(file->path))
        (is_repeated(file->job) ? repeated_files : work.files).insert(*id);
    }
  }
  for (const int64_t id : repeated_files) work.files.erase(id);
  return work;
}

Result<> restore_kept_cell(const KeptCell& cell, store::JobNumber number, store::Artifacts& artifacts,
                           const std::string& scratch, const store::EventSink& emit) {
  for (const auto& earlier : cell.artifacts) {
    const auto artifact = TRY(link_artifact(earlier, artifacts, scratch));
    emit(store::ArtifactStored{number, artifact.name, artifact.directory, artifact.files, earlier.legacy,
                               earlier.single_file});
  }
  for (auto event : cell.findings) {
    std::visit(
        [&](auto& typed) {
          if constexpr (requires { typed.job; }) typed.job = number;
        },
        event);
    emit(event);
  }
  return {};
}

}  // namespace wheelmill::run
