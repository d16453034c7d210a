// Reads the version of Python or uv from a project's files, in the same places as the real actions do.
//
// Each function chooses the file's format by its name.
#pragma once

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::actions {

// Reads a `pyproject.toml`, `Pipfile` or `.tool-versions`. Any other file has one range on each line.
Result<Strings> python_ranges_in_file(const std::string& name, std::string_view contents);
Strings ranges_on_lines(std::string_view text);

// Reads a `uv.toml`, `pyproject.toml`, `uv.lock`, `.tool-versions` or requirements file. Returns an empty
// string if the file names no version of uv.
Result<std::string> uv_range_in_file(const std::string& name, std::string_view contents);

}  // namespace wheelmill::actions
