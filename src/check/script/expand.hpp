// Substitutes expressions and variables into a script's arguments for one cell, without running a shell. Only
// common shell constructs are understood, and everything else is marked as unknown.
#pragma once

#include <string>
#include <string_view>

#include "check/types/known.hpp"

namespace wheelmill::check {

// `text` is an argument in `script`. Variables are looked up in `knowledge.env`. A part whose value cannot be
// determined becomes unknown_part. The exception is a version that is only reformatted, which is kept and
// marked as derived (see cells/versions.hpp).
std::string expand(std::string_view text, const workflow::Template& script, const Knowledge& knowledge);

// Guesses the output of a command or method call from its expanded text. If the command only reformats a
// single version, returns that version marked as derived. Otherwise returns unknown_part.
std::string derive_version(std::string_view text);

}  // namespace wheelmill::check
