#include "cli/digest.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "cli/files.h"

/* One rank would take longer over a larger file than all of them take to read it. */
enum { MOST_HASHED_BYTES = 256 << 20 };

static void add_text(XXH3_state_t *state, const char *text)
{
    XXH3_64bits_update(state, text, strlen(text) + 1);
}

static digest_text finish(const XXH3_state_t *state)
{
    digest_text out;
    snprintf(out.text, sizeof out.text, "%016" PRIx64, (uint64_t)XXH3_64bits_digest(state));
    return out;
}

static bool add_contents(XXH3_state_t *state, const char *path)
{
    FILE *const in = fopen(path, "rb");
    if (!in)
        return false;
    char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, in)) > 0;)
        XXH3_64bits_update(state, block, size);
    const bool whole = !ferror(in);
    fclose(in);
    return whole;
}

/* An input that many points share is read once, unless it changes. */
static bool add_file(XXH3_state_t *all, const char *path, const struct stat *about, json_t *known)
{
    char stamp[128];
    if (!S_ISREG(about->st_mode) || about->st_size > MOST_HASHED_BYTES) {
        snprintf(stamp, sizeof stamp, "%ju %jd %jd.%ld", (uintmax_t)about->st_ino,
                 (intmax_t)about->st_size, (intmax_t)about->st_mtim.tv_sec, about->st_mtim.tv_nsec);
        add_text(all, stamp);
        return true;
    }
    snprintf(stamp, sizeof stamp, "%ju %ju %jd %jd.%ld", (uintmax_t)about->st_dev,
             (uintmax_t)about->st_ino, (intmax_t)about->st_size, (intmax_t)about->st_ctim.tv_sec,
             about->st_ctim.tv_nsec);
    const char *const kept = json_string_value(json_object_get(known, stamp));
    if (kept) {
        add_text(all, kept);
        return true;
    }
    XXH3_state_t own = {0};
    XXH3_64bits_reset(&own);
    if (!add_contents(&own, path))
        return false;
    json_object_set_new(known, stamp, json_string(finish(&own).text));
    add_text(all, finish(&own).text);
    return true;
}

digest_text digest_inputs(hop_scope *scope, const invocation *call, const invocation *sweep,
                          json_t *known)
{
    hop_vector listed = {0};
    if (sweep)
        files_list(scope, sweep, &listed);
    const size_t of_sweep = listed.count;
    files_list(scope, call, &listed);
    const named_file *const files = listed.items;
    XXH3_state_t state = {0};
    XXH3_64bits_reset(&state);
    bool any = false;
    for (size_t i = 0; i < listed.count && scope->status == HOP_OK; i++) {
        /* The plan may change while a point stays. */
        if (files[i].is_output || (i < of_sweep && !files[i].option))
            continue;
        const char *const path = files[i].path;
        struct stat about;
        const bool added = stat(path, &about) == 0 && add_file(&state, path, &about, known);
        if (!added && errno == ENOMEM)
            hop_fail(scope, HOP_NO_RESOURCE, "out of memory for reading %s", path);
        else if (sweep && !added)
            hop_fail(scope, HOP_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
        else if (sweep && !S_ISREG(about.st_mode))
            hop_fail(scope, HOP_BAD_INPUT,
                     "%s is not a regular file, which a sweep needs to tell whether it has changed",
                     path);
        any = true;
    }
    return any ? finish(&state) : (digest_text){""};
}

digest_text digest_point(const invocation *call, const char *const *words, int ranks)
{
    XXH3_state_t state = {0};
    XXH3_64bits_reset(&state);
    char setting[64];
    snprintf(setting, sizeof setting, "%s %d %s", PACKAGE_VERSION, ranks, call->inputs.text);
    add_text(&state, setting);
    add_text(&state, call->tag ? call->tag : "");
    for (; *words; words++)
        add_text(&state, *words);
    return finish(&state);
}
