// Converts events to and from the form that the history stores: a kind and a JSON object.
//
// A missing member keeps its default, and an unknown member is ignored. So members and kinds can be added
// without a new format version.
#pragma once

#include <optional>

#include "store/runs/events.hpp"

namespace wheelmill::store {

struct StoredEvent {
  std::string kind;
  std::string json;
};

// Returns nothing for a JobLoad or WorkerLoad, and for logs and step summaries, which have their own files.
std::optional<StoredEvent> to_stored(const Event& event);
// Returns nothing if the kind is unknown or the data is not a JSON object.
std::optional<Event> from_stored(const StoredEvent& stored);

}  // namespace wheelmill::store
