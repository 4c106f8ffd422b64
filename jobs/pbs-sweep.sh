#!/bin/bash
# A sweep under PBS Pro or OpenPBS. Submitted again, it resumes.
#
#     qsub -v PLAN=FILE[,RESULTS=FILE][,HOPSTEP=PROGRAM] pbs-sweep.sh
#
#PBS -N hopstep
#PBS -l select=2:ncpus=2:mpiprocs=2
#PBS -l walltime=00:30:00
#PBS -j oe
# Unlike Slurm, PBS passes on the PATH and the loaded modules only if asked:
#PBS -V
set -eu
cd "$PBS_O_WORKDIR"
mpiexec -n "$(wc -l <"$PBS_NODEFILE")" -machinefile "$PBS_NODEFILE" \
    "${HOPSTEP:-hopstep}" sweep "${PLAN:?give a plan}" -o "${RESULTS:-results.jsonl}"
