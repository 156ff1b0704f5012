#!/usr/bin/env bash
# Runs a recipe on a Slurm cluster: an array of parts that train its runs, then a job that examines them and reports.
#
#   study.sh PARTS DIR RECIPE [other flags of run]
#
# DIR must be on a file system that the nodes share, with flock. The logs go in DIR.logs. A task that is requeued, or a
# second submission, continues where the work stopped. The last job also trains whatever a failed task has left.
#
#   GRIDSMITH      the binary (default: the one on PATH)
#   SLURM_FLAGS    more flags for sbatch, such as "--gpus 1 --cpus-per-task 8 --time 2:00:00"
set -euo pipefail

[ $# -ge 3 ] && [[ $1 =~ ^[1-9][0-9]*$ ]] || { sed -n '2,10s/^# \?//p' "$0" >&2; exit 2; }
parts=$1 out=$(realpath -m "$2")
shift 2
source "$(dirname "$0")/common.sh"
mkdir -p "$out.logs"
# In a log's name, Slurm would expand a %.
logs=${out//%/%%}.logs

# The jobs start in this folder, which the paths in a recipe are taken from.
array=$(submit --job-name gridsmith-train --array "1-$parts" --output "$logs/part-%a.log" /dev/stdin "$gridsmith" "$parts" "$out" "$@" <<'JOB'
#!/usr/bin/env bash
exec "$1" run "${@:4}" --part "$SLURM_ARRAY_TASK_ID/$2" --out "$3" --threads "$SLURM_CPUS_ON_NODE"
JOB
)
report=$(submit --job-name gridsmith-report --dependency "afterany:$array" --output "$logs/report.log" /dev/stdin "$gridsmith" "$out" "$@" <<'JOB'
#!/usr/bin/env bash
exec "$1" run "${@:3}" --out "$2" --threads "$SLURM_CPUS_ON_NODE"
JOB
)
echo "Parts: job $array. Report: job $report."
