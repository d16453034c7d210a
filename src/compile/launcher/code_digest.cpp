#include "compile/launcher/code_digest.hpp"

#include <elf.h>
#include <lz4.h>
#include <zstd.h>

#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "compile/hasher.hpp"

namespace wheelmill::compile {
namespace {

template <class T>
std::optional<T> read_at(std::string_view bytes, uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) return std::nullopt;
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

std::string_view string_at(std::string_view table, uint64_t offset) {
  if (offset >= table.size()) return {};
  return table.substr(offset, table.find('\0', offset) - offset);
}

struct ElfSection {
  Elf64_Shdr header{};
  std::string_view name;
  std::string_view bytes;
};

// Returns no sections unless the file is a 64-bit ELF file.
std::vector<ElfSection> sections_of(std::string_view file) {
  const auto elf = read_at<Elf64_Ehdr>(file, 0);
  if (!elf || !file.starts_with("\177ELF\2\1") || elf->e_shoff == 0) return {};
  const auto first = read_at<Elf64_Shdr>(file, elf->e_shoff);
  if (!first) return {};
  // A number that is too large for the file's header is stored in the header of the first section.
  const uint64_t count = elf->e_shnum != 0 ? elf->e_shnum : first->sh_size;
  const uint64_t names = elf->e_shstrndx != SHN_XINDEX ? elf->e_shstrndx : first->sh_link;
  std::vector<ElfSection> sections;
  for (uint64_t i = 0; i < count; ++i) {
    const auto header = read_at<Elf64_Shdr>(file, elf->e_shoff + i * sizeof(Elf64_Shdr));
    if (!header) return {};
    const bool has_bytes = header->sh_type != SHT_NOBITS && i > 0 && header->sh_offset <= file.size();
    sections.push_back({*header, {}, has_bytes ? file.substr(header->sh_offset, header->sh_size) : ""});
  }
  if (names >= sections.size()) return {};
  for (auto& section : sections) section.name = string_at(sections[names].bytes, section.header.sh_name);
  return sections;
}

bool is_debug_section(std::string_view name) {
  for (const std::string_view prefix : {".nv.merc", ".rela", ".rel", ".nv.merc"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return name.starts_with(".debug_") || name.starts_with(".zdebug_") || name.starts_with(".nv_debug_");
}

void hash_symbols(const ElfSection& table, const std::vector<ElfSection>& sections, Hasher& hasher) {
  const auto names = table.header.sh_link < sections.size() ? sections[table.header.sh_link].bytes : "";
  for (uint64_t at = 0; const auto symbol = read_at<Elf64_Sym>(table.bytes, at); at += sizeof(Elf64_Sym)) {
    const bool is_debug = symbol->st_shndx < std::min<size_t>(sections.size(), SHN_LORESERVE) &&
                          is_debug_section(sections[symbol->st_shndx].name);
    // Relocations refer to symbols by index, so an ignored symbol must still take up its position.
    if (is_debug || ELF64_ST_TYPE(symbol->st_info) == STT_FILE) {
      hasher.add("");
    } else {
      hasher.add(fmt::format("{} {} {} {} {} {}", string_at(names, symbol->st_name), symbol->st_info,
                             symbol->st_other, symbol->st_shndx, symbol->st_value, symbol->st_size));
    }
  }
}

// NVIDIA does not document these two headers. They match what fatbinary writes in CUDA 12 and 13.
struct FatbinHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_size;
  uint64_t size;
};

struct ImageHeader {
  uint16_t kind;
  uint16_t version;
  uint32_t header_size;
  uint64_t size;
  uint32_t packed_size;
  uint32_t options_offset;
  uint32_t code_version;
  uint32_t architecture;
  uint32_t label_offset;
  uint32_t label_size;
  uint64_t flags;
  uint64_t reserved;
  uint64_t unpacked_size;
};

std::optional<std::string> unpack_image(const ImageHeader& image, std::string_view bytes) {
  constexpr uint64_t by_lz4 = 0x2000;
  constexpr uint64_t by_zstd = 0x8000;
  if ((image.flags & (by_lz4 | by_zstd)) == 0) return std::string(bytes);
  if (image.packed_size > bytes.size() || image.unpacked_size > LZ4_MAX_INPUT_SIZE) return std::nullopt;
  const auto packed = std::span(bytes).first(image.packed_size);
  std::string code(image.unpacked_size, '\0');
  const auto size =
      (image.flags & by_zstd) != 0
          ? ZSTD_decompress(code.data(), code.size(), packed.data(), packed.size())
          : static_cast<size_t>(LZ4_decompress_safe(
                packed.data(), code.data(), static_cast<int>(packed.size()), static_cast<int>(code.size())));
  return size == code.size() ? std::optional(std::move(code)) : std::nullopt;
}

std::string digest_of_ptx(std::string_view ptx) {
  Hasher hasher;
  for (const auto line : split_lines(ptx.substr(0, ptx.find('\0')))) {
    if (!trim(line).starts_with(".file")) hasher.add(line);
  }
  return hasher.digest();
}

std::string digest_of_elf(std::string_view file, bool may_hold_fatbin);

// Returns nothing unless the section is exactly one fatbin.
std::optional<std::string> digest_of_fatbin(std::string_view bytes) {
  constexpr uint32_t fatbin_magic = 0xBA55ED50;
  constexpr uint16_t ptx_kind = 1;
  const auto fatbin = read_at<FatbinHeader>(bytes, 0);
  if (!fatbin || fatbin->magic != fatbin_magic || fatbin->header_size > bytes.size()) return std::nullopt;
  bytes.remove_prefix(fatbin->header_size);
  if (fatbin->size != bytes.size()) return std::nullopt;
  Hasher hasher;
  while (!bytes.empty()) {
    const auto image = read_at<ImageHeader>(bytes, 0);
    if (!image || image->header_size < sizeof(ImageHeader) || image->header_size > bytes.size() ||
        image->size > bytes.size() - image->header_size) {
      return std::nullopt;
    }
    const auto code = unpack_image(*image, bytes.substr(image->header_size, image->size));
    if (!code) return std::nullopt;
    hasher.add(
        fmt::format("{} {} {} {}", image->kind, image->code_version, image->architecture, image->flags));
    hasher.add(image->kind == ptx_kind ? digest_of_ptx(*code) : digest_of_elf(*code, false));
    bytes.remove_prefix(image->header_size + image->size);
  }
  return hasher.digest();
}

std::string digest_of_elf(std::string_view file, bool may_hold_fatbin) {
  const auto sections = sections_of(file);
  Hasher hasher;
  if (sections.empty()) return hasher.add(file).digest();
  const auto elf = *read_at<Elf64_Ehdr>(file, 0);
  hasher.add(fmt::format("{} {} {}", elf.e_type, elf.e_machine, elf.e_flags));
  for (const auto& section : sections) {
    const auto& header = section.header;
    if (header.sh_type == SHT_STRTAB || is_debug_section(section.name)) continue;
    hasher.add(fmt::format("{} {} {} {} {} {}", section.name, header.sh_type, header.sh_flags, header.sh_link,
                           header.sh_info, header.sh_addralign));
    const bool is_fatbin =
        may_hold_fatbin && (section.name == ".nv_fatbin" || section.name == "__nv_relfatbin");
    if (header.sh_type == SHT_SYMTAB || section.name == ".nv.merc.symtab") {
      hash_symbols(section, sections, hasher);
    } else if (const auto images = is_fatbin ? digest_of_fatbin(section.bytes) : std::nullopt) {
      hasher.add(*images);
    } else {
      hasher.add(std::to_string(header.sh_size)).add(section.bytes);
    }
  }
  return hasher.digest();
}

}  // namespace

std::string code_digest(std::string_view object) { return digest_of_elf(object, true); }

}  // namespace wheelmill::compile
