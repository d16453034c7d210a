#include "forge/server/uploads.hpp"

#include <fcntl.h>

#include "base/codec.hpp"
#include "hash/sha256.hpp"

namespace wheelmill::forge {
namespace {

// Azure's client expects three path segments: an account, a container and a blob.
constexpr std::string_view uploads_path = "/blobs/uploads/";
// Large enough for Azure's maximum of 50,000 blocks.
constexpr size_t largest_block_list = size_t{8} << 20;

std::string upload_id(const Strings& subject) { return hash::Sha256().add(codec::encode(subject)).hex(); }

std::string block_file(const Upload& upload, std::string_view block) {
  return join_path(upload.directory.path(), hash::Sha256().add(block).hex());
}

// Writes the file atomically.
Result<> receive_file(const http::Source& source, const std::string& path, const std::stop_token& stop) {
  const auto partial = fmt::format("{}.{}", path, random_name());
  const Fd file = TRY(open_file(partial, O_WRONLY | O_CREAT | O_EXCL));
  TRY(source([&](std::string_view piece) -> Result<> {
    if (stop.stop_requested()) return fail("the job has ended");
    return write_all(file.get(), piece);
  }));
  return rename_path(partial, path);
}

// The list is flat XML with base64 ids, which contain no escapes. So no XML parser is needed.
Result<std::vector<std::string_view>> parse_block_list(std::string_view xml) {
  if (!xml.contains("<BlockList")) return fail("the request does not contain a block list");
  std::vector<std::string_view> blocks;
  for (const auto element : split(xml, '<')) {
    for (const std::string_view tag : {"Latest>", "Uncommitted>", "Committed>"}) {
      if (element.starts_with(tag)) blocks.push_back(trim(element.substr(tag.size())));
    }
  }
  return blocks;
}

// Deletes each block after its last use, so that the disk never holds the upload twice.
Result<> join_blocks(const Upload& upload, const std::vector<std::string_view>& blocks, const Sink& sink) {
  std::map<std::string_view, size_t> uses;
  for (const auto block : blocks) {
    if (!is_file(block_file(upload, block))) return fail("the block \"{}\" has not been sent", block);
    ++uses[block];
  }
  for (const auto block : blocks) {
    const auto path = block_file(upload, block);
    const Fd file = TRY(open_file(path, O_RDONLY));
    TRY(http::stream_file(file.get(), sink));
    if (--uses[block] == 0) TRY(remove_tree(path));
  }
  return {};
}

}  // namespace

Uploads::Uploads(Site& site) : site_(site) {
  site.routes.push_back({"PUT", std::string(uploads_path), Guard::signature,
                         [this](const http::Request& request) { return put(request); }});
}

std::string Uploads::begin(const Strings& subject, Upload upload) {
  const auto id = upload_id(subject);
  const std::lock_guard lock(mutex_);
  open_[id] = std::make_shared<Upload>(std::move(upload));
  return site_.signed_url(std::string(uploads_path) + id);
}

Result<std::shared_ptr<Upload>> Uploads::finish(const Strings& subject, std::string_view size) {
  std::unique_lock lock(mutex_);
  auto found = open_.extract(upload_id(subject));
  lock.unlock();
  if (!found) return fail("unknown upload: this job did not start it");
  const auto info = file_info(found.mapped()->file());
  if (!info) return fail("nothing has been uploaded");
  // The JSON form of a protocol buffer omits a field whose value is zero.
  const auto declared = size.empty() ? "0" : size;
  if (std::to_string(info->size) != declared) {
    return fail("wrong upload size: received {} bytes, but expected {}", info->size, declared);
  }
  return std::move(found.mapped());
}

Result<http::Response> Uploads::put(const http::Request& request) {
  std::unique_lock lock(mutex_);
  const auto found = open_.find(request.path.substr(uploads_path.size()));
  if (found == open_.end())
    return error_response(404, "not_found", "unknown upload: this job did not start it");
  const auto upload = found->second;
  lock.unlock();

  const auto operation = value_or(request.query, "comp");
  if (operation.empty()) {
    TRY(receive_file(request.body, upload->file(), request.stop));
  } else if (operation == "block") {
    TRY(receive_file(request.body, block_file(*upload, value_or(request.query, "blockid")), request.stop));
  } else if (operation == "blocklist") {
    const auto xml = TRY(http::read_body(request, largest_block_list));
    const auto blocks = TRY(parse_block_list(xml));
    const auto joined = [&](const Sink& sink) { return join_blocks(*upload, blocks, sink); };
    TRY(receive_file(joined, upload->file(), request.stop));
  } else {
    return fail("wheelmill does not serve the blob operation \"{}\"", operation);
  }
  return http::Response{.status = 201};
}

}  // namespace wheelmill::forge
