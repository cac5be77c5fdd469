# Three members of etcd, a leader and a standby, and a pool of workers over one shared folder.
#   deploy/prepare.sh
#   docker compose -f deploy/compose.yaml up --build --scale worker=4
#   export CONNECTOME_COORDINATOR=127.0.0.1:7460,127.0.0.1:7470
name: connectome

x-confined: &confined
  user: ${OWNER:?run deploy/prepare.sh first}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-etcd: &etcd
  <<: *confined
  build: {context: .., dockerfile: deploy/Dockerfile, target: etcd}
  command:
    - --data-dir=/data
    - --quota-backend-bytes=8589934592
    - --initial-cluster=etcd-0=https://etcd-0:2380,etcd-1=https://etcd-1:2380,etcd-2=https://etcd-2:2380
    - --listen-client-urls=https://0.0.0.0:2379
    - --client-cert-auth
    - --trusted-ca-file=/certs/ca.pem
    - --cert-file=/certs/etcd.pem
    - --key-file=/certs/etcd-key.pem
    - --listen-peer-urls=https://0.0.0.0:2380
    - --peer-client-cert-auth
    - --peer-cert-allowed-cn=connectome-etcd
    - --peer-trusted-ca-file=/certs/ca.pem
    - --peer-cert-file=/certs/etcd.pem
    - --peer-key-file=/certs/etcd-key.pem

x-connectome: &connectome
  <<: *confined
  build: {context: .., dockerfile: deploy/Dockerfile}
  depends_on: [etcd-0, etcd-1, etcd-2]

x-coordinator: &coordinator
  <<: *connectome
  command: [coordinator, "--listen=:7460", "--etcd=etcd-0:2379,etcd-1:2379,etcd-2:2379", --store=/blobs]
  volumes: ["./state/coordinator:/certs:ro", "./state/data/blobs:/blobs"]

services:
  etcd-0:
    <<: *etcd
    environment: {ETCD_NAME: etcd-0, ETCD_ADVERTISE_CLIENT_URLS: "https://etcd-0:2379", ETCD_INITIAL_ADVERTISE_PEER_URLS: "https://etcd-0:2380"}
    volumes: ["./state/etcd:/certs:ro", "./state/data/etcd-0:/data"]
  etcd-1:
    <<: *etcd
    environment: {ETCD_NAME: etcd-1, ETCD_ADVERTISE_CLIENT_URLS: "https://etcd-1:2379", ETCD_INITIAL_ADVERTISE_PEER_URLS: "https://etcd-1:2380"}
    volumes: ["./state/etcd:/certs:ro", "./state/data/etcd-1:/data"]
  etcd-2:
    <<: *etcd
    environment: {ETCD_NAME: etcd-2, ETCD_ADVERTISE_CLIENT_URLS: "https://etcd-2:2379", ETCD_INITIAL_ADVERTISE_PEER_URLS: "https://etcd-2:2380"}
    volumes: ["./state/etcd:/certs:ro", "./state/data/etcd-2:/data"]
  coordinator-0:
    <<: *coordinator
    ports: ["127.0.0.1:7460:7460"]
  coordinator-1:
    <<: *coordinator
    ports: ["127.0.0.1:7470:7460"]
  worker:
    <<: *connectome
    command: [worker, "--listen=:7462", "--etcd=etcd-0:2379,etcd-1:2379,etcd-2:2379", --store=/blobs, --slots=1]
    volumes: ["./state/worker:/certs:ro", "./state/data/blobs:/blobs"]
    stop_grace_period: 10m # to drain
    deploy:
      replicas: 2
      resources: {limits: {memory: 4G}}
