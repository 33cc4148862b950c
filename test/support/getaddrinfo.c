/* A stand-in for getaddrinfo, to be preloaded, with which no query leaves the machine.
 * A name that starts with "dead" fails after DEAD_NAME_MS. Any other is 127.0.0.1. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **result) {
  if (name && strncmp(name, "dead", 4) == 0) {
    long ms = atol(getenv("DEAD_NAME_MS"));
    struct timespec left = {ms / 1000, ms % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0) {
    }
    return EAI_AGAIN;
  }
  __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
  struct addrinfo numeric = {
      .ai_flags = AI_NUMERICHOST, .ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
  return real("127.0.0.1", service, &numeric, result);
}
