#include "cli/sweep/fingerprint.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "cli/files.h"

typedef struct hasher {
    XXH3_state_t point, inputs;
    bool has_inputs;
    hop_scope *scope;
    json_t *digests;
} hasher;

static void add_text(XXH3_state_t *state, const char *text)
{
    XXH3_128bits_update(state, text, strlen(text) + 1);
}

static digest_text finish(const XXH3_state_t *state)
{
    const XXH128_hash_t hash = XXH3_128bits_digest(state);
    digest_text out;
    snprintf(out.text, sizeof out.text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return out;
}

static hop_status fail_to_read(const hasher *self, const char *path)
{
    return hop_fail(self->scope, HOP_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
}

static hop_status digest_file(const hasher *self, const char *path, digest_text *digest)
{
    FILE *const in = fopen(path, "rb");
    if (!in)
        return fail_to_read(self, path);
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, in)) > 0;)
        XXH3_128bits_update(&state, block, size);
    if (ferror(in))
        fail_to_read(self, path);
    fclose(in);
    *digest = finish(&state);
    return self->scope->status;
}

/* A large input that many points share is read once, unless it changes. */
static hop_status add_file(hasher *self, const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return fail_to_read(self, path);
    if (!S_ISREG(about.st_mode))
        return hop_fail(
            self->scope, HOP_BAD_INPUT,
            "%s is not a regular file, which a sweep needs to tell whether it has changed", path);
    char identity[128];
    snprintf(identity, sizeof identity, "%ju %ju %jd %jd.%ld", (uintmax_t)about.st_dev,
             (uintmax_t)about.st_ino, (intmax_t)about.st_size, (intmax_t)about.st_ctim.tv_sec,
             about.st_ctim.tv_nsec);
    const char *const known = json_string_value(json_object_get(self->digests, identity));
    digest_text digest;
    if (!known) {
        HOP_TRY(digest_file(self, path, &digest));
        json_object_set_new(self->digests, identity, json_string(digest.text));
    }
    add_text(&self->point, known ? known : digest.text);
    add_text(&self->inputs, known ? known : digest.text);
    self->has_inputs = true;
    return HOP_OK;
}

/* Of the sweep's own files only the plug-ins count: its plan may change while a point stays. */
static hop_status add_inputs(hasher *self, const invocation *call, bool with_arguments)
{
    hop_vector listed = {0};
    HOP_TRY(files_list(self->scope, call, &listed));
    const named_file *const files = listed.items;
    for (size_t i = 0; i < listed.count; i++)
        if (!files[i].is_output && (with_arguments || files[i].option))
            HOP_TRY(add_file(self, files[i].path));
    return HOP_OK;
}

fingerprint fingerprint_of(const invocation *sweep, command_line *line, const char *const *words,
                           json_t *digests)
{
    hasher self = {.scope = &line->scope, .digests = digests};
    XXH3_128bits_reset(&self.point);
    XXH3_128bits_reset(&self.inputs);
    char setting[64];
    snprintf(setting, sizeof setting, "%s %d", PACKAGE_VERSION, sweep->ranks->size);
    add_text(&self.point, setting);
    for (; *words; words++)
        add_text(&self.point, *words);
    if (line->call.tag)
        add_text(&self.point, line->call.tag);
    if (line->scope.status == HOP_OK && add_inputs(&self, &line->call, true) == HOP_OK)
        add_inputs(&self, sweep, false);
    return (fingerprint){self.has_inputs ? finish(&self.inputs) : (digest_text){""},
                         finish(&self.point)};
}
