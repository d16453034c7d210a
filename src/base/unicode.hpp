// Reads and writes UTF-8, and measures and compares text as GitHub does.
//
// GitHub's runner is written in .NET, so lengths, white space and letter case follow .NET's rules. The
// charset library decodes whole files.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wheelmill {

inline constexpr char32_t replacement_character = 0xFFFD;

// Removes one character from the start of `text`, which must not be empty. If the bytes are not valid UTF-8,
// it removes one byte and returns nothing.
std::optional<char32_t> take_character(std::string_view& text);
// UTF-8 cannot encode a surrogate, so a surrogate becomes the replacement character.
void append_character(std::string& text, char32_t character);
// Combines a surrogate pair, as in JSON's `\u` escapes. Returns nothing if the units are not a pair.
std::optional<char32_t> join_surrogates(char32_t high, char32_t low);

// Whether GitHub treats the character as white space in an expression. This includes the no-break space,
// which is common in pasted text.
bool is_space(char32_t character);
std::string_view skip_space(std::string_view text);
std::string_view trim_space(std::string_view text);

// The length in UTF-16 code units, in which GitHub measures its limits.
size_t utf16_length(std::string_view text);
// The first `count` characters, or the whole text if it is shorter.
std::string_view first_characters(std::string_view text, size_t count);

// Returns the form that GitHub uses to compare and order strings without regard to case.
std::string fold_case(std::string_view text);
// Whether two texts have the same folded form.
bool equal_folded(std::string_view a, std::string_view b);

}  // namespace wheelmill
