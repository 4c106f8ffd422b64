#!/bin/bash
# Measures what the four source papers claim, and leaves papers.html with a verdict on each claim.
# It also leaves papers.plan and papers.jsonl, from which it resumes after an interruption.
#
#     reproduce.sh [--small] [CLAIMS.ini...]
#
set -eu
export HOPSTEP=${HOPSTEP:-hopstep}
claims=$(dirname "$(realpath "$0")")/papers/claims.py

case " $* " in *" -h "* | *" --help "*) exec python3 "$claims" --help ;; esac
python3 "$claims" --plan papers.plan "$@"
echo "Running papers.plan; its progress and messages are in papers.log."
status=0
"$HOPSTEP" sweep papers.plan -o papers.jsonl >/dev/null 2>papers.log || status=$?
if [ "$status" -gt 1 ]; then # 1 only means that points failed, as one that shows a deadlock must
    tail -n 1 papers.log >&2
    exit "$status"
fi
python3 "$claims" --records papers.jsonl --page papers.html "$@"
