#include "wheel/audit/facts.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/numbers.hpp"
#include "base/optional_file.hpp"
#include "base/suggestions.hpp"
#include "base/text.hpp"

namespace wheelmill::wheel {
namespace {

constexpr std::string_view shipped_torch_csv =
#include "facts/torch.csv.inc"
    ;
constexpr std::string_view shipped_cuda_csv =
#include "facts/cuda.csv.inc"
    ;

struct CsvRow {
  int line = 0;
  Strings cells;
};

// Supports quoted cells. Spreadsheets quote a cell that contains a comma or a line break, and some quote
// every cell.
std::vector<CsvRow> csv_rows(std::string_view csv) {
  std::vector<CsvRow> rows;
  bool quoted = false;
  int number = 0;
  for (const auto line : split_lines(without_bom(csv))) {
    ++number;
    if (!quoted && line.find_first_not_of(", \t") == std::string_view::npos) continue;
    if (!quoted) rows.push_back({number, {""}});
    for (const char character : line) {
      if (character == '"') {
        quoted = !quoted;
      } else if (character == ',' && !quoted) {
        rows.back().cells.emplace_back();
      } else {
        rows.back().cells.back() += character;
      }
    }
  }
  return rows;
}

// Returns the rows after the header, each reduced to the named columns in the given order. The `optional`
// columns come last, and are empty if the table does not have them.
Result<std::vector<CsvRow>> csv_columns(std::string_view csv, const Strings& names,
                                        const Strings& optional = {}) {
  auto rows = csv_rows(csv);
  const auto header = rows.empty() ? CsvRow{.line = 1} : rows.front();
  std::vector<size_t> places;
  for (const auto& name : names) {
    const auto found = std::ranges::find(header.cells, std::string_view(name), trim);
    if (found == header.cells.end()) {
      return fail("the table has no column {}", quote(name))
          .at({.line = header.line})
          .help("its first line must name {}", list_of(names));
    }
    places.push_back(found - header.cells.begin());
  }
  for (const auto& name : optional) {
    const auto found = std::ranges::find(header.cells, std::string_view(name), trim);
    places.push_back(found == header.cells.end() ? SIZE_MAX : found - header.cells.begin());
  }
  rows.erase(rows.begin());
  for (auto& row : rows) {
    Strings cells;
    for (const size_t place : places)
      cells.emplace_back(place < row.cells.size() ? trim(row.cells[place]) : "");
    row.cells = std::move(cells);
  }
  return rows;
}

Result<MinorVersion> minor_version_in(const CsvRow& row, std::string_view text) {
  if (const auto version = parse_minor_version(text)) return *version;
  return fail("invalid version {}", quote(text))
      .at({.line = row.line})
      .help("expected two numbers, such as 12.0");
}

Result<std::vector<MinorVersion>> all_versions_in(const CsvRow& row, size_t column) {
  std::vector<MinorVersion> all;
  for (const auto word : split_words(row.cells[column])) all.push_back(TRY(minor_version_in(row, word)));
  return all;
}

Result<std::optional<MinorVersion>> any_version_in(const CsvRow& row, size_t column) {
  if (row.cells[column].empty()) return std::nullopt;
  return TRY(minor_version_in(row, row.cells[column]));
}

Result<std::optional<int>> any_sm_in(const CsvRow& row, size_t column) {
  const auto& text = row.cells[column];
  if (text.empty()) return std::nullopt;
  if (const auto sm = parse_integer(text); sm && *sm > 0 && *sm < 10000) return static_cast<int>(*sm);
  return fail("invalid GPU architecture {}", quote(text))
      .at({.line = row.line})
      .help("expected a number, such as 90 for sm_90");
}

template <class Row>
Result<> replace_table(const std::string& file, Result<std::vector<Row>> (*parse)(std::string_view),
                       std::vector<Row>& table) {
  if (!TRY(optional_file_exists(file))) return {};
  auto rows = parse(TRY(read_file(file)));
  if (!rows) return Failure(std::move(rows).error()).in(file);
  table = std::move(*rows);
  return {};
}

}  // namespace

std::string MinorVersion::text() const { return fmt::format("{}.{}", first, second); }

std::optional<MinorVersion> parse_minor_version(std::string_view text) {
  const auto first = take_number<int>(text);
  if (!first || !text.starts_with('.')) return std::nullopt;
  text.remove_prefix(1);
  const auto second = take_number<int>(text);
  if (!second || *first < 0 || *second < 0) return std::nullopt;
  return MinorVersion{*first, *second};
}

const TorchFacts* Facts::of_torch(MinorVersion version) const {
  const auto found = std::ranges::find(torch, version, &TorchFacts::torch);
  return found == torch.end() ? nullptr : &*found;
}

const CudaFacts* Facts::of_cuda(MinorVersion version) const {
  const auto found = std::ranges::find(cuda, version, &CudaFacts::cuda);
  return found == cuda.end() ? nullptr : &*found;
}

Result<std::vector<TorchFacts>> parse_torch_facts(std::string_view csv) {
  std::vector<TorchFacts> table;
  const auto rows = TRY(csv_columns(csv, {"torch", "python_min", "python_max", "cuda_builds", "rocm_builds"},
                                    {"pypi_cuda", "pypi_python_max"}));
  for (const auto& row : rows) {
    auto& facts = table.emplace_back();
    facts.torch = TRY(minor_version_in(row, row.cells[0]));
    facts.oldest_python = TRY(any_version_in(row, 1));
    facts.newest_python = TRY(any_version_in(row, 2));
    facts.cuda = TRY(all_versions_in(row, 3));
    facts.rocm = TRY(all_versions_in(row, 4));
    facts.pypi_cuda = TRY(any_version_in(row, 5));
    facts.newest_pypi_python = TRY(any_version_in(row, 6));
  }
  return table;
}

Result<std::vector<CudaFacts>> parse_cuda_facts(std::string_view csv) {
  std::vector<CudaFacts> table;
  const auto rows = TRY(csv_columns(csv, {"cuda", "sm_min", "sm_max"}));
  for (const auto& row : rows) {
    auto& facts = table.emplace_back();
    facts.cuda = TRY(minor_version_in(row, row.cells[0]));
    facts.oldest_sm = TRY(any_sm_in(row, 1));
    facts.newest_sm = TRY(any_sm_in(row, 2));
  }
  return table;
}

const Facts& shipped_facts() {
  static const Facts facts{parse_torch_facts(shipped_torch_csv).value(),
                           parse_cuda_facts(shipped_cuda_csv).value()};
  return facts;
}

Result<Facts> load_facts(const std::string& directory) {
  const auto torch = join_path(directory, "torch.csv");
  const auto cuda = join_path(directory, "cuda.csv");
  if (!TRY(optional_file_exists(torch)) && !TRY(optional_file_exists(cuda))) {
    return fail("there are no facts in {}", directory)
        .help("the directory must hold torch.csv, cuda.csv or both");
  }
  Facts facts = shipped_facts();
  TRY(replace_table(torch, parse_torch_facts, facts.torch));
  TRY(replace_table(cuda, parse_cuda_facts, facts.cuda));
  return facts;
}

}  // namespace wheelmill::wheel
