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

// How the index is published, and where its files are if not with it.
struct Hosting {
  bool is_static = false;  // Its host gives every client the HTML.
  bool github = false;     // The files are the assets of their releases.
  std::string base_url;    // They lie under this address, in which "{tag}" stands for a file's release.
  bool has_runs = false;   // The history of runs lies beside it, at /runs/.
};

// Empty for a file that is published with the index.
std::string outside_url(const File& file, const Hosting& hosting);

enum class PageFormat { html, json };

std::string root_page(const Projects& projects, PageFormat format);
std::string project_page(const std::string& project, const Entries& entries, PageFormat format,
                         const Hosting& hosting);
// Where a person picks Python, torch and CUDA, and copies the command.
std::string picker_page(const Catalog& catalog, const Hosting& hosting);

}  // namespace wheelmill::index
