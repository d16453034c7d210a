// Compiles the non-inline part of fmt. Distributions ship it only as a shared library, but the agent is
// linked statically. All other files include only <fmt/core.h>, which compiles quickly.
#include <fmt/format-inl.h>

template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl<char>(locale_ref) -> char;
