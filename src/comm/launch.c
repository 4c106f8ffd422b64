#include "comm/launch.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <hopstep/bits.h>

#include "base/number.h"

/* Open MPI leaks while it starts, and unloads its modules when it ends, after which their leaks
 * cannot be told from ours. So the leak sanitizer watches only the time between. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define IF_SANITIZED(call) (call)
#else
#define IF_SANITIZED(call) ((void)0)
#endif

/* The innermost launcher first: an mpirun inside a Slurm job passes Slurm's variables on. */
static const struct {
    const char *rank, *size;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
};

/* -1 if the variable holds no such number. */
static int number_in(const char *variable)
{
    const char *const text = getenv(variable);
    uint64_t value;
    return text && parse_unsigned(text, &value) == NUMBER_OK && value <= INT_MAX ? (int)value : -1;
}

launch launch_detect(void)
{
    for (size_t i = 0; i < HOP_COUNT_OF(launchers); i++) {
        const launch found = {true, number_in(launchers[i].rank), number_in(launchers[i].size)};
        if (found.rank >= 0 && found.size > 0)
            return found;
    }
    const int rank = number_in("PMIX_RANK"); /* PMIx has no variable for the size */
    return (launch){.by_launcher = rank >= 0, .rank = rank > 0 ? rank : 0, .size = 1};
}

static bool user_chose_transport(void)
{
    const char *const home = getenv("HOME");
    char file[PATH_MAX];
    snprintf(file, sizeof file, "%s/.openmpi/mca-params.conf", home ? home : "");
    return getenv("OMPI_MCA_pml") || getenv("OMPI_MCA_mtl") || getenv("OMPI_MCA_btl") ||
           access(file, F_OK) == 0;
}

/* Open MPI spends most of its start-up on a daemon that a lone process does not need, and on
 * looking for fabrics that a job on one host does not use. Other libraries ignore all this. */
static void shorten_start_up(const launch *started)
{
    if (!started->by_launcher)
        setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    if (!started->by_launcher && number_in("OMPI_MCA_ess_singleton_isolated") == 1) {
        /* All such processes would share one directory, and remove it under each other. Only
         * MPI-IO's shared file pointers would need it, and they are not used. */
        setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
    }
    const bool one_host =
        !started->by_launcher || number_in("OMPI_COMM_WORLD_LOCAL_SIZE") == started->size;
    if (!one_host || user_chose_transport())
        return;
    setenv("OMPI_MCA_pml", "ob1", 0);
    if (!started->by_launcher)
        setenv("OMPI_MCA_btl", "self", 0);
}

hop_status launch_start(hop_scope *scope, const launch *started, comm *ranks)
{
    shorten_start_up(started);
    IF_SANITIZED(__lsan_disable());
    MPI_Init(NULL, NULL);
    IF_SANITIZED(__lsan_enable());
    *ranks = comm_attach(scope, MPI_COMM_WORLD);
    if (ranks->size > 1 || (started->size == 1 && started->rank == 0))
        return HOP_OK;
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(library, &length);
    return hop_fail(scope, HOP_BAD_INPUT,
                    "the launcher started separate copies, not one job; this hopstep was "
                    "built with %.*s, so use that library's mpirun, or srun with the --mpi "
                    "option that it needs",
                    (int)strcspn(library, ",\n"), library);
}

void launch_end(void)
{
    /* mpirun kills the other ranks as soon as one exits with a failure. */
    MPI_Barrier(MPI_COMM_WORLD);
    IF_SANITIZED(__lsan_do_leak_check());
    MPI_Finalize();
}
