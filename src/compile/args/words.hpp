// Helpers for lists of words, and a parser for the command lines that compiler drivers print.
//
// The launcher runs those commands without a shell, so the parser rejects anything that would need one.
#pragma once

#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::compile {

// What to do at a command's first `>` or `|`.
enum class Redirections { stop, refuse };

// Splits a command into words as a shell would. Fails on anything that the shell would expand or run.
Result<Strings> shell_words(std::string_view command, Redirections redirections = Redirections::stop);

// Whether `word` is one of the space-separated `words`.
bool is_one_of(std::string_view word, std::string_view words);

void append(Strings& list, const Strings& more);

}  // namespace wheelmill::compile
