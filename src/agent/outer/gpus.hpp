// Finds a machine's NVIDIA and AMD GPUs, and what a job needs to use them.
#pragma once

#include <vector>

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

enum class Vendor { nvidia, amd };

struct Gpu {
  Vendor vendor = Vendor::nvidia;
  int index = 0;   // Among its vendor's.
  std::string id;  // The same on every boot.
  std::string name;
  std::string arch;  // "9.0" or "gfx90a".
  uint64_t memory_bytes = 0;
  std::string device;  // Its own node under /dev.
};

// Those that this process may use, going by the nodes in /dev and by CUDA_VISIBLE_DEVICES and its kin.
std::vector<Gpu> find_gpus();

// From the two forms of nvidia-smi's output: a line for each GPU, and the long report.
std::vector<Gpu> parse_nvidia_gpus(std::string_view table, std::string_view report);
// `sys` is where sysfs lies.
std::vector<Gpu> read_amd_gpus(const std::string& sys);

// The name's letters and digits, in lower case, as words.
Strings words_of_name(std::string_view name);
bool is_model(std::string_view name, std::string_view model);
bool fits(const Gpu& gpu, const GpuWish& wish);
// "2 x NVIDIA H100 80GB HBM3", or "no GPU".
std::string describe_gpus(const Strings& names);
Strings names_of(const std::vector<Gpu>& gpus);

// Their own nodes, and those that the drivers need besides.
Strings device_nodes(const std::vector<Gpu>& gpus);
// For a job that can open every node: these hide the other GPUs from CUDA and ROCm.
StringMap visibility_variables(const std::vector<Gpu>& gpus);
// The directories on the user's LD_LIBRARY_PATH that hold NVIDIA's driver.
Strings driver_directories(const std::vector<Gpu>& gpus);

}  // namespace wheelmill::agent
