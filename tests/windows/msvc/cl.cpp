// Takes the place of cl.exe under wine. It hands its arguments to cl.py beside it, which is a Linux program.
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>

namespace {

namespace fs = std::filesystem;

template <class Function>
Function* wine_function(const char* library, const char* name) {
  return reinterpret_cast<Function*>(GetProcAddress(GetModuleHandleA(library), name));
}

std::string linux_path(const fs::path& path) {
  return wine_function<char*(const wchar_t*)>("kernel32", "wine_get_unix_file_name")(path.c_str());
}

void move_to_stream(const fs::path& file, std::ostream& stream) {
  if (fs::file_size(file) > 0) stream << std::ifstream(file, std::ios::binary).rdbuf();
  fs::remove(file);
}

int run_script() {
  std::array<wchar_t, MAX_PATH> self{};
  GetModuleFileNameW(nullptr, self.data(), self.size());
  const auto files = fs::temp_directory_path() / ("cl-" + std::to_string(GetCurrentProcessId()));
  const auto request = fs::current_path().wstring() + L"\n" + GetCommandLineW();
  std::ofstream(files, std::ios::binary)
      .write(reinterpret_cast<const char*>(request.data()), static_cast<std::streamsize>(request.size() * 2));

  const auto script = linux_path(fs::path(self.data()).replace_extension(".py"));
  const auto request_file = linux_path(files);
  const auto drive = linux_path("C:\\");
  std::array<const char*, 6> command{"/usr/bin/python3", "-IS", script.c_str(), request_file.c_str(),
                                     drive.c_str()};
  const int status = wine_function<int(const char**, int)>("ntdll", "__wine_unix_spawnvp")(command.data(), 1);

  _setmode(1, O_BINARY);
  move_to_stream(files, std::cout);
  move_to_stream(fs::path(files).replace_extension(".err"), std::cerr);
  return status;
}

}  // namespace

int main() {
  try {
    return run_script();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
