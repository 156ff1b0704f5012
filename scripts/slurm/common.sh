# What submit.sh and study.sh share.

gridsmith=$(command -v "${GRIDSMITH:-gridsmith}") || { echo "gridsmith is not on PATH: set GRIDSMITH" >&2; exit 2; }
gridsmith=$(realpath "$gridsmith")
read -ra flags <<<"${SLURM_FLAGS:-}"

# Each job's script comes on standard input, and gets the user's words as arguments, so no shell reads them again.
submit() { sbatch --parsable --requeue --open-mode append "${flags[@]}" "$@" | cut -d';' -f1; }
