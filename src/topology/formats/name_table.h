/* Names, numbered in the order in which they first come. It holds no pointers but those of its
 * vectors, so it can be copied to another rank. */
#ifndef TOPOLOGY_FORMATS_NAME_TABLE_H
#define TOPOLOGY_FORMATS_NAME_TABLE_H

#include <hopstep/vector.h>

#define NO_NAME UINT32_MAX

/* A zeroed table is empty. */
typedef struct name_table {
    hop_vector
        keys; /* of uint64_t: a name that is a number, or the top bit and a place in `text` */
    hop_vector text;  /* of char; empty as long as all names are numbers */
    hop_vector slots; /* of uint32_t: a hash table of indices from 1 */
} name_table;

/* Whether the text is a whole number below 2^63, written as printf would. */
bool name_is_number(const char *name, uint64_t *number);

/* Sets `index` to the name's, which is the old count if the name is new. */
hop_status name_table_add(hop_scope *scope, name_table *names, const char *name, uint32_t *index);

uint32_t name_table_find(const name_table *names, const char *name);
void name_table_print(const name_table *names, uint32_t index, char *text, size_t size);
void name_table_free(hop_scope *scope, name_table *names);

#endif
