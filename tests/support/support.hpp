// What every unit test includes. It is precompiled.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include <optional>
#include <stdexcept>
#include <string>

#include "base/error.hpp"
#include "base/files.hpp"

namespace wheelmill {

// The value of a Result. An error fails the test with its message.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(render(result.error()));
  return *std::move(result);
}

// The message of a Result's error, or "no error".
template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "no error" : result.error().message;
}

// A path in the directory `shared` beside the checkout, which holds reference material that is not ours to
// ship. Nothing where it is absent: the test then skips and says so.
std::optional<std::string> shared_path(const std::string& relative);

}  // namespace wheelmill
