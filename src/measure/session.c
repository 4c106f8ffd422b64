#include "measure/session.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include <hopstep/bits.h>

#include "measure/statistics.h"

#define SHOWS_PROGRESS 0.001 /* seconds of a run, beside which that costs nothing */

static hop_status override_option(hop_options *options, const char *name, uint64_t count)
{
    options_value(options, name)->given = (hop_vector){0};
    const char *const text = hop_format(options->scope, "%" PRIu64, count);
    return text ? options_set(options, name, text) : HOP_NO_RESOURCE;
}

static hop_status copy_options(session *self)
{
    const hop_options *const given = self->request->options;
    HOP_TRY(options_copy(self->ranks->scope, given, &self->options));
    if (self->seed_offset > 0)
        HOP_TRY(override_option(&self->options, "seed",
                                hop_option_count(given, "seed") + self->seed_offset));
    if (self->size.bytes == 0)
        return HOP_OK;
    const size_t unit = strcmp(self->size_option, "words") == 0 ? sizeof(hop_word) : 1;
    return override_option(&self->options, self->size_option, self->size.bytes / unit);
}

hop_status session_plan(const comm *ranks, void *bench)
{
    session *const self = bench;
    self->ranks = ranks;
    HOP_TRY(copy_options(self));
    run_request run = *self->request;
    run.ranks = ranks;
    run.options = &self->options;
    if (self->size.bytes == 0)
        return driver_plan(&self->run, &run);
    HOP_TRY(driver_estimate(&self->run, &run));
    const char *const what =
        hop_format(ranks->scope, "%s on %s with values of %" PRIu64 " bytes (see -m)",
                   run.algorithm->name, run.topology->spec, self->size.bytes);
    return what ? driver_require_memory(&self->run, what) : HOP_NO_RESOURCE;
}

hop_status session_set_up(const comm *ranks, session *bench)
{
    HOP_TRY(session_plan(ranks, bench));
    return driver_setup(&bench->run);
}

hop_status session_link_kind(const session *bench, link_kind *kind)
{
    const network *const net = &bench->run.run.network;
    uint64_t most[] = {net->placement.local_count, SAME_RANK};
    for (int peer = 0; peer < net->exchange.peer_count; peer++)
        most[1] = hop_max(most[1], link_kind_between(bench->ranks->machine, bench->ranks->rank,
                                                     net->exchange.peers[peer]));
    HOP_TRY(comm_reduce(bench->ranks, HOP_MAX, most, HOP_COUNT_OF(most)));
    *kind = most[0] > 1 || net->reference_only ? EMULATED : (link_kind)most[1];
    return HOP_OK;
}

/* A rank that is told to stop plays on until the next vote, since its peer waits for it. */
static hop_status repeat(const comm *ranks, const timed_operation *operation, double *samples,
                         uint64_t count)
{
    const bool is_paced = operation->paces_itself;
    HOP_TRY(comm_agree(ranks));
    if (!operation->run)
        return HOP_OK;
    if (is_paced && samples) /* the ranks leave the vote at different times */
        HOP_TRY(operation->run(operation->user));
    double start = seconds_now(), took = INFINITY;
    for (uint64_t i = 0; i < count; i++) {
        if (operation->prepare)
            operation->prepare(operation->user);
        if (!is_paced) {
            HOP_TRY(comm_agree(ranks));
            start = seconds_now();
        }
        HOP_TRY(operation->run(operation->user));
        if (operation->is_unclocked && took < SHOWS_PROGRESS)
            continue;
        const double end = seconds_now();
        took = end - start;
        if (samples && !operation->is_unclocked)
            samples[i] = took / operation->repeats;
        if (took >= SHOWS_PROGRESS)
            hop_progress(ranks->scope, "iteration", (double)i, (double)count);
        start = end;
    }
    return HOP_OK;
}

/* Whatever the warm-up, one run comes before the first sample: it makes the connections, and
 * touches the memory. */
hop_status take_samples(const comm *ranks, const trial *size, const timed_operation *operation,
                        double *samples)
{
    explicit_bzero(samples, size->iterations * sizeof *samples);
    HOP_TRY(repeat(ranks, operation, NULL, hop_max(size->warmup, !operation->paces_itself)));
    operation->reset(operation->user);
    return repeat(ranks, operation, samples, size->iterations);
}

hop_status figures_of(const comm *ranks, const trial *size, double *samples, json_t **figures)
{
    HOP_TRY(comm_reduce_reals(ranks, HOP_MAX, samples, size->iterations));
    *figures = json_keep(ranks->scope, json_object());
    const record *const out = &(record){ranks->scope, *figures};
    json_t *const in_order = size->keeps_samples ? json_array() : NULL;
    for (size_t i = 0; in_order && i < size->iterations; i++)
        json_push(out->scope, in_order, json_real(samples[i]));
    const summary times = summarize(samples, size->iterations);
    record_real(out, "median", times.median);
    record_real(out, "ci_low", times.ci_low);
    record_real(out, "ci_high", times.ci_high);
    record_real(out, "min", times.min);
    record_real(out, "mean", times.mean);
    record_real(out, "p99", times.p99);
    if (size->bytes > 0)
        record_real(out, "bytes_per_second", (double)size->bytes / times.median);
    if (size->keeps_samples)
        record_set(out, "samples", in_order);
    return ranks->scope->status;
}

hop_status sample_operation(const comm *ranks, const trial *size, const timed_operation *operation,
                            json_t **figures)
{
    double *const samples = hop_alloc(ranks->scope, size->iterations, sizeof *samples);
    if (!samples)
        return HOP_NO_RESOURCE;
    HOP_TRY(take_samples(ranks, size, operation, samples));
    HOP_TRY(figures_of(ranks, size, samples, figures));
    hop_free(ranks->scope, samples);
    return HOP_OK;
}

const char *transport_calls(const hop_options *options)
{
    return option_is(options, "transport", "p2p") ? NONBLOCKING_CALLS : "MPI_Neighbor_alltoallw";
}

void record_timed(const record *out, link_kind kind, const char *calls)
{
    record_text(out, "machine.link.kind", link_kind_name(kind));
    record_text(out, "machine.timed", kind == EMULATED ? "the emulator" : calls);
    if (kind != EMULATED)
        record_text(out, "machine.engine", "direct");
}

hop_status trial_record(const session *bench, const record *run, json_t *figures, record *out)
{
    const trial *const size = &bench->size;
    HOP_TRY(record_open(run->scope, "bench", out));
    const char *key;
    json_t *value;
    json_object_foreach (run->root, key, value)
        if (!json_object_get(out->root, key))
            record_set(out, key, json_deep_copy(value));
    if (size->bytes > 0) {
        json_object_del(json_at(out->root, "options"), bench->size_option);
        record_count(out, "result.bytes", size->bytes);
    }
    record_count(out, "result.iterations", size->iterations);
    record_count(out, "result.warmup", size->warmup);
    record_set(out, "time", json_incref(figures));
    return run->scope->status;
}
