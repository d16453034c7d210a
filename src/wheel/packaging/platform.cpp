#include "wheel/packaging/platform.hpp"

#include <algorithm>
#include <array>

#include "wheel/packaging/scanning.hpp"

namespace wheelmill::wheel {
namespace {

// The versions of GCC's libraries and of zlib that every system of one manylinux version provides. The data
// comes from the x86_64 policies of PyPA's auditwheel.
struct ManylinuxPolicy {
  int glibc;    // 2.N
  int glibcxx;  // 3.4.N
  int cxxabi;   // 1.3.N
  std::string_view gcc;
  std::string_view zlib;
};

constexpr std::array<ManylinuxPolicy, 14> manylinux_policies{{
    {5, 8, 1, "4.2", "0"},
    {12, 13, 3, "4.3", "1.2.2.4"},
    {17, 19, 7, "4.8", "1.2.5.2"},
    {24, 22, 10, "4.8", "1.2.5.2"},
    {26, 22, 10, "4.8", "1.2.5.2"},
    {27, 24, 11, "7", "1.2.9"},
    {28, 24, 11, "7", "1.2.9"},
    {31, 28, 12, "7", "1.2.9"},
    {34, 29, 13, "7", "1.2.9"},
    {35, 30, 13, "12", "1.2.9"},
    {36, 30, 13, "12", "1.2.9"},
    {37, 30, 13, "12", "1.2.12"},
    {38, 30, 13, "12", "1.2.12"},
    {39, 33, 15, "14", "1.2.12"},
}};

// The libraries of every manylinux version, from the same policies.
constexpr std::array manylinux_libraries{
    "libc.so.6",           "libm.so.6",          "libdl.so.2",   "librt.so.1",      "libpthread.so.0",
    "libutil.so.1",        "libnsl.so.1",        "libanl.so.1",  "libresolv.so.2",  "libstdc++.so.6",
    "libgcc_s.so.1",       "libatomic.so.1",     "libz.so.1",    "libGL.so.1",      "libICE.so.6",
    "libSM.so.6",          "libX11.so.6",        "libXext.so.6", "libXrender.so.1", "libglib-2.0.so.0",
    "libgobject-2.0.so.0", "libgthread-2.0.so.0"};

void raise_need(SystemNeeds& needs, const std::string& family, const Version& version) {
  auto& newest = needs[family];
  if (version > newest) newest = version;
}

}  // namespace

std::optional<LinuxTag> parse_linux_tag(std::string_view tag) {
  if (take_prefix(tag, "linux_")) return LinuxTag{std::string(tag)};
  for (const auto& [alias, glibc] :
       {std::pair("manylinux1_", 5), {"manylinux2010_", 12}, {"manylinux2014_", 17}}) {
    if (take_prefix(tag, alias)) return LinuxTag{std::string(tag), Series{2, glibc}};
  }
  const bool musl = take_prefix(tag, "musllinux_");
  if (!musl && !take_prefix(tag, "manylinux_")) return std::nullopt;
  Series series{small_number(take_digits(tag))};
  if (!take_prefix(tag, "_")) return std::nullopt;
  series.second = small_number(take_digits(tag));
  if (!take_prefix(tag, "_")) return std::nullopt;
  LinuxTag parsed{std::string(tag)};
  (musl ? parsed.musl : parsed.glibc) = series;
  return parsed;
}

bool is_only_for_musl(const Strings& platforms) {
  return std::ranges::all_of(platforms, [](const auto& tag) { return tag.starts_with("musllinux_"); });
}

bool is_system_library(const LinuxTag& tag, std::string_view library) {
  const bool of_musl = library == "libc.so" || library.starts_with("libc.musl-") ||
                       library.starts_with("ld-musl-") || library == "libz.so.1";
  if (tag.musl || (of_musl && !tag.glibc)) return of_musl;
  if (library == "libexpat.so.1") return !tag.glibc || *tag.glibc >= Series{2, 12};
  if (library == "libmvec.so.1") return !tag.glibc || *tag.glibc >= Series{2, 24};
  return library.starts_with("ld-linux") || library.starts_with("ld64.so.") ||
         std::ranges::count(manylinux_libraries, library) > 0;
}

std::optional<MacTag> parse_mac_tag(std::string_view tag) {
  if (!take_prefix(tag, "macosx_")) return std::nullopt;
  const int major = small_number(take_digits(tag));
  take_prefix(tag, "_");
  const int minor = small_number(take_digits(tag));
  if (!take_prefix(tag, "_")) return std::nullopt;
  // The older multi-architecture tags, such as "intel", all include x86_64.
  const bool is_group = tag == "intel" || tag == "universal" || tag.starts_with("fat");
  return MacTag{
      {major, minor},
      tag == "universal2" ? Strings{"arm64", "x86_64"} : Strings{is_group ? "x86_64" : std::string(tag)}};
}

SystemNeeds system_needs(const Binary& binary) {
  SystemNeeds needs;
  for (const auto& [library, name] : binary.versions) {
    const auto family = name.substr(0, name.find('_'));
    // Match exact names, because a bundled copy such as libstdc++-6f1a2b3c.so.6 is not a system library.
    const bool of_system =
        library == "libstdc++.so.6" || library == "libgcc_s.so.1" || library == "libz.so.1";
    if (family == name || (family != "GLIBC" && !of_system)) continue;
    const auto version = parse_version(name == "GLIBC_ABI_DT_RELR" ? "2.36" : name.substr(family.size() + 1));
    if (version) raise_need(needs, family, *version);
  }
  return needs;
}

SystemNeeds system_needs(const std::vector<Binary>& binaries) {
  SystemNeeds needs;
  for (const auto& binary : binaries) {
    for (const auto& [family, version] : system_needs(binary)) raise_need(needs, family, version);
  }
  return needs;
}

std::optional<Series> glibc_of(const SystemNeeds& needs) {
  const auto found = needs.find("GLIBC");
  return found == needs.end() ? std::nullopt : parse_series(to_text(found->second));
}

std::optional<Series> oldest_manylinux(const SystemNeeds& needs) {
  const auto within = [&](std::string_view family, const Version& limit) {
    const auto found = needs.find(family);
    return found == needs.end() || found->second <= limit;
  };
  const auto glibc = glibc_of(needs).value_or(Series{});
  for (const auto& policy : manylinux_policies) {
    if (!within("GLIBCXX", {.release = {3, 4, policy.glibcxx}}) ||
        !within("CXXABI", {.release = {1, 3, policy.cxxabi}}) || !within("GCC", *parse_version(policy.gcc)) ||
        !within("ZLIB", *parse_version(policy.zlib))) {
      continue;
    }
    const Series series{2, policy.glibc};
    if (glibc <= series || &policy == &manylinux_policies.back()) return std::max(glibc, series);
  }
  return std::nullopt;
}

bool links_musl(const Binary& binary) {
  return std::ranges::any_of(binary.needed, [](const auto& name) { return name.starts_with("libc.musl-"); });
}

}  // namespace wheelmill::wheel
