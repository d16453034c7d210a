// Finds the libraries of a Linux wheel in the way that the dynamic loader does after the wheel is installed.
// That a library is somewhere in the wheel is not enough: an RPATH or a RUNPATH must lead to it.
#pragma once

#include <string>
#include <vector>

#include "wheel/packaging/name.hpp"
#include "wheel/packaging/package.hpp"

namespace wheelmill::wheel {

// A needed library that the loader does not find in the wheel.
struct Unresolved {
  const Binary* needed_by = nullptr;
  std::string name;
  // Set if the search ends at a file of the wheel that is not a library. The loader then gives up.
  std::string unusable_file;
  // The searched directories that are relative to a binary, but are not in the wheel. Another package may
  // install them.
  Strings foreign_directories;
};

// What happens when one binary is loaded into a new process.
struct Load {
  enum class Kind {
    imported,  // An extension module or a library of torch operators.
    library,   // Any other library. Only the wheel's own code can load it, and it may never do so.
    program,
  };

  Kind kind = Kind::library;
  std::vector<const Binary*> binaries;  // The binary itself, and then the libraries that it brings in.
  std::vector<Unresolved> unresolved;
};

// Returns a Load for each module, and for each binary that no other binary needs. Binaries for another
// platform than the wheel's are left out, so the list is empty unless the wheel is for Linux.
std::vector<Load> simulate_loads(const Name& name, const Package& package, const Contents& contents);

}  // namespace wheelmill::wheel
