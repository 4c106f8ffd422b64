#include "engine/fixture.h"

#include <string.h>

#include "run/driver.h"

typedef struct call {
    phases *body;
    void *user;
} call;

static hop_status run_body(hop_run *run, void *data)
{
    (void)data;
    const call *const what = hop_run_user(run);
    return what->body(run, what->user);
}

static hop_status leave_to_the_test(hop_run *run, void *data)
{
    (void)run, (void)data;
    return HOP_OK;
}

static hop_status execute(driver *self, const run_request *request)
{
    HOP_TRY(driver_plan(self, request));
    HOP_TRY(driver_setup(self));
    HOP_TRY(driver_execute(self));
    HOP_TRY(driver_finish(self));
    return driver_verdict(self);
}

static hop_run *run_on(const hop_topology *topology, const char *line,
                       const hop_algorithm *algorithm)
{
    char *rest = NULL;
    const char *const spec = strtok_r(hop_format(test_scope, "%s", line), " ", &rest);
    hop_options options = {.scope = test_scope};
    assert_ok(options_declare(&options, run_options));
    assert_ok(options_declare(&options, topology_options));
    assert_ok(options_declare(&options, algorithm->options));
    for (char *name; (name = strtok_r(NULL, " ", &rest));) {
        char *value = strchr(name, '=');
        if (value)
            *value++ = '\0';
        assert_ok(options_set(&options, name, value));
    }
    const char *const host = hop_option_text(&options, "on");
    const run_request request = {.ranks = test_ranks,
                                 .algorithm = algorithm,
                                 .topology = topology ? topology : test_topology(spec),
                                 .host = host ? test_topology(host) : NULL,
                                 .options = &options};
    driver *const self = hop_alloc(test_scope, 1, sizeof *self);
    execute(self, &request);
    comm_agree(test_ranks);
    return &self->run;
}

hop_run *run_algorithm(const char *line, const hop_algorithm *algorithm)
{
    return run_on(NULL, line, algorithm);
}

hop_run *run_phases(const char *line, phases *body, void *user)
{
    return run_phases_on(NULL, line, body, user);
}

hop_run *run_phases_on(const hop_topology *topology, const char *line, phases *body, void *user)
{
    hop_algorithm *const algorithm = hop_alloc(test_scope, 1, sizeof *algorithm);
    *algorithm = (hop_algorithm){
        .name = "test", .user = &(call){body, user}, .run = run_body, .check = leave_to_the_test};
    return run_on(topology, line, algorithm);
}

uint64_t recorded(const hop_run *run, const char *path)
{
    assert_ok(test_scope->status);
    const json_t *const value = json_at(run->record.root, path);
    ck_assert_msg(json_is_integer(value), "the record has no number %s", path);
    return (uint64_t)json_integer_value(value);
}

uint64_t total_of(uint64_t mine)
{
    assert_ok(comm_reduce(test_ranks, HOP_SUM, &mine, 1));
    return mine;
}

void assert_rejected(const hop_run *run, const char *reason)
{
    ck_assert_int_eq(test_scope->status, HOP_FAILED);
    ck_assert(json_is_false(json_at(run->record.root, "verified")));
    ck_assert_msg(strstr(test_scope->message, reason), "%s", test_scope->message);
}
