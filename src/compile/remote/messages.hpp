// The messages between a launcher and the helper.
//
// The helper is the one process on a machine that talks to a remote store: the engine, `exec`, or `cache
// serve`. So the launcher needs no TLS and sees no credentials. Each connection carries one request and one
// reply, and none stays open during a compile or a wait, because a job's tunnel allows only a few at once.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>

namespace wheelmill::compile {

// Each request starts with this. Increase the number whenever a type in this file changes.
inline constexpr std::string_view helper_protocol = "wheelmill helper 2\n";

// A launcher renews its claim at this interval. The helper releases a claim that has missed several renewals.
inline constexpr double claim_renewal_seconds = 1;

// Asks for the bundle of a key, or else for the right to make it.
struct FetchBundle {
  std::string key;
  std::string source;                // The source file's path in its project.
  bool is_costly = false;            // It is known before compiling that the file is worth a request.
  bool has_cpu = false;              // The launcher can start compiling now, so it may get the claim.
  bool sees_whole_queue = false;     // The build has started a launcher for each of its files.
  bool is_for_any_checkout = false;  // The bundle has the device phases, for checkouts at other paths.

  static auto fields(auto& self) {
    return std::tie(self.key, self.source, self.is_costly, self.has_cpu, self.sees_whole_queue,
                    self.is_for_any_checkout);
  }
};

// Uploads a bundle in the background, and then releases any claim on its key. An empty bundle hides the
// store's bundle, so that the next launcher replaces it.
struct UploadBundle {
  std::string key;
  std::string bundle;
  std::string costly_source;  // Set if only the compile showed that the file is worth a request.

  static auto fields(auto& self) { return std::tie(self.key, self.bundle, self.costly_source); }
};

struct RenewClaim {
  std::string key;

  static auto fields(auto& self) { return std::tie(self.key); }
};

// Gives up a claim without a result.
struct ReleaseClaim {
  std::string key;

  static auto fields(auto& self) { return std::tie(self.key); }
};

using HelperRequest = std::variant<FetchBundle, UploadBundle, RenewClaim, ReleaseClaim>;

// Only the reply to FetchBundle says anything.
struct HelperReply {
  enum class Kind {
    miss,       // Compile without a claim.
    hit,        // `bundle` is set.
    claimed,    // Compile. Other machines wait for the result.
    wait,       // Ask again after `wait_milliseconds`.
    unclaimed,  // Ask again with a CPU.
    not_kept,   // The store keeps no bundles for other checkouts. Ask for the next key.
  };
  Kind kind = Kind::miss;
  std::string bundle;
  uint64_t wait_milliseconds = 0;
  bool may_upload = false;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.bundle, self.wait_milliseconds, self.may_upload);
  }
};

}  // namespace wheelmill::compile
