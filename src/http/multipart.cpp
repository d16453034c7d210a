#include "http/multipart.hpp"

namespace wheelmill::http {
namespace {

constexpr size_t max_part_header_bytes = 16384;
constexpr size_t longest_boundary = 200;

// Returns the value of the parameter `name` in a header such as `type; name=value; other="value"`.
std::optional<std::string> header_parameter(std::string_view header, std::string_view name) {
  for (size_t at = 0; (at = header.find(';')) != std::string_view::npos;) {
    header.remove_prefix(at + 1);
    const size_t sign = header.find('=');
    if (sign == std::string_view::npos) break;
    const auto key = trim(header.substr(0, sign));
    header = trim(header.substr(sign + 1));
    const bool quoted = header.starts_with('"');
    if (quoted) header.remove_prefix(1);
    const auto value = header.substr(0, header.find(quoted ? '"' : ';'));
    if (equal_ignoring_case(key, name)) return std::string(quoted ? value : trim(value));
    header.remove_prefix(value.size());
  }
  return std::nullopt;
}

FormPart parse_part_head(std::string_view head) {
  for (const auto line : split_lines(head)) {
    if (!to_lower(line).starts_with("content-disposition:")) continue;
    return {header_parameter(line, "name").value_or(""), header_parameter(line, "filename")};
  }
  return {};
}

class FormReader {
 public:
  FormReader(const std::string& boundary, const std::function<Result<Sink>(const FormPart&)>& begin)
      : delimiter_("\r\n--" + boundary), begin_(begin) {}

  bool is_finished() const { return state_ == State::over; }

  Result<> add(std::string_view piece) {
    if (is_finished()) return {};
    pending_ += piece;
    std::string_view rest = pending_;
    while (!is_finished() && TRY(state_ == State::bytes ? take_bytes(rest) : take_head(rest))) {
    }
    pending_.erase(0, pending_.size() - rest.size());
    return {};
  }

 private:
  enum class State { bytes, head, over };

  // The next two functions return false if they need more input.
  Result<bool> take_bytes(std::string_view& rest) {
    const size_t end = rest.find(delimiter_);
    const bool found = end != std::string_view::npos;
    const size_t safe_size = found ? end : rest.size() - std::min(rest.size(), delimiter_.size());
    if (sink_) TRY(sink_(rest.substr(0, safe_size)));
    rest.remove_prefix(found ? end + delimiter_.size() : safe_size);
    if (found) state_ = State::head;
    return found;
  }

  Result<bool> take_head(std::string_view& rest) {
    if (rest.starts_with("--")) {
      state_ = State::over;
      return true;
    }
    const size_t end = rest.find("\r\n\r\n");
    if (std::min(end, rest.size()) > max_part_header_bytes)
      return fail("the headers of a part of the form are too long");
    if (end == std::string_view::npos) return false;
    sink_ = TRY(begin_(parse_part_head(rest.substr(0, end))));
    rest.remove_prefix(end + 4);
    state_ = State::bytes;
    return true;
  }

  std::string delimiter_;
  const std::function<Result<Sink>(const FormPart&)>& begin_;
  std::string pending_ = "\r\n";  // The first delimiter has no line break before it.
  State state_ = State::bytes;
  Sink sink_;
};

}  // namespace

Result<> read_form(std::string_view content_type, const Source& body,
                   const std::function<Result<Sink>(const FormPart&)>& begin) {
  const auto boundary = header_parameter(content_type, "boundary").value_or("");
  if (boundary.empty() || boundary.size() > longest_boundary)
    return fail("the body must be multipart/form-data");
  FormReader reader(boundary, begin);
  TRY(body([&](std::string_view piece) { return reader.add(piece); }));
  if (!reader.is_finished()) return fail("the form is cut short");
  return {};
}

}  // namespace wheelmill::http
