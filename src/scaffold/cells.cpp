#include "scaffold/cells.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/suggestions.hpp"

namespace wheelmill::scaffold {
namespace {

using wheel::MinorVersion;
using Versions = std::set<MinorVersion>;

// Code for 8.0 also runs on 8.6 and 8.9. Older GPUs are left out, because many kernels need bfloat16.
constexpr std::string_view default_architectures = "8.0;9.0;10.0;12.0";

struct CudaChoice {
  std::optional<Range> range;
  bool cpu = false;
  bool pypi = false;
};

Result<Range> range_of_option(std::string_view option, std::string_view text) {
  auto range = parse_range(text);
  if (range && text.contains('+'))
    return fail("{}: {} has a local version label", option, quote(text))
        .help("choose torch's build with --cuda");
  if (!range) range.error().message = fmt::format("{}: {}", option, range.error().message);
  return range;
}

Result<CudaChoice> parse_cuda_choice(std::string_view text) {
  CudaChoice choice;
  Strings versions;
  const auto items = range_items(to_lower(text));
  for (const auto& item : items) {
    const auto slug = item.starts_with("cu") ? wheel::parse_label("0+" + item).compute.version : std::nullopt;
    if (item == "cpu") {
      choice.cpu = true;
    } else if (item == "pypi") {
      choice.pypi = true;
    } else {
      versions.push_back(slug ? to_text(*slug) : item == "all" ? ">=0" : item);
    }
  }
  if (items.empty() || !versions.empty()) {
    auto range = range_of_option("--cuda", join(versions, ","));
    if (!range) return Failure(range.error()).help("write 12.8, cu128, 12, '>=12.6', cpu, pypi or all");
    choice.range = std::move(*range);
  }
  return choice;
}

Result<wheel::GpuTargets> parse_architectures(const std::string& text) {
  auto targets = TRY(wheel::parse_gpu_targets({text}));
  for (const auto& target : targets) {
    if (target.kind == wheel::GpuTarget::Kind::amd)
      return fail("--arch: {} is not an NVIDIA architecture", to_text(target));
  }
  return targets;
}

bool can_target(const wheel::CudaFacts* toolkit, int sm) {
  return !toolkit || (sm >= toolkit->oldest_sm.value_or(0) && sm <= toolkit->newest_sm.value_or(sm));
}

// `last_as_ptx` adds PTX for the newest architecture, so that the driver can compile it for later GPUs.
std::string architectures_for(const wheel::CudaFacts* toolkit, const wheel::GpuTargets& wanted,
                              bool last_as_ptx) {
  std::map<std::pair<int, std::string>, bool> has_ptx;
  for (const auto& [kind, number, suffix] : wanted) {
    if (can_target(toolkit, number)) has_ptx[{number, suffix}] |= kind == wheel::GpuTarget::Kind::ptx;
  }
  if (last_as_ptx && !has_ptx.empty()) has_ptx.rbegin()->second = true;
  Strings list;
  for (const auto& [sm, ptx] : has_ptx)
    list.push_back(fmt::format("{}.{}{}{}", sm.first / 10, sm.first % 10, sm.second, ptx ? "+PTX" : ""));
  return join(list, ";");
}

Cells cells_of_release(const wheel::TorchFacts& release) {
  if (!release.oldest_python || !release.newest_python) return {};
  std::set<std::optional<MinorVersion>> builds{release.cuda.begin(), release.cuda.end()};
  builds.insert({release.pypi_cuda, std::nullopt});
  Cells cells;
  for (const auto& cuda : builds) {
    for (auto python = *release.oldest_python; python.second <= release.newest_python->second;
         ++python.second) {
      // Any torch build will do for a CPU cell, because an extension without GPU code comes out the same.
      const bool on_pypi = release.pypi_cuda && (!cuda || cuda == release.pypi_cuda) &&
                           python <= release.newest_pypi_python.value_or(python);
      cells.push_back({release.torch, cuda, python, on_pypi});
    }
  }
  return cells;
}

struct Axis {
  std::string_view name;
  Versions versions;
};

std::array<Axis, 3> axes_of(const Cells& cells) {
  std::array<Axis, 3> axes{{{"torch"}, {"CUDA"}, {"Python"}}};
  for (const auto& cell : cells) {
    axes[0].versions.insert(cell.torch);
    if (cell.cuda) axes[1].versions.insert(*cell.cuda);
    axes[2].versions.insert(cell.python);
  }
  return axes;
}

std::string axis_text(const Axis& axis) {
  Strings names;
  for (const auto& version : axis.versions) names.push_back(version.text());
  return fmt::format("{} {}", axis.name, join(names, ", "));
}

}  // namespace

std::string Cell::label() const {
  return fmt::format("{}torch{}", cuda ? fmt::format("cu{}{}", cuda->first, cuda->second) : "cpu",
                     torch.text());
}

std::string Cell::index() const {
  return on_pypi ? "" : "https://download.pytorch.org/whl/" + label().substr(0, label().find("torch"));
}

Result<Cells> select_cells(const Selection& selection, const wheel::Facts& facts) {
  const auto torch = TRY(range_of_option("--torch", selection.torch));
  const auto cuda = TRY(parse_cuda_choice(selection.cuda));
  const auto python = TRY(range_of_option("--python", selection.python));
  const bool is_default = trim(selection.arch).empty();
  const auto wanted =
      TRY(parse_architectures(is_default ? std::string(default_architectures) : selection.arch));

  Cells known;
  for (const auto& release : facts.torch)
    std::ranges::move(cells_of_release(release), std::back_inserter(known));
  std::ranges::stable_sort(known, {}, &Cell::torch);
  auto cells = known;
  std::erase_if(cells, [&](const Cell& cell) { return !torch.has(cell.torch); });
  const auto offered = axes_of(cells);
  const auto hint = cells.empty() ? "the known releases are " + axis_text(axes_of(known)[0])
                                  : fmt::format("for {} there are {} and {}", axis_text(offered[0]),
                                                axis_text(offered[1]), axis_text(offered[2]));
  std::erase_if(cells, [&](const Cell& cell) {
    const bool chosen =
        cell.cuda ? (cuda.pypi && cell.on_pypi) || (cuda.range && cuda.range->has(*cell.cuda)) : cuda.cpu;
    return !chosen || !python.has(cell.python);
  });
  if (cells.empty()) return fail("no known build of torch fits this choice").help("{}", hint);

  const std::array ranges{torch, cuda.range.value_or(Range()), python};
  const auto chosen = axes_of(cells);
  for (size_t i = 0; i < ranges.size(); ++i) {
    for (const auto& series : ranges[i].listed) {
      if (std::ranges::any_of(chosen[i].versions, [&](auto version) { return Range{{series}}.has(version); }))
        continue;
      return fail("no known build of torch fits this choice with {} {}", chosen[i].name, to_text(series))
          .help("{}", hint);
    }
  }

  for (auto& cell : cells) {
    if (cell.cuda) cell.arch = architectures_for(facts.of_cuda(*cell.cuda), wanted, is_default);
  }
  std::erase_if(cells, [](const Cell& cell) { return cell.cuda && cell.arch.empty(); });
  const auto& toolkits = chosen[1].versions;
  auto unsupported = wanted;
  std::erase_if(unsupported, [&](const auto& gpu) {
    return std::ranges::any_of(toolkits,
                               [&](auto one) { return can_target(facts.of_cuda(one), gpu.number); });
  });
  if (cells.empty() || (!is_default && !toolkits.empty() && !unsupported.empty()))
    return fail("{} cannot target {}", axis_text(chosen[1]), list_of(names_of(unsupported), "or"));
  return cells;
}

json::Value to_matrix(const Cells& cells) {
  json::Array include;
  for (const auto& cell : cells) {
    include.emplace_back(json::Object{{"torch", cell.torch.text()},
                                      {"cuda", cell.cuda ? cell.cuda->text() : "cpu"},
                                      {"python", cell.python.text()},
                                      {"label", cell.label()},
                                      {"arch", cell.arch},
                                      {"index", cell.index()}});
  }
  return json::Object{{"include", std::move(include)}};
}

}  // namespace wheelmill::scaffold
