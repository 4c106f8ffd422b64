/* The libFuzzer program for the target that FUZZ_TARGET names. See `run` beside it. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char path[] = "./input-XXXXXX.txt"; /* the parsers take paths */
    static FILE *input;
    if (!input)
        input = fdopen(mkstemps(path, (int)strlen(".txt")), "w");
    if (pwrite(fileno(input), data, size, 0) != (ssize_t)size ||
        ftruncate(fileno(input), (off_t)size) != 0 || !try_input(getenv("FUZZ_TARGET"), path))
        abort();
    return 0;
}
