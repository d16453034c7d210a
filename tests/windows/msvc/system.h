// Takes the place of all of MSVC's headers. It has only what CUDA's own headers need.
#pragma once

#define _ACRTIMP
#define _CRTIMP
#define __CRTDECL __cdecl
#define NULL 0
#define INT_MAX 2147483647
#define UINT_MAX 0xffffffffU

using size_t = unsigned long long;
using uint64_t = unsigned long long;
using uintptr_t = unsigned long long;
using ptrdiff_t = long long;
using int64_t = long long;
using uint32_t = unsigned;
using clock_t = long;

extern "C" {
int __cdecl atexit(void(__cdecl*)());
__declspec(noreturn) void __cdecl exit(int);
unsigned short _byteswap_ushort(unsigned short);
unsigned long _byteswap_ulong(unsigned long);
unsigned long long _byteswap_uint64(unsigned long long);
double _j0(double);
double _j1(double);
double _jn(int, double);
double _y0(double);
double _y1(double);
double _yn(int, double);
}

template <class T>
bool isinf(T) noexcept;
template <class T>
bool isnan(T) noexcept;
template <class T>
bool isfinite(T) noexcept;

namespace std {

using ::size_t;

template <bool, class T>
struct enable_if {};
template <class T>
struct enable_if<true, T> {
  using type = T;
};
template <bool Condition, class T = void>
using enable_if_t = typename enable_if<Condition, T>::type;

template <class>
constexpr bool is_arithmetic_v = true;
template <class, class>
using _Common_float_type_t = double;
template <class A, class B, enable_if_t<is_arithmetic_v<A> && is_arithmetic_v<B>, int> = 0>
_Common_float_type_t<A, B> pow(A, B) noexcept;

template <class T, class U>
T&& forward(U& value) {
  return static_cast<T&&>(value);
}

}  // namespace std
