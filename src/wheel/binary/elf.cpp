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
constexpr uint64_t small_page = 4096;
constexpr uint64_t large_page = 65536;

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
    if (machine == EM_AMDGPU) return read_amd_code_object(binary);
    binary.machine = machine_name(machine);
    check_header(binary);
    TRY(check_segments(machine, binary));
    TRY(read_sections());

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

  // This and `check_segments` make the tests of glibc's elf/dl-load.c.
  void check_header(Binary& binary) const {
    const uint64_t system = number(header_, EI_OSABI, 1);
    const bool is_for_linux =
        system == ELFOSABI_GNU || (system == ELFOSABI_SYSV && number(header_, EI_ABIVERSION, 1) == 0);
    if (!is_for_linux || number(header_, EI_VERSION, 1) != EV_CURRENT ||
        number(header_, 20, 4) != EV_CURRENT || number(header_, EI_PAD, EI_NIDENT - EI_PAD) != 0 ||
        number(header_, is_64_bit_ ? 54 : 42, 2) != segment_entry_size()) {
      binary.elf_faults.insert(ElfFault::bad_header);
    }
    if (number(header_, 16, 2) == ET_EXEC) binary.elf_faults.insert(ElfFault::program);
  }

  uint64_t segment_entry_size() const { return is_64_bit_ ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr); }

  Result<> check_segments(uint64_t machine, Binary& binary) {
    const auto table = TRY(reader_.read(number(header_, is_64_bit_ ? 32 : 28, word_),
                                        number(header_, is_64_bit_ ? 56 : 44, 2) * segment_entry_size()));
    const bool may_have_large_pages = machine == EM_AARCH64 || machine == EM_PPC64;
    // On these processors, a file that says nothing about the stack gets an executable one.
    bool executable_stack =
        machine == EM_X86_64 || machine == EM_386 || machine == EM_ARM || machine == EM_S390;
    bool is_dynamic = false;
    auto& faults = binary.elf_faults;
    for (uint64_t at = 0; at < table.size(); at += segment_entry_size()) {
      const uint64_t type = number(table, at, 4);
      const uint64_t offset = number(table, at + word_, word_);
      const uint64_t shift = number(table, at + (2 * word_), word_) - offset;
      const uint64_t size = number(table, at + (4 * word_), word_);
      if (type == PT_GNU_STACK) executable_stack = (number(table, at + (is_64_bit_ ? 4 : 24), 4) & PF_X) != 0;
      if (type == PT_DYNAMIC) is_dynamic = size > 0;
      if (type != PT_LOAD) continue;
      if (size > 0 && !lies_within(offset, size, reader_.size())) faults.insert(ElfFault::cut_short);
      if (shift % small_page != 0) {
        faults.insert(ElfFault::misaligned);
      } else if (may_have_large_pages && shift % large_page != 0) {
        faults.insert(ElfFault::small_pages);
      }
    }
    if (executable_stack) faults.insert(ElfFault::executable_stack);
    if (!is_dynamic) faults.insert(ElfFault::no_dynamic_section);
    return {};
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
      const uint64_t flags = tag == DT_FLAGS_1 ? number(table, at + word_, word_) : 0;
      if ((flags & DF_1_PIE) != 0) binary.elf_faults.insert(ElfFault::program);
      if ((flags & DF_1_NOOPEN) != 0) binary.elf_faults.insert(ElfFault::no_dlopen);
      if (tag == DT_RUNPATH) binary.has_runpath = true;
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
    if (!binary.has_runpath) binary.search_paths = std::move(rpath);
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
    TRY(read_sections());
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
