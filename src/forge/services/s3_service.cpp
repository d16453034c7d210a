#include "forge/services/s3_service.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <set>

#include "base/encoding.hpp"
#include "forge/server/routes.hpp"
#include "forge/services/s3_bucket.hpp"

namespace wheelmill::forge {
namespace {

// Clients check only that these times are valid and, for `sync`, whether an object is older than a file.
std::string s3_time(const FileInfo& info, bool for_header) {
  const time_t seconds = info.modified_ns / 1'000'000'000;
  tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 64> text{};
  return {text.data(), for_header ? strftime(text.data(), text.size(), "%a, %d %b %Y %T GMT", &parts)
                                  : strftime(text.data(), text.size(), "%FT%TZ", &parts)};
}

// The suffix tells clients that this is not an MD5 hash.
std::string s3_etag(const FileInfo& info) { return fmt::format("\"{:032x}-1\"", info.modified_ns); }

std::string xml_field(std::string_view name, std::string_view text) {
  const auto escaped = replace_all(replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;"), ">", "&gt;");
  return fmt::format("<{0}>{1}</{0}>", name, escaped);
}

http::Response xml_response(std::string_view root, std::string_view fields, int status = 200) {
  return http::text_response(
      status, "application/xml",
      fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?><{0}>{1}</{0}>)", root, fields));
}

http::Response s3_error(int status, std::string_view code, std::string_view message) {
  return xml_response("Error", xml_field("Code", code) + xml_field("Message", message), status);
}

bool is_bucket_name(std::string_view name) {
  return !name.empty() && !name.starts_with('.') &&
         to_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_") == std::string::npos;
}

struct S3Call {
  const Grant& grant;
  const Publishing& publishing;
  const http::Request& request;
  std::string bucket_name;
  std::string key;

  S3Bucket bucket() const { return {fmt::format("{}/s3/{}", grant.scratch, bucket_name)}; }
  std::string query(std::string_view name) const { return value_or(request.query, name); }

  Result<http::Response> answer() const {
    const auto& method = request.method;
    const bool reads = method == "GET" || method == "HEAD";
    if (request.headers.contains("x-amz-decoded-content-length"))
      return fail("aws-chunked uploads are not served");
    // Access rules and tags mean nothing here, so they are accepted and dropped.
    const bool is_setting = request.query.contains("acl") || request.query.contains("tagging");
    if (is_setting) return reads ? xml_response("Tagging", "<TagSet/>") : http::Response{};
    if (key.empty() && method == "PUT") return http::Response{};
    if (key.empty() && reads) return list();
    if (key.empty()) return fail("{} on a whole bucket is not served", method);
    if (request.query.contains("uploads") || request.query.contains("uploadId")) return upload_in_parts();
    if (reads) return get();
    if (method == "PUT") return put_or_copy(bucket(), key);
    if (method != "DELETE") return fail("{} on an object is not served", method);
    TRY(bucket().remove(key));
    return http::Response{.status = 204};
  }

  void note_empty_bucket() const {
    publishing.on_note(
        fmt::format("s3://{} holds only what this run uploaded; to use the real S3, pass --env "
                    "{}=https://s3.REGION.amazonaws.com",
                    bucket_name, s3_endpoint_variable));
  }

  http::Response no_such_key() const {
    note_empty_bucket();
    return s3_error(404, "NoSuchKey", "a run is a rehearsal, and it has not uploaded this object");
  }

  // Parses "bytes=FIRST-LAST", "bytes=FIRST-" or "bytes=-COUNT" into an offset and a count.
  static std::pair<uint64_t, uint64_t> byte_range(std::string_view header, uint64_t size) {
    const auto ends = split(header.substr(header.find('=') + 1), '-');
    if (ends.size() != 2) return {0, size};
    const auto first = parse_integer(ends[0]);
    const auto last = parse_integer(ends[1]);
    const uint64_t start =
        first ? std::min<uint64_t>(*first, size) : size - std::min<uint64_t>(last.value_or(0), size);
    const uint64_t end = first && last ? std::min(static_cast<uint64_t>(*last) + 1, size) : size;
    return {start, std::max(start, end) - start};
  }

  Result<http::Response> get() const {
    const auto file = bucket().file_of(key);
    const auto info = file_info(file);
    if (!info) return no_such_key();
    const auto range = value_or(request.headers, "range");
    const auto [offset, count] = byte_range(range, info->size);
    http::Response response{.headers = {{"ETag", s3_etag(*info)}, {"Last-Modified", s3_time(*info, true)}},
                            .body = TRY(file_part(file, offset, count)),
                            .size = count};
    if (range.empty()) return response;
    if (count == 0) return s3_error(416, "InvalidRange", "the range is outside the object");
    response.status = 206;
    response.headers["Content-Range"] = fmt::format("bytes {}-{}/{}", offset, offset + count - 1, info->size);
    return response;
  }

  // Returns everything in one page.
  http::Response list() const {
    const auto prefix = query("prefix");
    const auto delimiter = query("delimiter");
    const bool encodes = query("encoding-type") == "url";
    const auto shown = [&](const std::string& text) { return encodes ? http::encode_path(text) : text; };
    auto fields = xml_field("Name", bucket_name) + xml_field("IsTruncated", "false");
    if (encodes) fields += xml_field("EncodingType", "url");
    std::set<std::string> groups;
    size_t count = 0;
    for (const auto& found : bucket().keys(prefix)) {
      const size_t end = delimiter.empty() ? std::string::npos : found.find(delimiter, prefix.size());
      if (end != std::string::npos) {
        groups.insert(found.substr(0, end + delimiter.size()));
      } else if (const auto info = file_info(bucket().file_of(found))) {
        ++count;
        fields += fmt::format("<Contents>{}{}{}<Size>{}</Size></Contents>", xml_field("Key", shown(found)),
                              xml_field("LastModified", s3_time(*info, false)),
                              xml_field("ETag", s3_etag(*info)), info->size);
      }
    }
    for (const auto& group : groups)
      fields += fmt::format("<CommonPrefixes>{}</CommonPrefixes>", xml_field("Prefix", shown(group)));
    if (count + groups.size() == 0) note_empty_bucket();
    return xml_response("ListBucketResult",
                        fields + xml_field("KeyCount", std::to_string(count + groups.size())));
  }

  // Stores an object, or one part of an object.
  Result<http::Response> put_or_copy(const S3Bucket& target, const std::string& name) const {
    const auto copied = from_percent_encoded(value_or(request.headers, "x-amz-copy-source"));
    auto contents = request.body;
    if (!copied.empty()) {
      const auto source = call_for(copied);
      const auto file = source ? source->bucket().file_of(source->key) : "";
      const auto info = file_info(file);
      if (!info) return (source ? *source : *this).no_such_key();
      const auto [offset, count] =
          byte_range(value_or(request.headers, "x-amz-copy-source-range"), info->size);
      contents = TRY(file_part(file, offset, count));
    }
    TRY(target.put(name, contents));
    const bool is_part = request.query.contains("uploadId");
    if (!is_part) TRY(report_upload());
    const auto etag = s3_etag(file_info(target.file_of(name)).value_or(FileInfo{}));
    if (copied.empty()) return http::Response{.headers = {{"ETag", etag}}};
    return xml_response(is_part ? "CopyPartResult" : "CopyObjectResult", xml_field("ETag", etag));
  }

  // The parts of an upload are the objects of a bucket of their own.
  Result<http::Response> upload_in_parts() const {
    if (request.query.contains("uploads"))
      return xml_response("InitiateMultipartUploadResult", xml_field("UploadId", random_name()));
    const S3Bucket parts{bucket().file_of(query("uploadId")) + ".parts"};
    if (request.method == "PUT") return put_or_copy(parts, fmt::format("{:0>5}", query("partNumber")));
    if (request.method == "DELETE") {
      TRY(remove_tree(parts.directory));
      return http::Response{.status = 204};
    }
    const auto numbers = parts.keys("");
    if (request.method != "POST" || numbers.empty())
      return s3_error(404, "NoSuchUpload", "the upload has no parts");
    TRY(bucket().put(key, [&](const Sink& sink) -> Result<> {
      for (const auto& number : numbers) TRY(TRY(file_part(parts.file_of(number)))(sink));
      return {};
    }));
    TRY(remove_tree(parts.directory));
    TRY(report_upload());
    return xml_response("CompleteMultipartUploadResult", xml_field("Key", key));
  }

  Result<> report_upload() const {
    const auto artifact_name = "s3-" + bucket_name;
    publishing.on_note(
        fmt::format("what was uploaded to s3://{} stayed on this machine; the artifact \"{}\" keeps "
                    "any wheels, and the rest is discarded when the run ends",
                    bucket_name, artifact_name));
    if (!key.ends_with(".whl")) return {};
    const auto path = store::check_artifact_path(key) ? key : to_percent_encoded(key);
    const auto staged = TRY(TemporaryDirectory::create(grant.scratch));
    const auto copy = join_path(staged.path(), path);
    TRY(make_directories(parent_path(copy)));
    const Fd file = TRY(open_file(copy, O_WRONLY | O_CREAT));
    TRY(TRY(file_part(bucket().file_of(key)))(
        [&](std::string_view piece) { return write_all(file.get(), piece); }));
    // Many jobs may add to a merged artifact, and download-artifact does not see one from version 4 on.
    grant.on_artifact(
        TRY(grant.artifacts.add(artifact_name, staged.path(), {path}, store::IfPresent::merge)));
    return {};
  }

  // `path` is "BUCKET/KEY", with or without a leading slash.
  std::optional<S3Call> call_for(std::string_view path) const {
    if (path.starts_with('/')) path.remove_prefix(1);
    const auto name = path.substr(0, path.find('/'));
    if (!is_bucket_name(name)) return std::nullopt;
    return S3Call{grant, publishing, request, std::string(name),
                  std::string(path.substr(std::min(name.size() + 1, path.size())))};
  }
};

}  // namespace

http::Response answer_s3(const Grant& grant, const Publishing& publishing, const http::Request& request) {
  const auto path = std::string_view(request.path).substr(s3_path.size());
  if (path == s3_credentials_path) {
    return json_response(json::Object{{"AccessKeyId", placeholder_login},
                                      {"SecretAccessKey", placeholder_login},
                                      {"Token", placeholder_login},
                                      {"Expiration", "2100-01-01T00:00:00Z"}});
  }
  const auto call = S3Call{grant, publishing, request}.call_for(path);
  if (!call) return s3_error(400, "InvalidBucketName", "the request must name a valid bucket");
  auto response = call->answer();
  // Never return a 5xx status, because clients would retry.
  return response ? *std::move(response)
                  : s3_error(400, "InvalidRequest", "wheelmill: " + response.error().message);
}

}  // namespace wheelmill::forge
