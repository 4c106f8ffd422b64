#include "output/units.h"

#include <string.h>

#include <hopstep/bits.h>

#include "base/text.h"

field_unit unit_of(const char *field)
{
    static const char *const in_steps[] = {"result.latency.", "result.wait.", "result.finish",
                                           "result.handover"};
    if (strstr(field, "per_second"))
        return strstr(field, "bytes") ? UNIT_BYTES_PER_SECOND : UNIT_NONE;
    if (ends_with(field, "ratio") || strstr(field, "error"))
        return UNIT_NONE;
    if (starts_with(field, "time.") || strstr(field, "seconds"))
        return UNIT_SECONDS;
    for (size_t i = 0; i < HOP_COUNT_OF(in_steps); i++)
        if (starts_with(field, in_steps[i]))
            return UNIT_STEPS;
    return ends_with(field, "bytes") ? UNIT_BYTES : UNIT_NONE;
}

const char *unit_name_for(const char *field)
{
    static const char *const names[] = {NULL, "steps", "s", NULL, NULL};
    return strstr(field, "seconds") ? NULL : names[unit_of(field)];
}
