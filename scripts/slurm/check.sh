#!/usr/bin/env bash
# Runs submit.sh and study.sh on a real one-node Slurm, requeues and fails tasks, and compares with one machine's results.
# Run it as root after `make build`. Slurm lives in a scratch folder, in a network namespace that has only loopback.
set -euo pipefail
cd "$(dirname "$0")/../.."

[ "$(id -u)" = 0 ] || { echo "slurmd needs root" >&2; exit 2; }
if [ "${1:-}" != --inside ]; then
    scripts/debian.sh slurmctld slurmd slurm-client munge iproute2
    exec unshare --net scripts/slurm/check.sh --inside
fi
ip link set lo up
# Slurm resolves names with AI_ADDRCONFIG, which finds nothing while 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo

work=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$work"' EXIT
chmod 755 "$work"
mkdir "$work"/{state,spool}
export SLURM_CONF=$work/slurm.conf GRIDSMITH=$PWD/target/release/gridsmith
cat >"$SLURM_CONF" <<CONF
ClusterName=check
SlurmctldHost=$(hostname -s)(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket,cred_expire=10
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES
CONF

await() {
    for _ in $(seq 3000); do "$@" && return; sleep 0.1; done
    tail "$work"/*.log "$work"/{data.parts,study.logs}/*.log >&2
    echo "Gave up waiting for: $*" >&2
    exit 1
}
node_is_idle() { [ "$(sinfo --noheader --format %t 2>/dev/null)" = idle ]; }
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }

mungekey --create --keyfile "$work/munge.key"
munged --foreground --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munge.pid" --seed-file "$work/munge.seed" 2>"$work/munged.log" &
await test -S "$work/munge.socket"
slurmctld -D >"$work/slurmctld.log" 2>&1 &
slurmd -D -N node >"$work/slurmd.log" 2>&1 &
await node_is_idle

request=(lightup --count 900000 --shard-size 20000)
array=$(scripts/slurm/submit.sh 3 "$work/data" "${request[@]}" | grep -o '[0-9]\+' | sed -n 1p)
await test -e "$work/data.parts/2/unfinished.progress"
scontrol requeue "${array}_2"
await queue_is_empty

cat "$work"/data.parts/{part-2,merge}.log
grep -q '^Resumed' "$work/data.parts/part-2.log"
"$GRIDSMITH" generate "${request[@]}" --out "$work/alone"
diff --recursive "$work/alone" "$work/data"
echo "The cluster made the same bytes as one machine, with one task killed and requeued."

scripts/slurm/submit.sh 2 "$work/failing" sudoku --count 10 --size 7
await queue_is_empty
grep '^gridsmith: ' "$work/failing.parts/merge.log"
echo "After a part had failed, the merge ended too."

cat >"$work/study.toml" <<RECIPE
puzzle = "hitori"
generate = { count = 500, size = 5 }
train = [{ model = "looped", steps = 1500, checkpoint_every = 0.2, seeds = [0, 1, 2] }]
eval = { fresh = 30, loops = [8] }
RECIPE
array=$(scripts/slurm/study.sh 3 "$work/study" "$work/study.toml" | grep -o '[0-9]\+' | sed -n 1p)
is_training() { [ -s "$work/study/looped-seed-$1/metrics.jsonl" ]; }
await is_training 0
scontrol requeue "${array}_1"
await is_training 1
scancel --signal KILL --full "${array}_2"
await queue_is_empty

grep 'resuming at step' "$work/study.logs/part-1.log" "$work/study.logs/report.log" | cut -d: -f1 | uniq | wc -l | grep -qx 2
"$GRIDSMITH" run "$work/study.toml" --threads 1 --out "$work/study-alone" >/dev/null 2>&1
for file in results.csv looped-seed-{0,1,2}/model.safetensors; do cmp "$work/study-alone/$file" "$work/study/$file"; done
echo "The cluster trained the same bytes as one machine, with one task requeued and one failed."
