// Reads a multipart/form-data body, such as a package upload. The parts are streamed, because they can be too
// large to hold in memory.
#pragma once

#include "http/http.hpp"

namespace wheelmill::http {

struct FormPart {
  std::string name;
  std::optional<std::string> file_name;
};

// `begin` is called at the start of each part, and returns the sink for that part's bytes.
Result<> read_form(std::string_view content_type, const Source& body,
                   const std::function<Result<Sink>(const FormPart&)>& begin);

}  // namespace wheelmill::http
