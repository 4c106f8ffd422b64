#include "measure/comparison.h"

#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "base/text.h"
#include "measure/statistics.h"

/* A run is timed once, and any run may lose a time slice. */
#define TIME_SLICE 0.01

typedef struct time_fields {
    const char *centre, *low, *high;
} time_fields;

static const time_fields compared_times[] = {
    {"time.median", "time.ci_low", "time.ci_high"},
    {"time.native.median", "time.native.ci_low", "time.native.ci_high"},
    {"time.slowest_pair.median", "time.slowest_pair.ci_low", "time.slowest_pair.ci_high"},
    {"time.run", "", ""},
};

/* The rows of one point in each file. */
typedef struct point {
    const char *name;
    row_list sides[SIDES];
} point;

/* A list that holds rows of both files has the old ones first. */
static point split(const comparison *self, const char *name, row_list rows)
{
    size_t old = 0;
    while (old < rows.count && rows.items[old]->fields == self->files[OLD].fields)
        old++;
    return (point){name, {{rows.items, old}, {rows.items + old, rows.count - old}}};
}

/* Appends an object that names the point, and returns it for more fields. */
static record add_entry(const comparison *self, json_t *list, const point *at)
{
    const record entry = {self->scope, json_object()};
    const double bytes = row_number(at->sides[at->sides[NEW].count > 0].items[0], "result.bytes");
    if (json_push(self->scope, list, entry.root) != HOP_OK)
        return (record){.scope = self->scope};
    record_text(&entry, "point", at->name);
    record_set(&entry, "bytes",
               bytes >= 0 && bytes < 0x1p63 ? json_integer((json_int_t)bytes) : json_null());
    return entry;
}

typedef struct estimate {
    double centre, low, high;
    size_t repeats;
} estimate;

/* Of several records the median, with an interval across them that takes in their own. Against a
 * single job that is their whole range, since the job may be like any of them. */
static estimate estimate_of(hop_scope *scope, row_list rows, const time_fields *time, bool as_range)
{
    double *const centres = hop_alloc(scope, 3 * rows.count, sizeof *centres);
    if (!centres)
        return (estimate){0};
    double *const lows = centres + rows.count, *const highs = lows + rows.count;
    estimate found = {0};
    for (size_t i = 0; i < rows.count; i++) {
        const double centre = row_number(rows.items[i], time->centre);
        if (!(centre > 0))
            continue;
        centres[found.repeats] = centre;
        lows[found.repeats] = fmin(centre, row_number(rows.items[i], time->low));
        highs[found.repeats++] = fmax(centre, row_number(rows.items[i], time->high));
    }
    if (found.repeats > 0) {
        const summary low = summarize(lows, found.repeats), high = summarize(highs, found.repeats);
        found.centre = median_of(centres, found.repeats);
        found.low = as_range ? low.min : low.ci_low;
        found.high = as_range ? highs[found.repeats - 1] : high.ci_high;
    }
    if (!*time->high)
        found.high = fmax(found.high, found.centre + TIME_SLICE);
    hop_free(scope, centres);
    return found;
}

static bool exceeds(const comparison *self, estimate one, estimate other)
{
    return one.low > other.high && one.centre > other.centre * (1 + self->tolerance);
}

static void compare_time(comparison *self, const point *at, const time_fields *time)
{
    const estimate old = estimate_of(self->scope, at->sides[OLD], time, at->sides[NEW].count == 1);
    const estimate new = estimate_of(self->scope, at->sides[NEW], time, at->sides[OLD].count == 1);
    if (old.repeats == 0 || new.repeats == 0)
        return;
    const bool slower = exceeds(self, new, old), quicker = exceeds(self, old, new);
    self->slower += slower;
    self->quicker += quicker;
    const record entry = add_entry(self, self->times, at);
    record_text(&entry, "field", time->centre);
    record_real(&entry, "old_seconds", old.centre);
    record_real(&entry, "new_seconds", new.centre);
    record_real(&entry, "ratio", new.centre / old.centre);
    record_text(&entry, "verdict", slower ? "slower" : quicker ? "quicker" : "same");
    record_set(&entry, "intervals", json_pack("[[ff][ff]]", old.low, old.high, new.low, new.high));
    record_set(&entry, "repeats",
               json_pack("[II]", (json_int_t)old.repeats, (json_int_t) new.repeats));
}

/* What a benchmark was asked for is no count, and its digest depends on where its data went. */
static bool is_count(const result_row *row, const char *field)
{
    const field_value *const value = row_at(row, field);
    if (strcmp(field, "digest") == 0)
        return value && !row_is_of_bench(row);
    return value && value->kind == VALUE_INTEGER &&
           (starts_with(field, "cost.") ||
            (starts_with(field, "result.") && !row_is_of_bench(row)));
}

/* Of the runs with one seed. */
static void compare_counts(const comparison *self, const point *at)
{
    if (at->sides[OLD].count == 0 || at->sides[NEW].count == 0)
        return;
    const result_row *const old = rows_newest(at->sides[OLD]);
    const result_row *const new = rows_newest(at->sides[NEW]);
    const char *field;
    json_t *unused;
    json_object_foreach (old->fields, field, unused) {
        if (!is_count(old, field) || !is_count(new, field) || rows_agree(old, new, field))
            continue;
        const record entry = add_entry(self, self->changed_counts, at);
        record_text(&entry, "seed", value_text_of(row_at(new, "seed")).text);
        record_text(&entry, "field", field);
        record_text(&entry, "old", value_text_of(row_at(old, field)).text);
        record_text(&entry, "new", value_text_of(row_at(new, field)).text);
    }
}

static void compare_point(comparison *self, const char *name, row_list rows, field_list seeds)
{
    const point at = split(self, name, rows);
    if (at.sides[OLD].count == 0 || at.sides[NEW].count == 0) {
        add_entry(self, self->only_in[at.sides[NEW].count > 0], &at);
        return;
    }
    self->points++;
    for (size_t i = 0; i < HOP_COUNT_OF(compared_times); i++)
        compare_time(self, &at, &compared_times[i]);
    const row_groups runs = rows_grouped(self->scope, rows, seeds);
    for (size_t i = 0; i < runs.count; i++) {
        const point run = split(self, name, runs.items[i]);
        compare_counts(self, &run);
    }
    hop_free(self->scope, runs.items);
}

/* The command, and its settings among `telling`. NULL after a failure. */
static const char *name_of(hop_scope *scope, const result_row *row, field_list telling)
{
    const char *name = hop_format(scope, "%s", value_text_of(row_at(row, "command")).text);
    for (size_t i = 0; name && i < telling.count; i++) {
        const char *const field = telling.items[i], *const dot = strchr(field, '.');
        const bool is_argument = !dot || strcmp(dot, ".spec") == 0;
        const value_text value = value_text_of(row_at(row, field));
        if (row_has(row, field) && is_argument)
            name = hop_format(scope, "%s %s", name, value.text);
        else if (row_flag(row, field))
            name = hop_format(scope, "%s %s", name, dot + 1);
        else if (row_has(row, field))
            name = hop_format(scope, "%s %s=%s", name, dot + 1, value.text);
    }
    return name;
}

static bool any_has(row_list rows, const char *field)
{
    for (size_t i = 0; i < rows.count; i++)
        if (row_has(rows.items[i], field))
            return true;
    return false;
}

/* Whether an option may be one that a version has added: it has one value, in one of the files. */
static bool is_of_one_version(const point *all, const char *option)
{
    const row_list old = all->sides[OLD], new = all->sides[NEW];
    return old.count > 0 && new.count > 0 &&
           !rows_agree(rows_newest(old), rows_newest(new), "machine.version") &&
           any_has(old, option) != any_has(new, option) && !rows_differ(old, option) &&
           !rows_differ(new, option);
}

/* For the rows of one algorithm: the fields that make a point, and those of its seeds. How the
 * program ran, such as its engine, matters only where one file has it in several ways. */
static hop_status list_fields(const comparison *self, row_list rows, hop_vector *settings,
                              hop_vector *seeds)
{
    const field_list fixed = FIELDS("algorithm", "topology.spec", "result.guest.spec",
                                    "result.from", "result.to", "dry_run", "machine.ranks",
                                    "machine.hosts", "machine.link.kind", "machine.link.ranks");
    const field_list ways =
        FIELDS("machine.engine", "machine.placement", "machine.transport", "machine.timed");
    const point all = split(self, NULL, rows);
    for (size_t i = 0; i < fixed.count; i++)
        HOP_TRY(fields_add(self->scope, settings, fixed.items[i]));
    for (size_t i = 0; i < ways.count; i++)
        if (rows_differ(all.sides[OLD], ways.items[i]) ||
            rows_differ(all.sides[NEW], ways.items[i]))
            HOP_TRY(fields_add(self->scope, settings, ways.items[i]));
    const char *field;
    json_t *unused;
    for (int side = OLD; side < SIDES; side++)
        json_object_foreach (self->files[side].fields, field, unused) {
            if (field_is_seed(field))
                HOP_TRY(fields_add(self->scope, seeds, field));
            else if (starts_with(field, "options.") && is_of_one_version(&all, field))
                hop_warn(self->scope, "only one version records %s, so points match without it",
                         field);
            else if (starts_with(field, "options."))
                HOP_TRY(fields_add(self->scope, settings, field));
        }
    return HOP_OK;
}

static size_t count_groups(hop_scope *scope, row_list rows, field_list fields)
{
    const row_groups groups = rows_grouped(scope, rows, fields);
    hop_free(scope, groups.items);
    return groups.count;
}

/* For the points' names: the settings that differ, but of the machine's only those that are needed
 * to tell the points apart. */
static hop_status list_telling(hop_scope *scope, row_list rows, field_list settings,
                               hop_vector *telling)
{
    HOP_TRY(fields_add(scope, telling, "algorithm"));
    HOP_TRY(fields_add(scope, telling, "topology.spec"));
    for (int of_machine = 0; of_machine < 2; of_machine++)
        for (const char *const *field = settings.items; field < settings.items + settings.count;
             field++) {
            if (starts_with(*field, "machine.") != of_machine || !rows_differ(rows, *field))
                continue;
            const size_t before = of_machine ? count_groups(scope, rows, fields_in(telling)) : 0;
            HOP_TRY(fields_add(scope, telling, *field));
            if (of_machine && count_groups(scope, rows, fields_in(telling)) == before)
                telling->count--;
        }
    return scope->status;
}

/* A ping-pong through the emulator's transport, which is all that version 0.1 had, is slower than a
 * bare one on the same link. */
static void warn_of_other_calls(const comparison *self, row_list rows)
{
    const point all = split(self, row_text(rows.items[0], "algorithm"), rows);
    const row_list old = all.sides[OLD], new = all.sides[NEW];
    if (all.name && strcmp(all.name, "link") == 0 && old.count > 0 && new.count > 0 &&
        row_has(old.items[0], "machine.timed") != row_has(new.items[0], "machine.timed"))
        hop_warn(self->scope, "one file's bench link is of version 0.1, which timed what "
                              "--transport neighbor times now");
}

static hop_status compare_algorithm(comparison *self, row_list rows)
{
    hop_scope *const scope = self->scope;
    hop_vector settings = {0}, seeds = {0}, telling = {0};
    HOP_TRY(list_fields(self, rows, &settings, &seeds));
    warn_of_other_calls(self, rows);
    HOP_TRY(list_telling(scope, rows, fields_in(&settings), &telling));
    HOP_TRY(fields_add(scope, &settings, "result.bytes"));
    const row_groups points = rows_grouped(scope, rows, fields_in(&settings));
    for (size_t i = 0; i < points.count; i++) {
        const char *const name = name_of(scope, points.items[i].items[0], fields_in(&telling));
        HOP_TRY(scope->status);
        compare_point(self, name, points.items[i], fields_in(&seeds));
    }
    return scope->status;
}

/* Those that the old file does not have too. */
static hop_status list_failures(const comparison *self, row_list failed)
{
    const field_list names = FIELDS("algorithm", "topology.spec");
    const row_groups groups = rows_grouped(
        self->scope, failed,
        FIELDS("machine.sweep.command", "command", "algorithm", "topology.spec", "result.bytes"));
    for (size_t i = 0; i < groups.count; i++) {
        const result_row *const row = groups.items[i].items[0];
        const char *const command = row_text(row, "machine.sweep.command");
        const point at =
            split(self, command ? command : name_of(self->scope, row, names), groups.items[i]);
        HOP_TRY(self->scope->status);
        if (at.sides[OLD].count == 0)
            add_entry(self, self->failed, &at);
    }
    return self->scope->status;
}

hop_status compare_files(comparison *self)
{
    hop_scope *const scope = self->scope;
    json_t **const lists[] = {&self->times, &self->changed_counts, &self->failed,
                              &self->only_in[OLD], &self->only_in[NEW]};
    for (size_t i = 0; i < HOP_COUNT_OF(lists); i++)
        *lists[i] = json_keep(scope, json_array());
    hop_vector good = {0}, failed = {0};
    for (int side = OLD; side < SIDES; side++)
        for (size_t i = 0; i < self->files[side].rows.count; i++) {
            const result_row *const row = self->files[side].rows.items[i];
            HOP_TRY(hop_vector_append(scope, row_failed(row) ? &failed : &good, &row, sizeof row));
        }
    HOP_TRY(list_failures(self, (row_list){failed.items, failed.count}));
    const row_groups algorithms =
        rows_grouped(scope, (row_list){good.items, good.count}, FIELDS("command", "algorithm"));
    for (size_t i = 0; i < algorithms.count; i++)
        HOP_TRY(compare_algorithm(self, algorithms.items[i]));
    return scope->status;
}
