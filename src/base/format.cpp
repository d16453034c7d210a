// The compiled part of fmt. Distributions ship it as a shared library only, and the agent is static.
// Everything else includes just <fmt/core.h>, which is quick to compile.
#include <fmt/format-inl.h>

template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl<char>(locale_ref) -> char;
