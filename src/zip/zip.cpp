#include "zip/zip.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <unordered_set>

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace wheelmill::zip {
namespace {

constexpr uint64_t max_zip_directory = 64'000'000;
constexpr size_t zip_end_size = 22;
constexpr size_t zip_entry_size = 46;
constexpr size_t zip_header_size = 30;

struct ZipDirectory {
  uint64_t offset = 0;
  uint64_t size = 0;
};

Result<ZipDirectory> find_zip_directory(const Zip& zip) {
  const uint64_t tail_size = std::min<uint64_t>(zip.size, zip_end_size + 0xffff);
  const auto tail = TRY(read_at(zip.file.get(), zip.size - tail_size, tail_size));
  const size_t at =
      tail_size < zip_end_size ? std::string::npos : tail.rfind("PK\5\6", tail_size - zip_end_size);
  if (at == std::string::npos) {
    const bool starts_well = zip.size >= 4 && TRY(read_at(zip.file.get(), 0, 4)) == "PK\3\4";
    return fail("{}", starts_well ? "the zip is cut short: it has no directory" : "it is not a zip file");
  }
  uint64_t end = zip.size - tail_size + at;
  ZipDirectory directory{number_at(tail, at + 16, 4), number_at(tail, at + 12, 4)};

  const auto locator = end < 20 ? "" : TRY(read_at(zip.file.get(), end - 20, 20));
  if (number_at(locator, 0, 4) == zip64_locator) {
    const uint64_t offset = number_at(locator, 8, 8);
    const auto record = lies_within(offset, 56, end) ? TRY(read_at(zip.file.get(), offset, 56)) : "";
    if (number_at(record, 0, 4) != zip64_end) return fail("the zip64 directory is damaged");
    directory = {number_at(record, 48, 8), number_at(record, 40, 8)};
    end = offset;
  }
  if (!lies_within(directory.offset, directory.size, end)) return fail("the zip's directory is damaged");
  if (directory.size > max_zip_directory) {
    return fail("the zip's directory is larger than {}", format_size(max_zip_directory));
  }
  return directory;
}

void read_zip64_extra(std::string_view extra, Member& member) {
  for (; extra.size() >= 4; extra = slice(extra, 4 + number_at(extra, 2, 2))) {
    if (number_at(extra, 0, 2) != 1) continue;
    auto values = slice(extra, 4, number_at(extra, 2, 2));
    for (auto* field : {&member.size, &member.packed_size, &member.header_offset}) {
      if (*field != zip64_marker || values.size() < 8) continue;
      *field = number_at(values, 0, 8);
      values.remove_prefix(8);
    }
  }
}

// Removes one entry from the start of `entries`, and parses it.
Result<Member> take_zip_entry(std::string_view& entries, std::string_view kind) {
  const auto field = [entry = entries](size_t offset, size_t width) {
    return number_at(entry, offset, width);
  };
  const uint64_t length = zip_entry_size + field(28, 2) + field(30, 2) + field(32, 2);
  if (field(0, 4) != zip_directory_entry || length > entries.size())
    return fail("the zip's directory is damaged");
  Member member{.name = std::string(entries.substr(zip_entry_size, field(28, 2))),
                .size = field(24, 4),
                .packed_size = field(20, 4),
                .header_offset = field(42, 4),
                .crc = static_cast<uint32_t>(field(16, 4)),
                .modified = static_cast<uint32_t>(field(12, 4)),
                .attributes = static_cast<uint32_t>(field(38, 4)),
                .made_by = static_cast<uint16_t>(field(4, 2)),
                .deflated = field(10, 2) == 8,
                .utf8 = (field(8, 2) & 0x800) != 0};
  read_zip64_extra(entries.substr(zip_entry_size + field(28, 2), field(30, 2)), member);
  entries.remove_prefix(length);

  const auto& name = member.name;
  if ((field(8, 2) & 1) != 0) return fail("{} is encrypted", name);
  if (!member.deflated && field(10, 2) != 0) {
    return fail("{} is compressed by method {}, and only deflate is supported", name, field(10, 2));
  }
  if (!member.deflated && member.size != member.packed_size)
    return fail("{} is not compressed, but its two recorded sizes differ", name);
  if (name.empty() || name.starts_with('/') || name.contains('\0') || ("/" + name + "/").contains("/../")) {
    return fail("the path \"{}\" leaves the {}", name, kind);
  }
  return member;
}

// Limits each member to the space before the next one. Members then cannot overlap, so a small file cannot
// cause an endless amount of decompression.
void set_member_limits(std::vector<Member>& members, uint64_t limit) {
  std::vector<Member*> from_last;
  from_last.reserve(members.size());
  for (auto& member : members) from_last.push_back(&member);
  std::ranges::sort(from_last, std::greater(), &Member::header_offset);
  for (auto* member : from_last) {
    member->limit = limit;
    limit = std::min(limit, member->header_offset);
  }
}

}  // namespace

Result<Zip> read_zip(Fd file, std::string_view kind) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0) return fail_errno("read", "the file");
  Zip zip{std::move(file), static_cast<uint64_t>(status.st_size)};
  const auto directory = TRY(find_zip_directory(zip));
  const auto bytes = TRY(read_at(zip.file.get(), directory.offset, directory.size));
  for (std::string_view entries = bytes; !entries.empty();)
    zip.members.push_back(TRY(take_zip_entry(entries, kind)));

  std::unordered_set<std::string_view> names;
  for (const auto& member : zip.members) {
    if (!member.is_directory() && !names.insert(member.name).second)
      return fail("it holds {} twice", member.name);
  }
  set_member_limits(zip.members, directory.offset);
  return zip;
}

const Member* find_member(const Zip& zip, std::string_view name) {
  const auto found = std::ranges::find(zip.members, name, &Member::name);
  return found == zip.members.end() ? nullptr : &*found;
}

Result<Extent> locate(const Zip& zip, const Member& member) {
  const size_t length = zip_header_size + member.name.size();
  if (!lies_within(member.header_offset, length, member.limit))
    return fail("it overlaps another part of the zip");
  const auto header = TRY(read_at(zip.file.get(), member.header_offset, length));
  if (number_at(header, 0, 4) != zip_local_header || number_at(header, 26, 2) != member.name.size() ||
      !header.ends_with(member.name)) {
    return fail("its header differs from the zip's directory");
  }
  const uint64_t offset = member.header_offset + length + number_at(header, 28, 2);
  if (!lies_within(offset, member.packed_size, member.limit))
    return fail("it overlaps another part of the zip");
  return Extent{offset, member.packed_size, member.size, member.deflated, member.crc};
}

Result<std::string> read_member(const Zip& zip, const Member& member, uint64_t limit) {
  auto text = [&]() -> Result<std::string> {
    if (member.size > limit) return fail("it is larger than {}", format_size(limit));
    Reader reader(zip.file.get(), TRY(locate(zip, member)));
    auto bytes = TRY(reader.read(0, member.size));
    TRY(reader.finish());
    return bytes;
  }();
  if (!text) return fail("cannot read {}: {}", member.name, text.error().message);
  return text;
}

}  // namespace wheelmill::zip
