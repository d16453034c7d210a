// Tells the user about secrets that a workflow reads but that were not given.
//
// Such a secret is empty, as on GitHub. GitHub does not warn about it, but here it is easy to forget
// --secret.
#pragma once

#include <optional>

#include "app/prepare/preparation.hpp"
#include "store/runs/events.hpp"

namespace wheelmill::app {

// Also searches the repository's own workflows that are called with `secrets: inherit`.
std::optional<store::Note> missing_secrets(const Preparation& prepared, run::Callees& callees);

}  // namespace wheelmill::app
