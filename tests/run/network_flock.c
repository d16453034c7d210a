/* Preloaded, it makes flock behave as it does between two machines that share a directory over NFS. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int flock(int fd, int operation) {
  struct stat status;
  /* A lock on a directory is granted, and no other machine learns of it. */
  if (fstat(fd, &status) == 0 && S_ISDIR(status.st_mode)) return 0;
  const int access = fcntl(fd, F_GETFL) & O_ACCMODE;
  if (((operation & LOCK_EX) && access == O_RDONLY) || ((operation & LOCK_SH) && access == O_WRONLY)) {
    errno = EBADF;
    return -1;
  }
  return (int)syscall(SYS_flock, fd, operation);
}
