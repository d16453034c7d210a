// Renders the pages of an index, for both `serve` and static indexes: PEP 503's HTML and PEP 691's JSON, with
// PEP 658's metadata and PEP 700's fields. Links are relative, so the index can be hosted under any URL.
//
//   /                        The wheel picker, for browsers.
//   /INDEX/                  The projects of a sub-index.
//   /INDEX/PROJECT/          The files of a project.
//   /files/NAME[.metadata]   The files, unless they are hosted elsewhere.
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
std::string external_url(const File& file, const Hosting& hosting);

enum class PageFormat { html, json };

std::string root_page(const Projects& projects, PageFormat format);
std::string project_page(const std::string& project, const Entries& entries, PageFormat format,
                         const Hosting& hosting);
// Returns the page on which a user picks Python, torch and CUDA, and copies the install command.
std::string picker_page(const Catalog& catalog, const Hosting& hosting);

}  // namespace wheelmill::index
