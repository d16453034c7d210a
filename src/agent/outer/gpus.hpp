// Finds a machine's NVIDIA and AMD GPUs, and the device nodes and drivers that a job needs to use them. It
// uses nvidia-smi and sysfs, because the static agent cannot load the vendors' libraries.
#pragma once

#include <vector>

#include "agent/protocol/job_spec.hpp"
#include "base/error.hpp"

namespace wheelmill::agent {

enum class Vendor { nvidia, amd };

struct Gpu {
  Vendor vendor = Vendor::nvidia;
  int index = 0;   // The index among the GPUs of the same vendor.
  std::string id;  // Stays the same after a reboot.
  std::string name;
  std::string arch;  // "9.0" or "gfx90a".
  uint64_t memory_bytes = 0;
  std::string device;  // The GPU's device node under /dev.

  bool is_mig_instance() const { return id.starts_with("MIG-"); }
};

// Returns the GPUs that this process may use, according to /dev, CUDA_VISIBLE_DEVICES and
// ROCR_VISIBLE_DEVICES.
std::vector<Gpu> find_gpus();

// `table` is the CSV output of `nvidia-smi --query-gpu`. `report` is the output of `nvidia-smi --query`.
std::vector<Gpu> parse_nvidia_gpus(std::string_view table, std::string_view report);
// Returns the MIG instances of these GPUs. `listing` is the output of `nvidia-smi --list-gpus`.
std::vector<Gpu> parse_mig_instances(std::string_view listing, const std::vector<Gpu>& gpus);
// `sys` is the mount point of sysfs.
std::vector<Gpu> read_amd_gpus(const std::string& sys);

// Splits a name into lower-case words of letters and digits.
Strings words_of_name(std::string_view name);
bool is_model(std::string_view name, std::string_view model);
bool fits(const Gpu& gpu, const GpuRequest& wish);
// Returns text such as "2 x NVIDIA H100 80GB HBM3" or "no GPU".
std::string describe_gpus(const Strings& names);
Strings names_of(const std::vector<Gpu>& gpus);

// Returns the name of an NVIDIA GPU for podman. Older versions of NVIDIA's toolkit name GPUs only by their
// index in the CDI files, which are in `directories`.
std::string cdi_name(const Gpu& gpu, const Strings& directories = {"/etc/cdi", "/var/run/cdi"});
// Returns the GPUs' device nodes, and the control nodes that their drivers need.
Strings device_nodes(const std::vector<Gpu>& gpus);
// Returns environment variables that hide all other GPUs from CUDA and ROCm, for a job that can open every
// device node.
StringMap visibility_variables(const std::vector<Gpu>& gpus);
// Returns the directories on the user's LD_LIBRARY_PATH that contain NVIDIA's driver.
Strings driver_directories(const std::vector<Gpu>& gpus);

}  // namespace wheelmill::agent
