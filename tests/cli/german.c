/* A host program with a German locale. It executes its arguments through the library, or with
 * AS_PROGRAM through hop_main, and fails if it does not have its decimal comma afterwards. */
#include <locale.h>
#include <stdio.h>

#include <hopstep/hopstep.h>

static int execute(int argc, char **argv)
{
#ifdef AS_PROGRAM
    return hop_main(argc, argv, NULL);
#else
    MPI_Init(&argc, &argv);
    hop_context *const context = hop_context_create(MPI_COMM_WORLD);
    const hop_status status = hop_execute(context, (const char *const *)argv + 1);
    fputs(hop_context_records(context), stdout);
    fputs(hop_context_message(context), stderr);
    hop_context_destroy(context);
    MPI_Finalize();
    return (int)status;
#endif
}

int main(int argc, char **argv)
{
    if (!setlocale(LC_ALL, "de_DE.UTF-8"))
        return 10;
    const int status = execute(argc, argv);
    return *localeconv()->decimal_point == ',' ? status : 11;
}
