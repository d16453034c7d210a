// Reads PE files of Windows: their CPU architecture and the libraries that they import.
#include <algorithm>

#include "base/bytes.hpp"
#include "wheel/binary/binary.hpp"

namespace wheelmill::wheel {
namespace {

constexpr uint64_t pe_section_size = 40;
constexpr uint64_t pe_import_size = 20;
constexpr uint64_t max_pe_imports = 4096;
constexpr size_t max_pe_name = 260;

std::string pe_machine(uint64_t number) {
  switch (number) {
    case 0x14c: return "x86";
    case 0x8664: return "amd64";
    case 0xaa64: return "arm64";
    default: return fmt::format("machine {:#x}", number);
  }
}

// Converts an address in the loaded image, which PE tables use, to an offset in the file.
Result<uint64_t> pe_offset(std::string_view sections, uint64_t address) {
  for (uint64_t at = 0; at + pe_section_size <= sections.size(); at += pe_section_size) {
    const uint64_t start = number_at(sections, at + 12, 4);
    if (address >= start && address - start < number_at(sections, at + 16, 4))
      return number_at(sections, at + 20, 4) + address - start;
  }
  return fail("its import table is outside all sections");
}

Result<> read_pe_imports(zip::Reader& reader, std::string_view sections, uint64_t address, Binary& binary) {
  const std::string table(
      slice(TRY(reader.peek(TRY(pe_offset(sections, address)), max_pe_imports * pe_import_size)), 0,
            max_pe_imports * pe_import_size));
  std::vector<uint64_t> names;
  for (uint64_t at = 0; const uint64_t name = number_at(table, at + 12, 4); at += pe_import_size)
    names.push_back(TRY(pe_offset(sections, name)));
  // Read in file order, because seeking backwards in a compressed file is slow.
  std::ranges::sort(names);
  for (const uint64_t offset : names) {
    const auto text = slice(TRY(reader.peek(offset, max_pe_name)), 0, max_pe_name);
    binary.needed.emplace_back(text.substr(0, text.find('\0')));
  }
  return {};
}

}  // namespace

Result<bool> read_pe(zip::Reader& reader, Binary& binary) {
  // Check the PE signature too, because any file may start with "MZ".
  const uint64_t start = number_at(TRY(reader.peek(0, 64)), 0x3c, 4);
  if (!lies_within(start, 24, reader.size())) return false;
  const auto header = TRY(reader.read(start, 24));
  if (!header.starts_with(std::string_view("PE\0\0", 4))) return false;

  binary.format = "pe";
  binary.machine = pe_machine(number_at(header, 4, 2));
  binary.is_module = binary.path.ends_with(".pyd");
  const auto optional = TRY(reader.read(start + 24, number_at(header, 20, 2)));
  const auto sections =
      TRY(reader.read(start + 24 + optional.size(), number_at(header, 6, 2) * pe_section_size));
  const bool wide = number_at(optional, 0, 2) == 0x20b;
  if (const uint64_t imports = number_at(optional, wide ? 120 : 104, 4))
    TRY(read_pe_imports(reader, sections, imports, binary));
  return true;
}

}  // namespace wheelmill::wheel
