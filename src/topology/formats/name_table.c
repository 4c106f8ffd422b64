#include "topology/formats/name_table.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/number.h"

#define IS_TEXT (UINT64_C(1) << 63)
enum { LEAST_SLOTS = 64 };

bool name_is_number(const char *name, uint64_t *number)
{
    return (*name != '0' || !name[1]) && *name != '+' &&
           parse_unsigned(name, number) == NUMBER_OK && *number < IS_TEXT;
}

static const char *text_of(const name_table *names, uint64_t key)
{
    return key & IS_TEXT ? (const char *)names->text.items + (key - IS_TEXT) : NULL;
}

/* The slot that holds a name, or the empty one where it belongs. A number has no `text`. */
static uint32_t *slot_of(const name_table *names, const char *text, uint64_t number)
{
    const uint64_t *const keys = names->keys.items;
    uint32_t *const slots = names->slots.items;
    for (uint64_t at = text ? XXH3_64bits(text, strlen(text)) : hop_hash(0, number);; at++) {
        uint32_t *const slot = &slots[at & (names->slots.count - 1)];
        if (*slot == 0)
            return slot;
        const uint64_t key = keys[*slot - 1];
        if (text ? (key & IS_TEXT) && strcmp(text_of(names, key), text) == 0 : key == number)
            return slot;
    }
}

static hop_status grow(hop_scope *scope, name_table *names)
{
    const size_t count = names->slots.count ? 2 * names->slots.count : LEAST_SLOTS;
    hop_free(scope, names->slots.items);
    names->slots = (hop_vector){hop_alloc(scope, count, sizeof(uint32_t)), count, count};
    if (!names->slots.items)
        return HOP_NO_RESOURCE;
    const uint64_t *const keys = names->keys.items;
    for (uint32_t i = 0; i < names->keys.count; i++)
        *slot_of(names, text_of(names, keys[i]), keys[i]) = i + 1;
    return HOP_OK;
}

hop_status name_table_add(hop_scope *scope, name_table *names, const char *name, uint32_t *index)
{
    if (2 * names->keys.count >= names->slots.count)
        HOP_TRY(grow(scope, names));
    uint64_t number = 0;
    const char *const text = name_is_number(name, &number) ? NULL : name;
    uint32_t *const slot = slot_of(names, text, number);
    if (*slot == 0) {
        const uint64_t key = text ? IS_TEXT | names->text.count : number;
        HOP_TRY(hop_vector_append(scope, &names->keys, &key, sizeof key));
        if (text) {
            char *const copy = hop_vector_extend(scope, &names->text, strlen(text) + 1, 1);
            if (!copy)
                return HOP_NO_RESOURCE;
            memcpy(copy, text, strlen(text) + 1);
        }
        *slot = (uint32_t)names->keys.count;
    }
    *index = *slot - 1;
    return HOP_OK;
}

uint32_t name_table_find(const name_table *names, const char *name)
{
    uint64_t number = 0;
    const char *const text = name_is_number(name, &number) ? NULL : name;
    return names->slots.count ? *slot_of(names, text, number) - 1 : NO_NAME;
}

void name_table_print(const name_table *names, uint32_t index, char *text, size_t size)
{
    const uint64_t key = ((const uint64_t *)names->keys.items)[index];
    if (key & IS_TEXT)
        snprintf(text, size, "%s", text_of(names, key));
    else
        snprintf(text, size, "%" PRIu64, key);
}

void name_table_free(hop_scope *scope, name_table *names)
{
    hop_vector_free(scope, &names->keys);
    hop_vector_free(scope, &names->text);
    hop_vector_free(scope, &names->slots);
}
