// From a file's bytes to one template for all of it, checked against a schema.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "workflow/findings.hpp"
#include "workflow/model/model.hpp"
#include "workflow/schema/shape.hpp"
#include "workflow/yaml/template.hpp"

namespace wheelmill::workflow {

// Leaves the decoded file in `text`. A value that does not fit is reported, and is absent from the result.
Template read_document(std::string_view bytes, const Shape& schema, std::string& text, Findings& findings);

// For building the model from the result.

// Moves a key's value out of a mapping.
Template take(Template& mapping, std::string_view key);
// A scalar as written, so that the branch 1.10 is not 1.1.
Word word_of(const Template& scalar);
// The items of a sequence, or a lone scalar.
std::vector<Word> words_of(const Template& source);
// An entry under the `outputs` of a reusable workflow or an action.
Output output_of(Entry entry);

}  // namespace wheelmill::workflow
