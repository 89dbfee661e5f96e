// Preloaded into a hook, this makes every path under $FAULT_PATH fail as $FAULT says:
//   hang: calls never return    deny: EACCES    read-only: writes get EROFS    full: files are made, and hold nothing
//   slow: a file takes a while to open          busy: the first renames get EBUSY, as on Windows
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int has(const char *fault, const char *path) {
  const char *under = getenv("FAULT_PATH");
  return path && under && strncmp(path, under, strlen(under)) == 0 && strcmp(getenv("FAULT"), fault) == 0;
}

static int fails(const char *path, int isWrite) {
  while (has("hang", path)) pause();
  if (has("deny", path)) return errno = EACCES;
  if (isWrite && has("read-only", path)) return errno = EROFS;
  return 0;
}

int open64(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  int mode = va_arg(rest, int), isWrite = (flags & O_ACCMODE) != O_RDONLY;
  if (fails(path, isWrite)) return -1;
  if (has("slow", path)) usleep(300000);
  int fd = REAL(open64)(path, flags, mode);
  if (fd < 0 || !isWrite || !has("full", path)) return fd;
  close(fd);
  return REAL(open64)("/dev/full", O_WRONLY);
}

int scandir64(const char *path, struct dirent64 ***list, int (*keep)(const struct dirent64 *),
              int (*order)(const struct dirent64 **, const struct dirent64 **)) {
  return fails(path, 0) ? -1 : REAL(scandir64)(path, list, keep, order);
}

// Other builds of Node call them by these names, which on a 64-bit system mean the same.
int open(const char *, int, ...) __attribute__((alias("open64")));
int scandir(const char *path, struct dirent ***list, int (*keep)(const struct dirent *),
            int (*order)(const struct dirent **, const struct dirent **)) {
  return fails(path, 0) ? -1 : REAL(scandir)(path, list, keep, order);
}

long syscall(long number, ...) {
  long a[6];
  va_list rest;
  va_start(rest, number);
  for (int i = 0; i < 6; i++) a[i] = va_arg(rest, long);
  if (number == SYS_statx && fails((const char *)a[1], 0)) return -1;
  return REAL(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

int rename(const char *from, const char *to) {
  static int refusals;
  if (has("busy", to) && refusals++ < 3) return errno = EBUSY, -1;
  return fails(to, 1) ? -1 : REAL(rename)(from, to);
}

int mkdir(const char *path, mode_t mode) { return fails(path, 1) ? -1 : REAL(mkdir)(path, mode); }
int unlink(const char *path) { return fails(path, 1) ? -1 : REAL(unlink)(path); }
