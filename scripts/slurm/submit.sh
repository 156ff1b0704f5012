#!/usr/bin/env bash
# Generates a dataset on a Slurm cluster: an array of parts, then a merge that waits for them all.
#
#   submit.sh PARTS DIR PUZZLE --count N [other flags of generate]
#
# DIR must be on a file system that the nodes share. The parts and the logs go in DIR.parts, which can be removed once
# DIR/manifest.json is there. A task that is requeued, or a second submission, continues where the work stopped.
#
#   GRIDSMITH      the binary (default: the one on PATH)
#   SLURM_FLAGS    more flags for sbatch, such as "--partition short --cpus-per-task 16 --time 2:00:00"
set -euo pipefail

[ $# -ge 3 ] && [[ $1 =~ ^[1-9][0-9]*$ ]] || { sed -n '2,10s/^# \?//p' "$0" >&2; exit 2; }
parts=$1 out=$(realpath -m "$2")
shift 2
source "$(dirname "$0")/common.sh"
mkdir -p "$out.parts"
flags+=(--chdir "$out.parts")

array=$(submit --job-name gridsmith-part --array "1-$parts" --output part-%a.log /dev/stdin "$gridsmith" "$parts" "$@" <<'JOB'
#!/usr/bin/env bash
exec "$1" generate "${@:3}" --part "$SLURM_ARRAY_TASK_ID/$2" --out "$SLURM_ARRAY_TASK_ID" --threads "$SLURM_CPUS_ON_NODE"
JOB
)
# After any ending: a merge that waited for success would wait for ever on a failed part, where this one names it.
merge=$(submit --job-name gridsmith-merge --dependency "afterany:$array" --output merge.log /dev/stdin "$gridsmith" "$parts" "$out" <<'JOB'
#!/usr/bin/env bash
exec "$1" merge $(seq "$2") --out "$3" --threads "$SLURM_CPUS_ON_NODE"
JOB
)
echo "Parts: job $array. Merge: job $merge."
