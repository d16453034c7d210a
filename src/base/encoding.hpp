// Base64 and percent encoding, which let URLs, HTTP headers and file names carry any bytes.
//
// They are written here, and not taken from OpenSSL or libcurl, because the agent needs them and is also
// built without those libraries.
#pragma once

#include <string>
#include <string_view>

namespace wheelmill {

std::string to_base64(std::string_view bytes);
// Uses "-" and "_" instead of "+" and "/", and adds no padding, as in a JWT or a wheel's RECORD.
std::string to_url_safe_base64(std::string_view bytes);
// Decodes up to the first character that is not a base64 digit, such as the padding.
std::string from_base64(std::string_view text);

// Every byte except letters, digits and `-._~` becomes %XX.
std::string to_percent_encoded(std::string_view bytes);
// A `%` that is not followed by two hexadecimal digits stays as it is.
std::string from_percent_encoded(std::string_view text);

}  // namespace wheelmill
