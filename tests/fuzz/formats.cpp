// Fuzz targets for the readers of binary formats, which get their input from wheels and from uploads.
#include <sys/mman.h>

#include "fuzz/target.hpp"
#include "http/multipart.hpp"
#include "wheel/binary/binary.hpp"
#include "wheel/packaging/package.hpp"

namespace wheelmill::fuzz {
namespace {

Fd file_with(std::string_view bytes) {
  Fd file(memfd_create("input", MFD_CLOEXEC));
  require(file && write_all(file.get(), bytes).has_value());
  return file;
}

template <auto ReadFormat>
void native_code(std::string_view bytes) {
  const auto file = file_with(bytes);
  zip::Reader reader(file.get(), {.packed_size = bytes.size(), .size = bytes.size()});
  wheel::Binary binary;
  if (ReadFormat(reader, binary).value_or(false)) wheel::compute_of(binary);
}

void fatbin(std::string_view bytes) {
  const auto file = file_with(bytes);
  zip::Reader reader(file.get(), {.packed_size = bytes.size(), .size = bytes.size()});
  if (const auto code = wheel::find_gpu_code(reader)) wheel::names_of(code->targets);
}

void zip_file(std::string_view bytes) {
  const auto archive = zip::read_zip(file_with(bytes));
  if (!archive) return;
  for (const auto& member : archive->members) {
    require(!member.name.starts_with('/') && !("/" + member.name + "/").contains("/../"));
    const auto contents = zip::read_member(*archive, member, 1 << 20);
    require(!contents || contents->size() == member.size);
  }
  if (const auto package = wheel::read_package(file_with(bytes))) best_effort(wheel::read_record(*package));
}

// The names and contents of the parts, when the body arrives in pieces of this size.
std::optional<std::string> parts_of(std::string_view content_type, std::string_view body, size_t piece_size) {
  const http::Source source = [&](const Sink& sink) -> Result<> {
    for (size_t at = 0; at < body.size(); at += piece_size) TRY(sink(body.substr(at, piece_size)));
    return {};
  };
  std::string parts;
  const auto done = http::read_form(content_type, source, [&](const http::FormPart& part) -> Result<Sink> {
    parts += fmt::format("[{} {}]", part.name, part.file_name.value_or(""));
    return [&](std::string_view bytes) -> Result<> {
      parts += bytes;
      return {};
    };
  });
  return done ? std::optional(parts) : std::nullopt;
}

void multipart(std::string_view bytes) {
  const auto [content_type, body] = split_first_line(bytes);
  require(parts_of(content_type, body, 3) == parts_of(content_type, body, 4096));
}

}  // namespace

Targets targets() {
  return {{"elf", native_code<wheel::read_elf>},
          {"pe", native_code<wheel::read_pe>},
          {"mach-o", native_code<wheel::read_mach_o>},
          {"fatbin", fatbin},
          {"zip", zip_file},
          {"multipart", multipart}};
}

}  // namespace wheelmill::fuzz
