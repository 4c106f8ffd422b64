#include "output/trace/trace_files.h"

#include <math.h>

#include <hopstep/bits.h>

#include "base/text.h"
#include "io/file.h"
#include "output/layout.h"
#include "output/trace/writers.h"

const hop_option trace_options[] = {
    {"trace", HOP_OUTPUT_FILE, "FILE",
     .help = "write what happened: .jsonl (a line a hop), .txt (to read) or .html (a replay)"},
    {"timeline", HOP_OUTPUT_FILE, "FILE",
     .help = "write when each rank computed and exchanged, as JSON for Perfetto"},
    {0},
};

static const struct trace_form {
    const char *ending;
    hop_status (*write)(FILE *out, const traced_run *run);
} forms[] = {
    {".jsonl", trace_write_lines},
    {".txt", trace_write_text},
    {".html", trace_write_replay},
    {"/dev/stdout", trace_write_text},
};

static const struct trace_form *form_of(const char *path)
{
    for (size_t i = 0; i < HOP_COUNT_OF(forms); i++)
        if (ends_with(path, forms[i].ending))
            return &forms[i];
    return NULL;
}

hop_status trace_files_check(const driver *run)
{
    const network *const net = &run->run.network;
    const char *const path = hop_option_text(run->request.options, "trace");
    if (path && !form_of(path))
        return hop_fail(net->scope, HOP_BAD_INPUT,
                        "--trace %s: the name must end with .jsonl, .txt or .html", path);
    if (path && form_of(path)->write == trace_write_replay) {
        HOP_TRY(layout_require_fit(net->scope, topology_intact(net->topology)));
        net->trace->lower_limit = REPLAY_MOST_EVENTS;
        net->trace->wants_waits = true;
    }
    return HOP_OK;
}

static bool shapes_run(const hop_option *option)
{
    return !option->unrecorded && option->kind != HOP_OUTPUT_FILE;
}

static hop_status write_trace(const driver *run, const char *path, const char *failure)
{
    const network *const net = &run->run.network;
    const traced_run traced = {
        .scope = net->scope,
        .title = hop_format(net->scope, "%s on %s%s", run->run.algorithm->name, net->topology->spec,
                            options_as_typed(run->request.options, shapes_run)),
        .failure = failure,
        .topology = net->topology,
        .events = net->trace->events.items,
        .count = net->trace->events.count,
        .down = &net->model.faults.down,
        .buffer = net->flow.buffer,
        .vcs = net->flow.vcs,
    };
    output_file *file = NULL;
    HOP_TRY(net->scope->status);
    HOP_TRY(file_create(net->scope, path, &file));
    HOP_TRY(form_of(path)->write(file->stream, &traced));
    return file_commit(file);
}

/* The Trace Event Format: a thread for each rank, and complete events in microseconds. */
static hop_status write_timeline(const driver *run, const char *path)
{
    output_file *file = NULL;
    HOP_TRY(file_create(run->run.network.scope, path, &file));
    FILE *const out = file->stream;
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
          "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"hopstep\"}}",
          out);
    for (int rank = 0; rank < run->request.ranks->size; rank++)
        fprintf(out,
                ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":%d,"
                "\"args\":{\"name\":\"rank %d\"}}",
                rank + 1, rank);
    for (size_t i = 0; i < run->timeline_length; i++) {
        const timeline_span *const span = &run->timeline[i];
        /* Rounded first, since spans that overlap by a nanosecond would be dropped. */
        const double start = round(span->start * 1e9), end = round(span->end * 1e9);
        fprintf(out,
                ",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":1,\"tid\":%d,\"ts\":%.3f,\"dur\":%.3f}",
                span->exchanging ? "exchange" : "compute", span->rank + 1, start / 1e3,
                (end - start) / 1e3);
    }
    fputs("\n]}\n", out);
    return file_commit(file);
}

hop_status trace_files_write(const driver *run, const char *failure)
{
    const char *const trace_path = hop_option_text(run->request.options, "trace");
    const char *const timeline_path = hop_option_text(run->request.options, "timeline");
    if (trace_path)
        HOP_TRY(trace_collect(&run->run.network));
    if (run->request.ranks->rank != 0)
        return HOP_OK;
    if (trace_path && !failure && run->run.rejected)
        failure = hop_format(run->run.network.scope, "the answer is wrong: %s", run->run.rejection);
    if (trace_path)
        HOP_TRY(write_trace(run, trace_path, failure));
    return run->timeline ? write_timeline(run, timeline_path) : HOP_OK;
}
