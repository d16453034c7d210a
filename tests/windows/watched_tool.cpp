// Goes in the place of cicc.exe or ptxas.exe, and runs the real tool, which is beside it as NAME.real.
//
// It logs the start and the end of each run in TOOL_LOG. It waits while the file TOOL_HOLD-NAME exists. ptxas
// also gets the arguments in TOOL_EXTRA, which is an input that no cache key covers.
#include <windows.h>

#include <array>
#include <string>

namespace {

std::wstring variable(const wchar_t* name) {
  std::array<wchar_t, MAX_PATH> value{};
  GetEnvironmentVariableW(name, value.data(), value.size());
  return value.data();
}

// Each event is a file, because appending to one file is not atomic under wine.
void log_event(const std::wstring& event) {
  LARGE_INTEGER now{};
  QueryPerformanceCounter(&now);
  const auto name = variable(L"TOOL_LOG") + L"\\" + std::to_wstring(now.QuadPart) + L" " + event;
  CloseHandle(CreateFileW(name.c_str(), GENERIC_WRITE, 0, nullptr, CREATE_ALWAYS, 0, nullptr));
}

}  // namespace

int main() {
  std::array<wchar_t, MAX_PATH> self{};
  GetModuleFileNameW(nullptr, self.data(), self.size());
  std::wstring path = self.data();
  path.erase(path.rfind(L'.'));
  const auto tool = path.substr(path.rfind(L'\\') + 1);

  log_event(L"start " + tool);
  while (GetFileAttributesW((variable(L"TOOL_HOLD") + L"-" + tool).c_str()) != INVALID_FILE_ATTRIBUTES)
    Sleep(20);
  auto command = GetCommandLineW() + (tool == L"ptxas" ? L" " + variable(L"TOOL_EXTRA") : L"");
  STARTUPINFOW start{};
  start.cb = sizeof start;
  PROCESS_INFORMATION process{};
  DWORD status = 1;
  if (CreateProcessW((path + L".real").c_str(), command.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr,
                     &start, &process) != 0) {
    WaitForSingleObject(process.hProcess, INFINITE);
    GetExitCodeProcess(process.hProcess, &status);
  }
  log_event(L"end " + tool);
  return static_cast<int>(status);
}
