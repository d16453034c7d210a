// Recognises compilers by their file names. This header is plain C, because the hook and the launcher must
// agree and both include it.
#pragma once

#include <string.h>  // NOLINT(modernize-deprecated-headers)

enum CompilerFamily { family_none, family_gcc, family_nvcc, family_ninja };

// Whether `end` may follow a compiler's name. It may be empty, a version, or the suffix that a wrapper gives
// to the real compiler.
static inline int is_compiler_suffix(const char* end) {
  if (end[0] == '-' && end[1] >= '0' && end[1] <= '9') end += 1 + strspn(end + 1, "0123456789.");
  return *end == '\0' || strcmp(end, ".real") == 0 || strcmp(end, ".orig") == 0 || strcmp(end, ".bin") == 0;
}

// Whether the file name is [TARGET-]NAME[SUFFIX].
static inline int is_named(const char* file, const char* name) {
  for (const char* found = strstr(file, name); found; found = strstr(found + 1, name)) {
    if ((found == file || found[-1] == '-') && is_compiler_suffix(found + strlen(name))) return 1;
  }
  return 0;
}

// The hook also redirects these two programs, so that the containers that they start get the cache.
static inline int is_container_engine(const char* path) {
  const char* slash = strrchr(path, '/');
  const char* file = slash ? slash + 1 : path;
  return strcmp(file, "docker") == 0 || strcmp(file, "podman") == 0;
}

// gcc and clang are one family, because clang takes gcc's options and `cc` may be either. hipcc is not
// listed, because it only calls clang. ninja is not a compiler, but it is listed so that the launcher can
// raise its -j.
static inline enum CompilerFamily compiler_family(const char* path) {
  const char* slash = strrchr(path, '/');
  const char* file = slash ? slash + 1 : path;
  if (is_named(file, "nvcc")) return family_nvcc;
  if (strcmp(file, "ninja") == 0 || strcmp(file, "ninja-build") == 0) return family_ninja;
  if (is_named(file, "gcc") || is_named(file, "g++") || is_named(file, "cc") || is_named(file, "c++") ||
      is_named(file, "clang") || is_named(file, "clang++")) {
    return family_gcc;
  }
  return family_none;
}
