// Reads 32-bit and 64-bit ELF files of either byte order, streamed from a zip. libelf is not used, because it
// needs the whole file in memory or on disk.
#include <elf.h>

#include <algorithm>
#include <cstddef>

#include "base/bytes.hpp"
#include "wheel/binary/binary.hpp"

namespace wheelmill::wheel {
namespace {

constexpr uint64_t max_elf_table = 256'000'000;

struct ElfSection {
  uint64_t type = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t link = 0;
};

class ElfFile {
 public:
  ElfFile(zip::Reader& reader, std::string header)
      : reader_(reader),
        header_(std::move(header)),
        is_64_bit_(number_at(header_, EI_CLASS, 1) == ELFCLASS64),
        big_endian_(number_at(header_, EI_DATA, 1) == ELFDATA2MSB),
        word_(is_64_bit_ ? 8 : 4) {}

  Result<bool> read(Binary& binary) {
    const uint64_t machine = number(header_, 18, 2);
    if (machine == EM_CUDA) return read_cubin(binary);
    if (const uint64_t type = number(header_, 16, 2); type != ET_DYN && type != ET_EXEC) return false;
    TRY(read_sections());
    if (machine == EM_AMDGPU) return read_amd_code_object(binary);
    binary.machine = machine_name(machine);

    // Statically linked programs and debug information files have no dynamic section.
    const auto* dynamic = find(SHT_DYNAMIC);
    if (dynamic == nullptr) return true;
    if (dynamic->link >= sections_.size()) return fail("its dynamic section is damaged");
    // Read the sections in the order in which linkers place them, to avoid seeking backwards.
    const auto symbols = TRY(contents(find(SHT_DYNSYM)));
    names_ = TRY(contents(&sections_[dynamic->link]));
    const auto versions = TRY(contents(find(SHT_GNU_versym)));
    TRY(read_version_needs(TRY(contents(find(SHT_GNU_verneed))), binary));
    TRY(read_dynamic(TRY(contents(dynamic)), binary));
    TRY(read_symbols(symbols, versions, binary));
    return true;
  }

 private:
  uint64_t number(std::string_view bytes, uint64_t offset, size_t width) const {
    return number_at(bytes, offset, width, big_endian_);
  }

  std::string machine_name(uint64_t machine) const {
    switch (machine) {
      case EM_X86_64: return "x86_64";
      case EM_386: return "i686";
      case EM_AARCH64: return "aarch64";
      case EM_ARM: return "armv7l";
      case EM_PPC64: return big_endian_ ? "ppc64" : "ppc64le";
      case EM_S390: return "s390x";
      case EM_RISCV: return "riscv64";
      case 258: return "loongarch64";
      default: return fmt::format("machine {}", machine);
    }
  }

  Result<> read_sections() {
    const uint64_t offset = number(header_, is_64_bit_ ? 40 : 32, word_);
    const uint64_t entry_size = is_64_bit_ ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
    const uint64_t count = number(header_, is_64_bit_ ? 60 : 48, 2);
    if (offset == 0 || count == 0) return fail("it has no section headers");
    const auto table = TRY(reader_.read(offset, count * entry_size));
    for (uint64_t at = 0; at < table.size(); at += entry_size) {
      sections_.push_back({number(table, at + 4, 4), number(table, at + 8 + (2 * word_), word_),
                           number(table, at + 8 + (3 * word_), word_),
                           number(table, at + 8 + (4 * word_), 4)});
    }
    return {};
  }

  const ElfSection* find(uint64_t type) const {
    const auto found = std::ranges::find(sections_, type, &ElfSection::type);
    return found == sections_.end() ? nullptr : &*found;
  }

  Result<std::string> contents(const ElfSection* section) {
    if (section == nullptr) return {};
    if (section->size > max_elf_table)
      return fail("one of its tables is over {}", format_size(max_elf_table));
    return reader_.read(section->offset, section->size);
  }

  // Names may overlap in the string table, so a damaged file could cause very much work. To prevent that, the
  // total length of the returned names is limited.
  Result<std::string_view> name_at(uint64_t offset) {
    auto name = slice(names_, offset);
    name = name.substr(0, name.find('\0'));
    name_bytes_read_ += name.size();
    if (offset >= names_.size() || name_bytes_read_ > (4 * names_.size()) + 1'000'000) {
      return fail("its string table is damaged");
    }
    return name;
  }

  Result<> read_dynamic(std::string_view table, Binary& binary) {
    Strings rpath;
    for (uint64_t at = 0; at + (2 * word_) <= table.size(); at += 2 * word_) {
      const uint64_t tag = number(table, at, word_);
      if (tag == DT_NULL) break;
      if (tag != DT_NEEDED && tag != DT_SONAME && tag != DT_RPATH && tag != DT_RUNPATH) continue;
      const auto text = TRY(name_at(number(table, at + word_, word_)));
      if (tag == DT_NEEDED) {
        binary.needed.emplace_back(text);
      } else if (tag == DT_SONAME) {
        binary.soname = text;
      } else if (!text.empty()) {
        for (const auto path : split(text, ':'))
          (tag == DT_RPATH ? rpath : binary.search_paths).emplace_back(path);
      }
    }
    // The dynamic loader ignores RPATH if there is a RUNPATH.
    if (binary.search_paths.empty()) binary.search_paths = std::move(rpath);
    return {};
  }

  // The table is a linked list of libraries, each with a linked list of versions. Every entry has 16 bytes.
  Result<> read_version_needs(std::string_view table, Binary& binary) {
    for (uint64_t library = 0, next = 1; next != 0 && library + 16 <= table.size(); library += next) {
      const auto name = TRY(name_at(number(table, library + 4, 4)));
      uint64_t at = library + number(table, library + 8, 4);
      for (uint64_t left = number(table, library + 2, 2); left > 0; --left, at += number(table, at + 12, 4)) {
        if (at + 16 > table.size() || binary.versions.size() > std::min<size_t>(table.size() / 16, 0xffff) ||
            name.size() > 4096) {
          return fail("its symbol version table is damaged");
        }
        binary.versions.push_back({std::string(name), std::string(TRY(name_at(number(table, at + 8, 4))))});
      }
      next = number(table, library + 12, 4);
    }
    return {};
  }

  Result<> read_symbols(std::string_view table, std::string_view versions, Binary& binary) {
    SymbolCollector collector(binary);
    const size_t entry_size = is_64_bit_ ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    for (size_t index = 1; index < table.size() / entry_size; ++index) {
      const auto entry = table.substr(index * entry_size, entry_size);
      const uint64_t binding = number(entry, is_64_bit_ ? 4 : 12, 1) >> 4;
      if (binding == STB_LOCAL) continue;
      const auto name = TRY(name_at(number(entry, 0, 4)));
      if (number(entry, is_64_bit_ ? 6 : 14, 2) != SHN_UNDEF) {
        collector.add_export(name);
      } else if (binding != STB_WEAK) {
        collector.add_import(name, number(versions, index * 2, 2) > VER_NDX_GLOBAL);
      }
    }
    collector.finish();
    return {};
  }

  // The GPU architecture is in the header's flags. Version 8 of NVIDIA's ABI moved it up by one byte.
  Result<bool> read_cubin(Binary& binary) {
    const uint64_t flags = number(header_, is_64_bit_ ? 48 : 36, 4);
    const bool moved = number(header_, EI_ABIVERSION, 1) >= 8;
    bool specific = (flags & (moved ? 0x8 : 0x800)) != 0;
    // CUDA 13 stores the suffix "a" in the .nv.compat section. Each record there has a format, an attribute,
    // and a value or the value's length.
    TRY(read_sections());
    const auto records = TRY(contents(find(SHT_LOPROC + 0x86)));
    for (uint64_t at = 0; at + 4 <= records.size(); at += 4) {
      if (records[at + 1] == 9) specific = records[at + 2] != 0;
      if (records[at] == 4) at += number(records, at + 2, 2);
    }
    binary.gpu.targets.insert(
        {.number = static_cast<int>((moved ? flags >> 8 : flags) & 0xff), .name = specific ? "a" : ""});
    return true;
  }

  // Reads the target's name from the note section. A table of processor numbers would become outdated.
  Result<bool> read_amd_code_object(Binary& binary) {
    const auto note = TRY(contents(find(SHT_NOTE)));
    auto processor = amd_processor(slice(note, note.find("amdgcn-amd-amdhsa-"), 64));
    if (processor.empty()) return false;
    binary.gpu.targets.insert({GpuTarget::Kind::amd, 0, std::move(processor)});
    return true;
  }

  zip::Reader& reader_;
  std::string header_;
  bool is_64_bit_;
  bool big_endian_;
  uint64_t word_;
  std::vector<ElfSection> sections_;
  std::string names_;
  uint64_t name_bytes_read_ = 0;
};

}  // namespace

Result<bool> read_elf(zip::Reader& reader, Binary& binary) {
  binary.format = "elf";
  return ElfFile(reader, TRY(reader.read(0, sizeof(Elf64_Ehdr)))).read(binary);
}

}  // namespace wheelmill::wheel
