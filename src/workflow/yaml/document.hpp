// Turns a file's bytes into one Template tree that is validated against a schema. Workflows and actions share
// this step, so the code that builds their models can assume valid values.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "workflow/findings.hpp"
#include "workflow/model/model.hpp"
#include "workflow/schema/shape.hpp"
#include "workflow/yaml/template.hpp"

namespace wheelmill::workflow {

// Stores the decoded file in `text`. A value that violates the schema is reported, and is absent from the
// result.
Template read_document(std::string_view bytes, const Shape& schema, std::string& text, Findings& findings);

// The functions below help to build the model from the result of read_document.

// Moves a key's value out of a mapping.
Template take(Template& mapping, std::string_view key);
// Returns a scalar's text as written, so that a branch named 1.10 does not become 1.1.
Word word_of(const Template& scalar);
// Returns the items of a sequence. A single string is treated as a sequence of one item.
std::vector<Word> words_of(const Template& source);
// Converts one entry under the `outputs` key of a reusable workflow or an action.
Output output_of(Entry entry);

}  // namespace wheelmill::workflow
