// Signs a request to S3 with AWS Signature Version 4.
//
// libcurl can sign too, but only since version 7.75, and it learned S3's rules in later versions. wheelmill
// uses the system's libcurl, which is 7.61 in manylinux_2_28 and 7.81 in Ubuntu 22.04.
#pragma once

#include <ctime>
#include <string>

#include "base/text.hpp"

namespace wheelmill::remote {

struct AwsCredentials {
  std::string access_key;
  std::string secret_key;
  std::string session_token;
  std::string region;
};

struct AwsRequest {
  std::string method;
  std::string path;   // Already percent-encoded. A request has no query.
  StringMap headers;  // Names are in lower case. One of them is "host".
  std::string_view body;
};

// Returns the request's headers together with those of the signature.
StringMap signed_headers(const AwsRequest& request, const AwsCredentials& credentials, std::time_t now);

}  // namespace wheelmill::remote
