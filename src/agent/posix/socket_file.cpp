#include "agent/posix/socket_file.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/files.hpp"
#include "base/os.hpp"

namespace wheelmill::agent {
namespace {

Result<Fd> open_socket_file(const std::string& file, bool serves) {
  const Fd held = TRY(open_file(parent_path(file), O_RDONLY | O_DIRECTORY));
  const auto path = os::short_path(held, parent_path(file), file_name(file));
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(&address.sun_path[0], sizeof address.sun_path - 1);
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  Fd end = os::open_socket(AF_UNIX);
  if (serves) unlink(path.c_str());
  const bool works = serves ? bind(end.get(), generic, sizeof address) == 0 &&
                                  chmod(path.c_str(), 0666) == 0 && listen(end.get(), SOMAXCONN) == 0
                            : connect(end.get(), generic, sizeof address) == 0;
  if (!works) return fail_errno("open", file);
  return end;
}

}  // namespace

Result<Fd> listen_at_path(const std::string& path) { return open_socket_file(path, true); }

Result<Fd> connect_to_path(const std::string& path) { return open_socket_file(path, false); }

}  // namespace wheelmill::agent
