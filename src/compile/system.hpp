// What the compile cache needs from the operating system, beyond `base`.
//
// Storage, admission, the local executor and the helper use only these functions and those of child.hpp, so
// the same code runs on Linux and on Windows. linux_system.cpp and windows/system.cpp implement them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <thread>

#include "base/error.hpp"

namespace wheelmill::compile {

// The metadata that shows whether a file has changed, without reading the file. It includes the change time
// because a program can set the modification time, but not the change time.
struct FileIdentity {
  uint64_t device = 0;
  uint64_t inode = 0;
  uint64_t size = 0;
  uint64_t links = 0;
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;

  bool operator==(const FileIdentity&) const = default;
};

// Follows symbolic links.
std::optional<FileIdentity> file_identity(const std::string& path);

// Several threads may use one descriptor at once. `read_at` returns how many bytes it read, and 0 on failure.
size_t read_at(int file, std::span<char> buffer, uint64_t offset);
void write_at(int file, std::string_view bytes, uint64_t offset);
// These set a file's modification time to now.
void touch_file(const std::string& path);
void touch_file(int file);

// While the returned thread lives, this thread's wait for a FileLock calls its `on_interrupt` every second.
std::jthread interrupt_lock_waits();

// Gives unused heap memory back to the system.
void release_free_memory();
// The memory of this process and its descendants, or 0 if it is not known.
uint64_t memory_of_own_tree();

// Sends one request to a server on this machine, and returns its reply. Returns nothing if the server is
// gone.
std::optional<std::string> call_local_server(const std::string& address, std::string_view request);

// The compression of cached values. The names in a remote store contain `compression_mark`, so that no
// machine gets a value that it cannot read.
Result<std::string> compress(std::string_view value);
std::optional<std::string> decompress(std::string_view packed, uint64_t largest_size);
std::string_view compression_mark();

}  // namespace wheelmill::compile
