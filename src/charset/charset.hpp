// Turns the bytes of a user's file into UTF-8 text. Windows editors and PowerShell often write UTF-16.
//
// The header-only part of Boost.Locale decodes UTF-16. glibc's iconv would load a module at run time, which a
// minimal system may lack. This is not part of `base`, because the agents for other systems are built without
// Boost.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wheelmill::charset {

enum class Encoding : uint8_t { utf8, utf16_little_endian, utf16_big_endian };

// The encoding that the byte order mark names. Without a mark, it is UTF-8.
Encoding marked_encoding(std::string_view bytes);
// Also recognizes UTF-16 without a mark, as YAML requires: by the zero byte in its first, ASCII character.
Encoding detect_encoding(std::string_view bytes);

// Returns valid UTF-8 without a byte order mark. Invalid bytes become U+FFFD.
std::string to_utf8(std::string_view bytes, Encoding encoding);
// Converts UTF-16 that has a byte order mark. Other input loses only its UTF-8 mark and is not validated, so
// that a secret or a file name keeps its exact bytes.
std::string to_utf8_if_marked(std::string_view bytes);

// The next three let a caller edit a file in its own encoding.
std::string_view skip_byte_order_mark(std::string_view bytes, Encoding encoding);
// Removes one character from `bytes`, which must not be empty. Invalid bytes give U+FFFD, as in `to_utf8`.
char32_t take_character(std::string_view& bytes, Encoding encoding);
std::string encode_ascii(std::string_view ascii, Encoding encoding);

}  // namespace wheelmill::charset
