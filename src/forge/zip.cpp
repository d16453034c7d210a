#include "forge/zip.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>

#include <array>
#include <clocale>
#include <memory>
#include <set>

#include "base/files.hpp"

namespace wheelmill::forge {
namespace {

constexpr int zip_block_size = 65536;

// libarchive converts names to and from the thread's locale, and in the plain C locale only ASCII survives.
class Utf8Names {
 public:
  Utf8Names() : utf8_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(uselocale(utf8_)) {}
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() {
    uselocale(before_);
    if (utf8_ != nullptr) freelocale(utf8_);
  }

 private:
  locale_t utf8_;
  locale_t before_;
};

using ZipHandle = std::unique_ptr<archive, decltype(&archive_free)>;

Failure zip_failure(std::string_view action, archive* zip) {
  const char* reason = archive_error_string(zip);
  return fail("cannot {} the zip: {}", action, reason != nullptr ? reason : "it is damaged");
}

Result<> unpack_entry(archive* zip, const std::string& path, const std::stop_token& stop) {
  TRY(make_folders(parent_path(path)));
  const Fd file = TRY(open_file(path, O_WRONLY | O_CREAT | O_TRUNC));
  std::array<char, zip_block_size> buffer;
  while (!stop.stop_requested()) {
    const auto count = archive_read_data(zip, buffer.data(), buffer.size());
    if (count < 0) return zip_failure("read", zip);
    if (count == 0) return {};
    TRY(write_all(file.get(), {buffer.data(), static_cast<size_t>(count)}));
  }
  return fail("stopped unpacking the zip");
}

struct ZipOutput {
  const Sink& sink;
  Result<> state;

  // After an error it drops the bytes, and keeps the error for us: libarchive would lose its message.
  static la_ssize_t write(archive* /*zip*/, void* context, const void* bytes, size_t size) {
    auto& output = *static_cast<ZipOutput*>(context);
    if (output.state) output.state = output.sink({static_cast<const char*>(bytes), size});
    return static_cast<la_ssize_t>(size);
  }
};

Result<> pack_entry(archive* zip, const store::Artifact& artifact, const store::StoredFile& stored,
                    const ZipOutput& output) {
  const Fd file = TRY(open_file(join_path(artifact.folder, stored.path), O_RDONLY));
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                            archive_entry_free);
  archive_entry_set_pathname(entry.get(), stored.path.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), static_cast<int64_t>(stored.size));
  archive_entry_set_mtime(entry.get(), std::chrono::system_clock::to_time_t(artifact.created), 0);
  if (archive_write_header(zip, entry.get()) < ARCHIVE_WARN) return zip_failure("write", zip);
  return pour_file(file.get(), [&](std::string_view piece) -> Result<> {
    if (archive_write_data(zip, piece.data(), piece.size()) < 0) return zip_failure("write", zip);
    return output.state;
  });
}

}  // namespace

bool is_zip_name(std::string_view name) { return to_lower(name).ends_with(".zip"); }

Result<Strings> unpack_zip(const std::string& zip, const std::string& folder, const std::stop_token& stop) {
  const Utf8Names utf8;
  const ZipHandle reader(archive_read_new(), archive_free);
  // By the central directory: a reader that streams can take a wheel inside for the end of its entry.
  archive_read_support_format_zip_seekable(reader.get());
  if (archive_read_open_filename(reader.get(), zip.c_str(), zip_block_size) != ARCHIVE_OK) {
    return zip_failure("read", reader.get());
  }
  std::set<std::string> files;
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    const char* name = status == ARCHIVE_OK ? archive_entry_pathname(entry) : nullptr;
    if (name == nullptr) return zip_failure("read", reader.get());
    if (archive_entry_filetype(entry) == AE_IFDIR) continue;
    if (archive_entry_filetype(entry) != AE_IFREG) {
      return fail("an artifact holds only plain files, and \"{}\" is none", name);
    }
    TRY(store::check_artifact_path(name));
    files.insert(name);
    TRY(unpack_entry(reader.get(), join_path(folder, name), stop));
  }
  return Strings(files.begin(), files.end());
}

Result<> write_zip(const store::Artifact& artifact, const Sink& sink) {
  const Utf8Names utf8;
  ZipOutput output{sink};
  const ZipHandle writer(archive_write_new(), archive_free);
  archive_write_set_format_zip(writer.get());
  archive_write_zip_set_compression_store(writer.get());
  archive_write_set_bytes_per_block(writer.get(), zip_block_size);
  archive_write_set_bytes_in_last_block(writer.get(), 1);
  if (archive_write_open(writer.get(), &output, nullptr, ZipOutput::write, nullptr) != ARCHIVE_OK) {
    return zip_failure("write", writer.get());
  }
  for (const auto& file : artifact.files) {
    if (auto packed = pack_entry(writer.get(), artifact, file, output); !packed) {
      output.state = packed;  // Freeing the writer would otherwise end the zip as if it were whole.
      return packed;
    }
  }
  if (archive_write_close(writer.get()) != ARCHIVE_OK) return zip_failure("write", writer.get());
  return output.state;
}

}  // namespace wheelmill::forge
