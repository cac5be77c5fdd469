#!/usr/bin/env bash
# Issues the credentials that compose.yaml and kubernetes/ mount, into state/, and makes Compose's data folders.
# They come from your own authority, so your own client is admitted.
set -euo pipefail
cd "$(dirname "$0")"
umask 077

hosts=()
for i in 0 1 2; do
	hosts+=(--host "etcd-$i" --host "etcd-$i.etcd")
	mkdir -p "state/data/etcd-$i"
done
mkdir -p state/data/blobs
[[ -d state/etcd ]] || connectome certs issue etcd "${hosts[@]}" -o state/etcd
[[ -d state/coordinator ]] || connectome certs issue coordinator -o state/coordinator
[[ -d state/worker ]] || connectome certs issue worker -o state/worker
echo "OWNER=$(id -u):$(id -g)" >.env
