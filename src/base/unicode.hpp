// UTF-8, and letter case beyond ASCII.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace wheelmill {

inline constexpr char32_t replacement_character = 0xFFFD;

// Takes one character off the front of a text that is not empty. Where the bytes are not UTF-8, takes one
// byte and returns nothing.
std::optional<char32_t> take_character(std::string_view& text);
// A surrogate, which UTF-8 cannot hold, becomes the replacement character.
void append_character(std::string& text, char32_t character);
// The character of a UTF-16 surrogate pair; nothing if the two units are not one.
std::optional<char32_t> join_surrogates(char32_t high, char32_t low);

// White space as GitHub sees it in expressions. That includes the no-break space, which pasting brings in.
bool is_space(char32_t character);
std::string_view skip_space(std::string_view text);
std::string_view trim_space(std::string_view text);

// In UTF-16 units, by which GitHub measures its limits.
size_t utf16_length(std::string_view text);
// The longest start of the text that has at most so many characters.
std::string_view first_characters(std::string_view text, size_t count);

// Texts that GitHub compares as equal ignoring case have the same folded form, and others are ordered by it.
std::string fold_case(std::string_view text);
// Whether two texts have the same folded form.
bool equal_folded(std::string_view a, std::string_view b);

}  // namespace wheelmill
