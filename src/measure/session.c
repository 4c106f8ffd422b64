#include "measure/session.h"

#include "measure/statistics.h"

hop_status in_own_scope(const comm *outer, hop_status (*work)(const comm *ranks, void *user),
                        void *user)
{
    HOP_TRY(comm_agree(outer));
    hop_scope scope = {.listener = outer->scope->listener};
    comm ranks = *outer;
    ranks.scope = &scope;
    const hop_status status = work(&ranks, user);
    comm_agree(&ranks);
    scope_close(&scope);
    return scope.status == HOP_OK ? status
                                  : hop_fail(outer->scope, scope.status, "%s", scope.message);
}

static hop_status take_samples(const comm *ranks, const timed_operation *operation, double *samples,
                               uint64_t count)
{
    HOP_TRY(comm_agree(ranks));
    for (uint64_t i = 0; i < count && operation->run; i++) {
        if (!operation->paces_itself)
            HOP_TRY(comm_agree(ranks));
        const double start = seconds_now();
        HOP_TRY(operation->run(operation->user));
        const double seconds = seconds_now() - start;
        if (samples)
            samples[i] = seconds / operation->repeats;
        if (seconds > 0.001)
            hop_progress(ranks->scope, "iteration", (double)i, (double)count);
    }
    return HOP_OK;
}

static void record_figures(const record *out, const trial *size, double *samples)
{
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
    record_real(out, "bytes_per_second", (double)size->words * sizeof(hop_word) / times.median);
    if (size->keeps_samples)
        record_set(out, "samples", in_order);
}

hop_status sample_operation(const comm *ranks, const trial *size, const timed_operation *operation,
                            json_t **figures)
{
    double *const samples = hop_alloc(ranks->scope, size->iterations, sizeof *samples);
    if (!samples)
        return HOP_NO_RESOURCE;
    HOP_TRY(take_samples(ranks, operation, NULL, size->warmup));
    operation->reset(operation->user);
    HOP_TRY(take_samples(ranks, operation, samples, size->iterations));
    HOP_TRY(comm_reduce_reals(ranks, HOP_MAX, samples, size->iterations));
    *figures = json_keep(ranks->scope, json_object());
    record_figures(&(record){ranks->scope, *figures}, size, samples);
    hop_free(ranks->scope, samples);
    return ranks->scope->status;
}

hop_status trial_record(const record *run, const trial *size, json_t *figures, record *out)
{
    HOP_TRY(record_open(run->scope, "bench", out));
    const char *key;
    json_t *value;
    json_object_foreach (run->root, key, value)
        if (!json_object_get(out->root, key))
            record_set(out, key, json_deep_copy(value));
    json_object_del(json_at(out->root, "options"), "words");
    record_count(out, "result.bytes", size->words * sizeof(hop_word));
    record_count(out, "result.iterations", size->iterations);
    record_count(out, "result.warmup", size->warmup);
    record_set(out, "time", json_incref(figures));
    return run->scope->status;
}
