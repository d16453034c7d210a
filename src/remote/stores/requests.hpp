// What the requests to all kinds of store have in common: their time limits, and the meaning of their errors.
#pragma once

#include "http/transfer.hpp"
#include "remote/stores/store.hpp"

namespace wheelmill::remote {

// Returns the answer, whatever its status. Redirects are not followed, because a header such as S3's session
// token would go to the other host.
StoreResult<http::Answer> send_request(http::Transfer request);

inline bool is_success(const http::Answer& answer) { return answer.status >= 200 && answer.status < 300; }

// `detail` is the server's own name for the error, if it has one.
std::unexpected<Fault> fault_of(const http::Answer& answer, std::string_view detail = {});

// Returns a variable that goes into a header, without the white space around it. Fails if it has a line break
// or another control character inside.
Result<std::string> header_variable(const StringMap& variables, std::string_view name);

// The file of trusted certificates that the user has chosen, or an empty string.
std::string certificates_in(const StringMap& variables);

}  // namespace wheelmill::remote
