#include "base/fd.hpp"
#include "report/terminal/summary.hpp"
#include "report/terminal/table.hpp"
#include "report/view.hpp"

namespace wheelmill::report {
namespace {

class PlainView final : public View {
 public:
  explicit PlainView(int fd) : fd_(fd) {}

  void show(const store::Event& event) override {
    if (const auto* start = std::get_if<store::RunStarted>(&event)) {
      best_effort(write_all(fd_, format_start(*start)));
    } else if (const auto* note = std::get_if<store::Note>(&event); note != nullptr && note->passing) {
      best_effort(write_all(fd_, printable(note->text) + "\n"));
    } else if (const auto* queued = std::get_if<store::JobQueued>(&event)) {
      prefixes_.push_back("[" + printable(queued->name) + "] ");
    } else if (const auto* log = std::get_if<store::Log>(&event)) {
      print(log->job, log->lines);
    } else if (const auto* job = store::job_of(event)) {
      print(*job, store::log_text(event));
    }
  }

 private:
  void print(store::JobNumber job, std::string_view lines) {
    buffer_.clear();
    while (!lines.empty()) {
      const size_t length = std::min(lines.find('\n'), lines.size() - 1) + 1;
      buffer_.append(prefixes_[job]).append(lines.substr(0, length));
      lines.remove_prefix(length);
    }
    best_effort(write_all(fd_, buffer_));
  }

  int fd_;
  Strings prefixes_;
  std::string buffer_;
};

}  // namespace

std::unique_ptr<View> plain_view(int fd) { return std::make_unique<PlainView>(fd); }

}  // namespace wheelmill::report
