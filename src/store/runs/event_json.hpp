// Events as the history stores them: a kind, and a JSON object. A member that is missing keeps its default
// and one that is unknown is passed over, so members and kinds may be added without a new format.
#pragma once

#include <optional>

#include "store/runs/events.hpp"

namespace wheelmill::store {

struct StoredEvent {
  std::string kind;
  std::string json;
};

// Nothing for logs and step summaries, which have files of their own, and for a JobLoad.
std::optional<StoredEvent> to_stored(const Event& event);
// Nothing for an unknown kind, or for what is no JSON object.
std::optional<Event> from_stored(const StoredEvent& stored);

}  // namespace wheelmill::store
