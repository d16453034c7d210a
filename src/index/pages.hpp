// The pages of an index: PEP 503's HTML and PEP 691's JSON, with PEP 658's metadata and PEP 700's fields, and
// the page for people. Links are relative, so the index can lie under any address.
//
//   /                        The page for people.
//   /INDEX/                  A sub-index's projects.
//   /INDEX/PROJECT/          A project's files.
//   /files/NAME[.metadata]   The files, unless they are published elsewhere.
#pragma once

#include <string>

#include "index/catalog.hpp"

namespace wheelmill::index {

// How the index is published, and where its files are hosted if they are not part of it.
struct Hosting {
  bool is_static = false;  // The index is on a static web server, which sends HTML to every client.
  bool github = false;     // The files are hosted as assets of their GitHub releases.
  // The files are hosted under this URL. "{tag}" is replaced by the file's release tag.
  std::string base_url;
  bool has_runs = false;  // The history of runs is served at /runs/.
};

// Returns the URL of an externally hosted file, or "" if the file is published with the index.
std::string outside_url(const File& file, const Hosting& hosting);

enum class PageFormat { html, json };

std::string root_page(const Projects& projects, PageFormat format);
std::string project_page(const std::string& project, const Entries& entries, PageFormat format,
                         const Hosting& hosting);
// Returns the page on which a user picks Python, torch and CUDA, and copies the install command.
std::string picker_page(const Catalog& catalog, const Hosting& hosting);

}  // namespace wheelmill::index
