#include "topology/families/sizes.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <hopstep/bits.h>

#include "base/number.h"
#include "topology/spec.h"

hop_status spec_refuse(const hop_spec *spec, const char *format, ...)
{
    char problem[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    const hop_family *const family = spec->family;
    return hop_fail(hop_spec_scope(spec), HOP_BAD_INPUT, "%s:%.200s: %s%s%s", family->name,
                    spec->text, problem, family->example ? ", as in " : "",
                    family->example ? family->example : "");
}

hop_status hop_spec_number(const hop_spec *spec, uint64_t least, uint64_t most, uint64_t *number)
{
    if (parse_unsigned(spec->text, number) == NUMBER_OK && *number >= least && *number <= most)
        return HOP_OK;
    return spec_refuse(spec, "%s must be a whole number from %" PRIu64 " to %" PRIu64,
                       spec->family->parameters ? spec->family->parameters : "the size", least,
                       most);
}

unsigned spec_read_sizes(const hop_spec *spec, uint64_t *sizes, unsigned most)
{
    const char *text = spec->text;
    for (unsigned count = 0; count < most && isdigit((unsigned char)*text);) {
        char *end = NULL;
        sizes[count] = count_sum(strtoull(text, &end, 10), 0);
        if (sizes[count++] == 0)
            break;
        if (tolower((unsigned char)*end) != 'x')
            return *end ? 0 : count;
        text = end + 1;
    }
    return 0;
}

hop_status spec_create_side(const hop_spec *spec, hop_id least, hop_id most, hop_shape *shape)
{
    shape->data = hop_alloc(hop_spec_scope(spec), 1, sizeof(hop_id));
    return shape->data ? hop_spec_number(spec, least, most, shape->data) : HOP_NO_RESOURCE;
}

void describe_side(const void *data, hop_facts *facts)
{
    facts->side = side_of(data);
}

void word_label(const hop_id *word, unsigned length, hop_id alphabet, char *text, size_t size)
{
    for (size_t i = 0, used = 0; i < length && used < size; i++)
        used +=
            (size_t)(alphabet <= 26
                         ? snprintf(text + used, size - used, "%c", (char)('a' + word[i]))
                         : snprintf(text + used, size - used, "%s%" PRIu64, i ? "." : "", word[i]));
}
