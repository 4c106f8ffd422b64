#!/bin/bash
# Measures the network of any allocation of two or more ranks, names slow hosts, and fits a model to
# it. Leaves everything in benchmark-JOBID/; start with report.html.
#
#     [BASELINE='benchmark-1 benchmark-2'] sbatch [--nodes=N] slurm-benchmark.sh [-m, -i or -x ...]
#
# BASELINE names the directories or results of earlier jobs of the same shape. The job then fails on
# a regression, which changes.html shows. Several earlier jobs tell how much jobs differ anyway.
#
#SBATCH --job-name=hopstep-benchmark
#SBATCH --nodes=2 --ntasks-per-node=2 --time=30
set -eu
hopstep=${HOPSTEP:-hopstep}
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix} # MPICH needs pmi2

out=benchmark-$SLURM_JOB_ID
mkdir -p "$out"
for earlier in ${BASELINE:-}; do
    if [ -d "$earlier" ]; then cat "$earlier/results.jsonl"; else cat "$earlier"; fi
done >"$out/baseline"

# The options are for all benchmarks. Without any, all pairs and the permutations keep their single
# large size, and a rank holds at most 16 MiB of an allgather or alltoall.
given=$*
sizes=${given:--m 8:1MiB -i 50 -x 5}
shares=${given:--m 8:$((SLURM_NTASKS > 16 ? (16 << 20) / SLURM_NTASKS : 1 << 20)) -i 50 -x 5}
ring=ring:$SLURM_NTASKS # one node for each rank, so that its links are real ones
cat >"$out/plan" <<PLAN
bench link --all-pairs $given
bench link $ring $sizes
bench bandwidth $ring {,--bidirectional,--all-links} $sizes
bench exchange $ring $sizes
bench route --pattern random $given
bench allreduce --method all --native $sizes
bench {allgather,alltoall} --method all --native $shares
PLAN
status=0
srun --kill-on-bad-exit "$hopstep" sweep "$out/plan" -o "$out/results.jsonl" || status=$?
"$hopstep" report "$out/results.jsonl" -o "$out/report.html"
grep -E '"algorithm": ?"(link|bandwidth|exchange)"' "$out/results.jsonl" |
    "$hopstep" fit /dev/stdin -o "$out/links.model" | tee "$out/fit.txt"
if [ -s "$out/baseline" ]; then
    "$hopstep" compare "$out/baseline" "$out/results.jsonl" -o "$out/changes.html" || status=$?
fi
exit "$status"
