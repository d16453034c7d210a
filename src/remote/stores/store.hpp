// The interface to a server that keeps named values for several machines.
//
// An implementation sends each request once, and says what went wrong. guarded_store.hpp adds the retries
// and checks. No message may contain a credential or a signed URL.
#pragma once

#include <expected>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wheelmill::remote {

struct Fault {
  enum class Kind {
    error,  // It may work the next time.
    timeout,
    rate_limit,
    refusal,    // It will not work again in this build.
    too_large,  // Smaller values may work.
  };
  Kind kind = Kind::error;
  std::string message;
  double retry_seconds = 0;  // How long to wait before the next request.
};

template <class T = void>
using StoreResult = std::expected<T, Fault>;

struct Found {
  size_t index = 0;  // Which of the names has the value.
  std::string value;
};

enum class Creation { created, exists, unsupported };

// How often a machine may use a store while it waits or compiles. All times are in seconds.
struct Pace {
  // A file's polls start at the first interval, and slow down to the second.
  double shortest_poll = 0.1;
  double longest_poll = 2;
  double poll_spacing = 0.02;  // The average time between two polls of a machine, for all its files together.
  double heartbeat = 3;        // A machine that holds claims writes its status this often.
  double silence = 12;         // A machine whose status has not changed for this long has lost its claims.
  double rate_limit_patience = 20;  // How long a build waits for rate limits, in total.
  double first_pause = 5;           // How long a store is left alone after its first failure.
};

// A name has only letters, digits and hyphens. Several threads may use one Store at once.
class Store {
 public:
  virtual ~Store() = default;

  // Returns the value of the first name that has one.
  virtual StoreResult<std::optional<Found>> get(const Strings& names, const std::stop_token& stop) = 0;
  // Replaces any earlier value.
  virtual StoreResult<> put(const std::string& name, std::string value, const std::stop_token& stop) = 0;
  // Writes only if the name has no value. Some servers ignore that condition, and say `created` each time.
  virtual StoreResult<Creation> create(const std::string& name, std::string value,
                                       const std::stop_token& stop) = 0;

  virtual Pace pace() const { return {}; }
  // Whether `create` is known to respect its condition.
  virtual bool creates_exclusively() const { return false; }
};

// Fails unless `url` is "github", or an http, https or s3 URL without a login. The message does not repeat a
// URL that may hold a secret.
Result<> check_store_url(const std::string& url);

// Takes the credentials from the environment variables. Sends no request.
Result<std::unique_ptr<Store>> open_store(const std::string& url, const StringMap& variables);

// The environment variables that a build must not inherit if it uses this store. `url` may be empty.
Strings credential_variables(const std::string& url);

// Each of these is defined in its own file.
Result<std::unique_ptr<Store>> open_http_store(const std::string& url, const StringMap& variables);
Result<std::unique_ptr<Store>> open_s3_store(const std::string& url, const StringMap& variables);
Result<std::unique_ptr<Store>> open_github_store(const StringMap& variables);

inline constexpr std::string_view github_store_url = "github";

}  // namespace wheelmill::remote
