// Tells the user of secrets that a workflow reads but that were not given. Such a secret is empty, as on
// GitHub, but forgetting --secret is a likelier mistake here than a missing secret is there.
#pragma once

#include <optional>

#include "app/prepare/preparation.hpp"
#include "store/runs/events.hpp"

namespace wheelmill::app {

// It also looks into the repository's own workflows that are called with `secrets: inherit`.
std::optional<store::Note> missing_secrets(const Preparation& prepared, run::Callees& callees);

}  // namespace wheelmill::app
