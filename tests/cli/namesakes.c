/* A plug-in whose options have the names and letters of global ones. It reports what it read. */
#include <hopstep/plugin.h>

#ifndef OTHER
#define OTHER "other"
#endif

static hop_status idle(hop_run *run, void *data)
{
    (void)run, (void)data;
    return HOP_OK;
}

static hop_status report(hop_run *run, void *data)
{
    (void)data;
    const hop_options *const options = hop_run_options(run);
    hop_result_real(run, "jitter", hop_option_real(options, "jitter"));
    hop_result_int(run, "seed", (int64_t)hop_option_count(options, "seed"));
    hop_result_int(run, "trace", hop_option_given(options, "trace"));
    hop_result_int(run, "height", (int64_t)hop_option_count(options, "height"));
    hop_result_text(run, "ports", hop_option_text(options, "ports"));
    return HOP_OK;
}

static const hop_algorithm namesakes = {
    .size = sizeof(hop_algorithm),
    .name = "namesakes",
    .options = (const hop_option[]){{.name = "jitter", .kind = HOP_REAL, .help = "its own jitter"},
                                    {.name = "seed", .kind = HOP_COUNT, .fallback = "7"},
                                    {.name = "trace", .kind = HOP_FLAG},
                                    {.name = "output", .kind = HOP_TEXT, .help = "its own output"},
                                    {.name = "version", .kind = HOP_COUNT},
                                    {.name = "height", .kind = HOP_COUNT, .letter = 'h'},
                                    {.name = OTHER, .kind = HOP_TEXT},
                                    {0}},
    .run = idle,
    .check = report,
};

static const hop_algorithm *const algorithms[] = {&namesakes, NULL};
HOP_PLUGIN(.algorithms = algorithms);
