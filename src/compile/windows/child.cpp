// Implements the part of child.hpp that Windows needs. A child dies with its launcher, through a job object.
#include "compile/child.hpp"

#include <fcntl.h>

#include <chrono>

#include "base/files.hpp"
#include "base/windows/process.hpp"
#include "base/windows_text.hpp"
#include "compile/system.hpp"
// clang-format off: psapi.h needs windows.h.
#include <psapi.h>
// clang-format on

namespace wheelmill::compile {
namespace {

class Child {
 public:
  static Result<Child> start(const Command& command, HANDLE input, HANDLE output, HANDLE error) {
    auto arguments = command.arguments;
    arguments.front() = to_windows_path(arguments.front());
    auto made = TRY(win32::create_suspended(
        {windows_command_line(arguments), command.environment.value_or(current_environment()),
         command.directory, input, output, error},
        arguments.front()));
    Child child;
    win32::set_kill_on_close(child.job_.get(), true);
    AssignProcessToJobObject(child.job_.get(), made.process.get());
    ResumeThread(made.thread.get());
    child.process_ = std::move(made.process);
    return child;
  }

  // Returns the exit status, or nothing if the child is still running.
  std::optional<int> wait(DWORD milliseconds) const {
    if (WaitForSingleObject(process_.get(), milliseconds) == WAIT_TIMEOUT) return std::nullopt;
    // cl leaves mspdbsrv running, which other compiles may be using.
    win32::set_kill_on_close(job_.get(), false);
    DWORD status = 1;
    GetExitCodeProcess(process_.get(), &status);
    return static_cast<int>(status);
  }

  void kill() const { TerminateJobObject(job_.get(), 1); }

  uint64_t memory_bytes() const {
    PROCESS_MEMORY_COUNTERS counters{};
    GetProcessMemoryInfo(process_.get(), &counters, sizeof counters);
    return counters.PeakWorkingSetSize;
  }

  uint64_t cpu_milliseconds() const {
    // wine does not know the CPU time of another process.
    if (win32::is_wine())
      return std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() -
                                                                   started_)
          .count();
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION times{};
    QueryInformationJobObject(job_.get(), JobObjectBasicAccountingInformation, &times, sizeof times, nullptr);
    return (times.TotalUserTime.QuadPart + times.TotalKernelTime.QuadPart) / 10'000;
  }

 private:
  win32::Handle job_{CreateJobObjectW(nullptr, nullptr)};
  win32::Handle process_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

// A file is used because a pipe can block the writer. It is removed when its last handle is closed.
Result<Fd> output_file() {
  std::wstring directory(MAX_PATH + 1, L'\0');
  directory.resize(GetTempPathW(directory.size(), directory.data()));
  const auto path = win32::narrow(directory) + "wheelmill-" + random_name();
  auto file =
      win32::own(CreateFileW(win32::long_path(path).c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr,
                             CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr));
  if (!file) return win32::fail_last("write", path);
  return Fd(_open_osfhandle(reinterpret_cast<intptr_t>(file.release()), O_BINARY));
}

Result<std::string> written_to(const Fd& file) {
  _lseek(file.get(), 0, SEEK_SET);
  return read_all(file.get());
}

}  // namespace

Result<int> run_child(const Command& command) {
  const auto child = TRY(Child::start(command, GetStdHandle(STD_INPUT_HANDLE),
                                      GetStdHandle(STD_OUTPUT_HANDLE), GetStdHandle(STD_ERROR_HANDLE)));
  return child.wait(INFINITE).value_or(1);
}

Result<Watched> watch_child(const Command& command, const std::function<bool(uint64_t bytes)>& may_continue) {
  constexpr DWORD watch_milliseconds = 100;
  const auto input = win32::open_null_device();
  const Fd output = TRY(output_file());
  const Fd error = TRY(output_file());
  const auto child =
      TRY(Child::start(command, input.get(), win32::handle_of(output.get()), win32::handle_of(error.get())));
  Watched watched;
  std::optional<int> status;
  while (!(status = child.wait(watch_milliseconds))) {
    watched.peak_bytes = std::max(watched.peak_bytes, child.memory_bytes());
    watched.was_stopped = watched.was_stopped || !may_continue(watched.peak_bytes);
    if (watched.was_stopped) child.kill();
  }
  watched.cpu_milliseconds = child.cpu_milliseconds();
  watched.captured = {*status, TRY(written_to(output)), TRY(written_to(error))};
  return watched;
}

}  // namespace wheelmill::compile
