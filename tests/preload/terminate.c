/* Raises SIGTERM in the middle of METIS: when that draws its first random number. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

int rand(void)
{
    Dl_info caller;
    if (dladdr(__builtin_return_address(0), &caller) &&
        (strstr(caller.dli_fname, "metis") || strstr(caller.dli_fname, "GKlib")))
        raise(SIGTERM);
    return ((int (*)(void))dlsym(RTLD_NEXT, "rand"))();
}
