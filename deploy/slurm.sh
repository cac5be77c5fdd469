#!/usr/bin/env bash
# Runs one command on a cluster that lasts as long as the allocation, with a worker on each node:
#   sbatch --nodes 8 --time 12:00:00 deploy/slurm.sh connectome run sweep.yaml -o sweep
# The home and working folders must be shared. A job that is requeued, or submitted again, finds its finished tasks in
# CONNECTOME_DATA (default: connectome-data). Allocations that run at once each need a folder of their own.
#SBATCH --job-name=connectome
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --requeue
set -euo pipefail
(($#)) || { echo "usage: sbatch slurm.sh COMMAND..." >&2; exit 2; }

data=$(realpath -m "${CONNECTOME_DATA:-connectome-data}")
port=$((20000 + SLURM_JOB_ID % 5000 * 2))
export CONNECTOME_COORDINATOR=$HOSTNAME:$port
connectome certs init >/dev/null

trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
connectome coordinator --data "$data" --listen ":$port" --etcd-listen ":$((port + 1))" &
coordinator=$!
srun --ntasks-per-node=1 --cpu-bind=none --no-kill --kill-on-bad-exit=0 \
	connectome worker --etcd "$HOSTNAME:$((port + 1))" --listen :0 --store "$data/blobs" &

# A job sizes its tasks by the workers that it finds, so give them a minute to join.
for _ in {1..60}; do
	kill -0 "$coordinator" # else it has said why
	(($(connectome workers | grep -c ' ready$') >= SLURM_JOB_NUM_NODES)) && break
	sleep 1
done
"$@"
