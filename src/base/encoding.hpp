// Bytes as text that other formats can carry.
#pragma once

#include <string>
#include <string_view>

namespace wheelmill {

std::string to_base64(std::string_view bytes);
// All but letters, digits and `-._~` become %XX.
std::string to_percent_encoded(std::string_view bytes);

}  // namespace wheelmill
