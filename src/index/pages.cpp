#include "index/pages.hpp"

#include <set>

#include "base/encoding.hpp"
#include "json/json.hpp"

namespace wheelmill::index {
namespace {

using json::Array;
using json::Object;

constexpr std::string_view api_version = "1.1";
constexpr std::string_view picker_template =
#include "picker.html.inc"
    ;

std::string html_escaped(std::string_view text) {
  std::string escaped(text);
  for (const auto& [from, to] : {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}}) {
    escaped = replace_all(escaped, from, to);
  }
  return escaped;
}

std::string html_page(std::string_view title, std::string_view links) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"pypi:repository-version\" content=\"{0}\">\n<title>{1}</title>\n</head>\n"
      "<body>\n<h1>{1}</h1>\n{2}</body>\n</html>\n",
      api_version, html_escaped(title), links);
}

std::string json_page(Object members) {
  members.set("meta", Object{{"api-version", api_version}});
  return json::to_json(std::move(members)) + "\n";
}

// `root` is the relative path from the page to the top of the index.
std::string file_url(const File& file, const Hosting& hosting, std::string_view root) {
  auto url = external_url(file, hosting);
  return url.empty() ? fmt::format("{}files/{}", root, to_percent_encoded(file.name)) : url;
}

// Installers fetch metadata from the file's URL plus ".metadata", and fail if it is advertised but missing.
bool offers_metadata(const Entry& entry, const Hosting& hosting) {
  return entry.wheel && (entry.file.has_metadata || external_url(entry.file, hosting).empty());
}

std::string project_html(const std::string& project, const Entries& entries, const Hosting& hosting) {
  std::string links;
  for (const auto& entry : entries) {
    links += fmt::format("<a href=\"{}#sha256={}\"", html_escaped(file_url(entry->file, hosting, "../../")),
                         entry->sha256);
    if (!entry->requires_python.empty()) {
      links += fmt::format(" data-requires-python=\"{}\"", html_escaped(entry->requires_python));
    }
    if (offers_metadata(*entry, hosting)) {
      links += fmt::format(" data-core-metadata=\"sha256={}\"", entry->metadata_sha256);
      // This is the attribute's name from before PEP 714. A static index omits it: pip 23.0 in Debian 12
      // reads it and then rejects "flash-attn" if the project calls itself "flash_attn". When JSON is served,
      // that pip never reads the HTML.
      if (!hosting.is_static)
        links += fmt::format(" data-dist-info-metadata=\"sha256={}\"", entry->metadata_sha256);
    }
    links += fmt::format(">{}</a><br>\n", html_escaped(entry->file.name));
  }
  return html_page("Links for " + project, links);
}

std::string project_json(const std::string& project, const Entries& entries, const Hosting& hosting) {
  Array files;
  std::set<wheel::Version> versions;
  for (const auto& entry : entries) {
    Object file{{"filename", entry->file.name},
                {"url", file_url(entry->file, hosting, "../../")},
                {"hashes", Object{{"sha256", entry->sha256}}},
                {"size", entry->file.size}};
    if (!entry->requires_python.empty()) file.set("requires-python", entry->requires_python);
    // Omit the old key, "dist-info-metadata", because some releases of pip crash on it (PEP 714).
    if (offers_metadata(*entry, hosting))
      file.set("core-metadata", Object{{"sha256", entry->metadata_sha256}});
    files.emplace_back(std::move(file));
    versions.insert(entry->version);
  }
  Array texts;
  for (const auto& version : versions) texts.emplace_back(to_text(version));
  return json_page({{"name", project}, {"versions", texts}, {"files", files}});
}

Object picker_row(const Entry& entry, const Hosting& hosting, size_t age) {
  const auto& label = entry.label;
  auto release = entry.version;
  release.local.clear();
  return {{"project", entry.project},
          {"release", to_text(release)},
          {"age", age},
          {"version", to_text(entry.version)},
          {"pythons", json::array_of(entry.wheel->pythons)},
          {"abis", json::array_of(entry.wheel->abis)},
          {"platforms", json::array_of(entry.wheel->platforms)},
          {"torch", label.torch ? to_text(*label.torch) + (label.later_torch_too ? " or later" : "") : ""},
          {"compute", label.compute.runtime == wheel::Runtime::cpu ? "CPU only" : to_text(label.compute)},
          {"abi", label.cxx11_abi ? fmt::format("{}", *label.cxx11_abi) : ""},
          {"index", index_of(label)},
          {"file", entry.file.name},
          {"url", file_url(entry.file, hosting, "")},
          {"size", format_size(entry.file.size)},
          {"misnamed", entry.misnamed}};
}

}  // namespace

std::string external_url(const File& file, const Hosting& hosting) {
  auto base = hosting.base_url;
  if (hosting.github) base = fmt::format("https://github.com/{}/releases/download/{{tag}}", file.repository);
  if (base.empty() || (base.contains("{tag}") && file.tag.empty())) return {};
  return replace_all(base, "{tag}", replace_all(to_percent_encoded(file.tag), "%2F", "/")) +
         (base.ends_with('/') ? "" : "/") + to_percent_encoded(file.name);
}

std::string root_page(const Projects& projects, PageFormat format) {
  Array names;
  std::string links;
  for (const auto& [project, entries] : projects) {
    names.emplace_back(Object{{"name", project}});
    links += fmt::format("<a href=\"{0}/\">{0}</a><br>\n", html_escaped(project));
  }
  return format == PageFormat::json ? json_page({{"projects", names}}) : html_page("Projects", links);
}

std::string project_page(const std::string& project, const Entries& entries, PageFormat format,
                         const Hosting& hosting) {
  return (format == PageFormat::json ? project_json : project_html)(project, entries, hosting);
}

std::string picker_page(const Catalog& catalog, const Hosting& hosting) {
  // Rank the versions here, so that the page's script does not have to implement PEP 440.
  std::map<wheel::Version, size_t, std::greater<>> ages;
  for (const auto& [name, entry] : catalog.files) ages.emplace(entry->version, 0);
  for (size_t count = 0; auto& [version, age] : ages) age = count++;
  Array wheels;
  for (const auto& [name, entry] : catalog.files) {
    if (entry->wheel) wheels.emplace_back(picker_row(*entry, hosting, ages[entry->version]));
  }
  std::string links;
  for (const auto& [name, projects] : catalog.indexes) {
    links += fmt::format("<li><a href=\"{0}/\">{0}</a></li>\n", html_escaped(name));
  }
  // Escape "<", so that no text in the data can close the script element.
  const auto data = replace_all(json::to_json(std::move(wheels)), "<", "\\u003c");
  const auto page =
      replace_all(picker_template, "<!--RUNS-->",
                  hosting.has_runs ? "<nav><a href=\"runs/\">Runs and their reports</a></nav>" : "");
  return replace_all(replace_all(page, "<!--INDEXES-->", links), "\"WHEELS\"", data);
}

}  // namespace wheelmill::index
