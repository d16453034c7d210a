// Reads thin and universal Mach-O files of macOS: their architectures, libraries and minimum macOS version.
#include <algorithm>

#include "base/bytes.hpp"
#include "wheel/binary/binary.hpp"

namespace wheelmill::wheel {
namespace {

// A Java class file has the same magic number as a universal file, but 45 or more in place of this count.
constexpr uint64_t max_slices = 16;
constexpr uint64_t max_command_bytes = uint64_t{1} << 20;

enum MachCommand : uint32_t {
  load_library = 0xc,
  own_name = 0xd,
  run_path = 0x8000001c,
  reexport_library = 0x8000001f,
  oldest_macos = 0x24,
  build_version = 0x32,
};

std::string mach_machine(uint64_t type) {
  switch (type) {
    case 7: return "i386";
    case 0x1000007: return "x86_64";
    case 0x100000c: return "arm64";
    default: return fmt::format("machine {:#x}", type);
  }
}

void read_mach_command(std::string_view command, Binary& binary, Series& macos) {
  const auto text = [&] {
    const auto rest = slice(command, number_at(command, 8, 4));
    return std::string(rest.substr(0, rest.find('\0')));
  };
  const auto add_once = [&](Strings& list) {
    if (list.size() < 4096 && std::ranges::count(list, text()) == 0) list.push_back(text());
  };
  const auto version_at = [&](uint64_t offset) {
    return Series{static_cast<int>(number_at(command, offset + 2, 2)),
                  static_cast<int>(number_at(command, offset + 1, 1))};
  };
  const uint64_t kind = number_at(command, 0, 4);
  if (kind == load_library || kind == reexport_library) add_once(binary.needed);
  if (kind == run_path) add_once(binary.search_paths);
  if (kind == own_name) binary.soname = text();
  if (kind == oldest_macos) macos = version_at(8);
  if (kind == build_version && number_at(command, 8, 4) == 1) macos = version_at(12);
}

// Skips a slice that cannot be loaded: an object file, debug information or a static archive.
Result<> read_mach_slice(zip::Reader& reader, uint64_t start, Binary& binary) {
  const auto header = TRY(reader.read(start, 28));
  const uint64_t magic = number_at(header, 0, 4);
  const uint64_t type = number_at(header, 12, 4);
  if ((magic | 1) != 0xfeedfacf || (type != 2 && type != 6 && type != 8)) return {};
  if (number_at(header, 20, 4) > max_command_bytes) return fail("its load commands are too large");

  const auto commands = TRY(reader.read(start + (magic == 0xfeedfacf ? 32 : 28), number_at(header, 20, 4)));
  auto& macos = binary.macos[mach_machine(number_at(header, 4, 4))];
  for (uint64_t at = 0, size = 0; at < commands.size(); at += size) {
    size = number_at(commands, at + 4, 4);
    if (size < 8) return fail("its load commands are damaged");
    read_mach_command(slice(commands, at, size), binary, macos);
  }
  return {};
}

}  // namespace

Result<bool> read_mach_o(zip::Reader& reader, Binary& binary) {
  const std::string head(slice(TRY(reader.peek(0, 1024)), 0, 1024));
  std::vector<uint64_t> starts{0};
  if (const uint64_t magic = number_at(head, 0, 4, true); magic >> 8 == 0xcafeba) {
    const uint64_t count = number_at(head, 4, 4, true);
    if ((magic | 1) != 0xcafebabf || count > max_slices) return false;
    const bool wide = magic == 0xcafebabf;
    starts.clear();
    for (uint64_t i = 0; i < count; ++i)
      starts.push_back(number_at(head, 16 + (i * (wide ? 32 : 20)), wide ? 8 : 4, true));
  }
  binary.format = "mach-o";
  binary.is_module = binary.path.ends_with(".so");
  for (const uint64_t start : starts) TRY(read_mach_slice(reader, start, binary));
  if (binary.macos.empty()) return false;
  binary.machine = binary.macos.contains("arm64") && binary.macos.contains("x86_64")
                       ? "universal2"
                       : binary.macos.begin()->first;
  return true;
}

}  // namespace wheelmill::wheel
