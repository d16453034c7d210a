// The hook: a preloaded library that turns each call of a compiler into `$WHEELMILL_LAUNCHER compile FILE
// ARGV...`. It catches calls by any path, so a build needs no changes. Calls of docker and podman take the
// same way.
//
// The hook is loaded into every process of a job, and may run between vfork and exec. So it must not allocate
// memory, take a lock or write anywhere but its stack. It must not need a symbol newer than glibc 2.17, which
// is the version in manylinux2014.
#define _GNU_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "names.h"

// A command line with more arguments is a link, not a compile, and a copy of it might not fit on a thread's
// stack.
enum { max_arguments = 4096, max_links = 16 };

typedef char* const* List;
typedef int Exec(const char*, List, List);
typedef int Spawn(pid_t*, const char*, const posix_spawn_file_actions_t*, const posix_spawnattr_t*, List,
                  List);

static struct {
  Exec* execve;
  Exec* execvpe;
  Spawn* posix_spawn;
  Spawn* posix_spawnp;
  int (*fexecve)(int, List, List);
  int (*execveat)(int, const char*, List, List, int);
} next;

// dlsym takes a lock, so the lookups run when the library is loaded. Only another library's constructor can
// call the hook before that.
__attribute__((constructor)) static void find_next(void) {
  if (next.execve) return;
  next.execvpe = (Exec*)dlsym(RTLD_NEXT, "execvpe");
  next.posix_spawn = (Spawn*)dlsym(RTLD_NEXT, "posix_spawn");
  next.posix_spawnp = (Spawn*)dlsym(RTLD_NEXT, "posix_spawnp");
  next.fexecve = (int (*)(int, List, List))dlsym(RTLD_NEXT, "fexecve");
  next.execveat = (int (*)(int, const char*, List, List, int))dlsym(RTLD_NEXT, "execveat");
  next.execve = (Exec*)dlsym(RTLD_NEXT, "execve");
}

// Returns an environment variable's value, or null. `prefix` is "NAME=".
static const char* variable(List variables, const char* prefix) {
  const size_t length = strlen(prefix);
  for (; variables && *variables; ++variables) {
    if (strncmp(*variables, prefix, length) == 0) return *variables + length;
  }
  return NULL;
}

static size_t count(List list) {
  size_t size = 0;
  while (list && list[size]) ++size;
  return size;
}

static bool is_program(const char* path) {
  if (access(path, X_OK) != 0) return false;
  const int directory = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (directory >= 0) close(directory);
  return directory < 0;
}

// Whether the file, or one that it links to, has a compiler's name.
static bool names_compiler(const char* path) {
  char current[PATH_MAX];
  char target[PATH_MAX];
  if (strlen(path) >= sizeof current) return false;
  memcpy(current, path, strlen(path) + 1);
  for (int links = 0; links < max_links; ++links) {
    if (compiler_family(current) != family_none) return true;
    const ssize_t size = readlink(current, target, sizeof target);
    if (size <= 0) return false;
    const char* slash = strrchr(current, '/');
    const size_t kept = target[0] == '/' || !slash ? 0 : (size_t)(slash + 1 - current);
    if (kept + size >= sizeof current) return false;
    memcpy(current + kept, target, size);
    current[kept + size] = '\0';
  }
  return false;
}

// Returns the file that execvp would run, or null if there is none. The result is `buffer` or `name`.
static const char* search_path(const char* name, char buffer[PATH_MAX]) {
  if (strchr(name, '/')) return name;
  const char* directory = variable(environ, "PATH=");
  if (!directory) directory = "/bin:/usr/bin";
  for (;;) {
    const size_t length = strcspn(directory, ":");
    if (length + strlen(name) + 2 <= PATH_MAX) {
      memcpy(buffer, directory, length);
      buffer[length] = '/';
      memcpy(buffer + (length > 0 ? length + 1 : 0), name, strlen(name) + 1);
      if (is_program(buffer)) return buffer;
    }
    if (directory[length] == '\0') return NULL;
    directory += length + 1;
  }
}

// Writes the path of an open file into `buffer`. Returns null if the file has no path.
static const char* path_of(int fd, char buffer[PATH_MAX]) {
  if (fd < 0) return NULL;
  char link[32] = "/proc/self/fd/";
  size_t end = strlen(link) + 1;
  for (int rest = fd; rest >= 10; rest /= 10) ++end;
  for (int rest = fd; end > strlen("/proc/self/fd/"); rest /= 10) link[--end] = (char)('0' + rest % 10);
  const ssize_t size = readlink(link, buffer, PATH_MAX - 1);
  if (size <= 0) return NULL;
  buffer[size] = '\0';
  return buffer;
}

// Returns the launcher's path if this call should go to the launcher, and otherwise null. A call of a missing
// compiler does not, because a caller that searches PATH itself needs to see the error. The launcher unsets
// the environment variable, so that its own children do not come back to it.
static const char* launcher_for(const char* path, List arguments, List variables) {
  find_next();
  const char* launcher = variable(variables, "WHEELMILL_LAUNCHER=");
  const size_t size = count(arguments);
  if (!launcher || !path || size == 0 || size > max_arguments) return NULL;
  const int saved = errno;
  const bool wanted =
      (names_compiler(path) || is_container_engine(path)) && is_program(path) && is_program(launcher);
  errno = saved;
  return wanted ? launcher : NULL;
}

// `line` must have space for four more entries than there are arguments.
static List launcher_line(const char** line, const char* launcher, const char* path, List arguments) {
  line[0] = launcher;
  line[1] = "compile";
  line[2] = path;
  memcpy((void*)(line + 3), (const void*)arguments, (count(arguments) + 1) * sizeof *line);
  return (List)line;
}

// Returns only if the call is not for a compiler, or if the launcher cannot start.
static void exec_launcher(const char* path, List arguments, List variables) {
  const char* launcher = launcher_for(path, arguments, variables);
  if (!launcher) return;
  const char* line[count(arguments) + 4];
  next.execve(launcher, launcher_line(line, launcher, path, arguments), variables);
}

static bool spawn_launcher(pid_t* process, const char* path, const posix_spawn_file_actions_t* actions,
                           const posix_spawnattr_t* attributes, List arguments, List variables) {
  const char* launcher = launcher_for(path, arguments, variables);
  if (!launcher) return false;
  const char* line[count(arguments) + 4];
  return next.posix_spawn(process, launcher, actions, attributes,
                          launcher_line(line, launcher, path, arguments), variables) == 0;
}

// Whether the call asks the dynamic loader to list a program's libraries, as ldd does.
static bool lists_libraries(List arguments, List variables) {
  const size_t size = count(arguments);
  const bool asks_loader = size > 2 && strcmp(arguments[1], "--list") == 0 &&
                           (strstr(arguments[0], "ld-linux") || strstr(arguments[0], "ld.so"));
  return asks_loader || variable(variables, "LD_TRACE_LOADED_OBJECTS=");
}

// Copies the environment to `copy`, and removes this library from LD_PRELOAD. The new LD_PRELOAD is written
// to `text`.
static List without_hook(List variables, const char** copy, char* text) {
  static const char prefix[] = "LD_PRELOAD=";
  static const char own_name[] = "libwheelmill-hook.so";
  const char* libraries = variable(variables, prefix);
  const size_t size = count(variables);
  for (size_t i = 0; i <= size; ++i)
    copy[i] = variables[i] && variables[i] + strlen(prefix) == libraries ? text : variables[i];

  memcpy(text, prefix, strlen(prefix));
  text += strlen(prefix);
  while (*libraries) {
    const size_t length = strcspn(libraries, ": ");
    const size_t with_separator = length + (libraries[length] ? 1 : 0);
    if (length < strlen(own_name) ||
        strncmp(libraries + length - strlen(own_name), own_name, strlen(own_name)) != 0) {
      memcpy(text, libraries, with_separator);
      text += with_separator;
    }
    libraries += with_separator;
  }
  *text = '\0';
  return (List)copy;
}

// Packaging scripts bundle what ldd lists, so this library must not appear there. It is a macro because the
// copies must live on the caller's stack.
#define HIDE_FROM_LDD(arguments, variables)                                                                  \
  const char* preloaded = lists_libraries(arguments, variables) ? variable(variables, "LD_PRELOAD=") : NULL; \
  const char* copied_variables[preloaded ? count(variables) + 1 : 1];                                        \
  char copied_text[preloaded ? sizeof "LD_PRELOAD=" + strlen(preloaded) : 1];                                \
  if (preloaded) (variables) = without_hook(variables, copied_variables, copied_text)

// glibc's exec functions call each other directly, so each needs its own replacement.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int execve(const char* path, List arguments, List variables) {
  exec_launcher(path, arguments, variables);
  HIDE_FROM_LDD(arguments, variables);
  return next.execve(path, arguments, variables);
}

int execvpe(const char* name, List arguments, List variables) {
  char buffer[PATH_MAX];
  exec_launcher(search_path(name, buffer), arguments, variables);
  HIDE_FROM_LDD(arguments, variables);
  return next.execvpe(name, arguments, variables);
}

int execv(const char* path, List arguments) { return execve(path, arguments, environ); }

int execvp(const char* name, List arguments) { return execvpe(name, arguments, environ); }

// Collects the variadic arguments of an execl function. For execle, the environment follows them.
static int exec_listed(Exec* exec, const char* file, const char* first, va_list rest, bool has_variables) {
  va_list counted;
  va_copy(counted, rest);
  size_t size = 1;
  for (const char* argument = first; argument; argument = va_arg(counted, const char*)) ++size;
  va_end(counted);

  const char* arguments[size];
  arguments[0] = first;
  for (size_t i = 1; i < size; ++i) arguments[i] = va_arg(rest, const char*);
  return exec(file, (List)arguments, has_variables ? va_arg(rest, List) : environ);
}

int execl(const char* path, const char* first, ...) {
  va_list rest;
  va_start(rest, first);
  const int result = exec_listed(execve, path, first, rest, false);
  va_end(rest);
  return result;
}

int execle(const char* path, const char* first, ...) {
  va_list rest;
  va_start(rest, first);
  const int result = exec_listed(execve, path, first, rest, true);
  va_end(rest);
  return result;
}

int execlp(const char* name, const char* first, ...) {
  va_list rest;
  va_start(rest, first);
  const int result = exec_listed(execvpe, name, first, rest, false);
  va_end(rest);
  return result;
}

int fexecve(int fd, List arguments, List variables) {
  char buffer[PATH_MAX];
  exec_launcher(path_of(fd, buffer), arguments, variables);
  HIDE_FROM_LDD(arguments, variables);
  return next.fexecve(fd, arguments, variables);
}

int execveat(int directory, const char* path, List arguments, List variables, int flags) {
  char buffer[PATH_MAX];
  const int nofollow = (flags & AT_SYMLINK_NOFOLLOW) ? O_NOFOLLOW : 0;
  const bool is_open = *path == '\0' && (flags & AT_EMPTY_PATH);
  const int file = is_open ? directory : openat(directory, path, O_PATH | O_CLOEXEC | nofollow);
  const char* found = path_of(file, buffer);
  if (!is_open && file >= 0) close(file);
  exec_launcher(found, arguments, variables);
  HIDE_FROM_LDD(arguments, variables);
  if (next.execveat) return next.execveat(directory, path, arguments, variables, flags);
  errno = ENOSYS;
  return -1;
}

int posix_spawn(pid_t* process, const char* path, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, List arguments, List variables) {
  if (spawn_launcher(process, path, actions, attributes, arguments, variables)) return 0;
  HIDE_FROM_LDD(arguments, variables);
  return next.posix_spawn(process, path, actions, attributes, arguments, variables);
}

int posix_spawnp(pid_t* process, const char* name, const posix_spawn_file_actions_t* actions,
                 const posix_spawnattr_t* attributes, List arguments, List variables) {
  char buffer[PATH_MAX];
  if (spawn_launcher(process, search_path(name, buffer), actions, attributes, arguments, variables)) return 0;
  HIDE_FROM_LDD(arguments, variables);
  return next.posix_spawnp(process, name, actions, attributes, arguments, variables);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// AddressSanitizer stops a program if another library was loaded before its own, because that library might
// replace malloc. The hook does not, so the check is turned off.
const char* __asan_default_options(void) { return "verify_asan_link_order=0"; }
