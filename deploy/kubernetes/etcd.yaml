apiVersion: v1
kind: Service
metadata: {name: etcd}
spec:
  clusterIP: None
  publishNotReadyAddresses: true # members must find each other to become ready
  selector: {app: etcd}
  ports: [{name: client, port: 2379}, {name: peer, port: 2380}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: etcd}
spec:
  serviceName: etcd
  replicas: 3
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: etcd}}
  template:
    metadata: {labels: {app: etcd}}
    spec:
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: etcd}}}
      containers:
        - name: etcd
          image: connectome-etcd
          env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
          args:
            - --name=$(POD)
            - --data-dir=/data/etcd
            - --quota-backend-bytes=8589934592
            - --initial-cluster=etcd-0=https://etcd-0.etcd:2380,etcd-1=https://etcd-1.etcd:2380,etcd-2=https://etcd-2.etcd:2380
            - --listen-metrics-urls=http://0.0.0.0:2381
            - --listen-client-urls=https://0.0.0.0:2379
            - --advertise-client-urls=https://$(POD).etcd:2379
            - --client-cert-auth
            - --trusted-ca-file=/certs/ca.pem
            - --cert-file=/certs/etcd.pem
            - --key-file=/certs/etcd-key.pem
            - --listen-peer-urls=https://0.0.0.0:2380
            - --initial-advertise-peer-urls=https://$(POD).etcd:2380
            - --peer-client-cert-auth
            - --peer-cert-allowed-cn=connectome-etcd
            - --peer-trusted-ca-file=/certs/ca.pem
            - --peer-cert-file=/certs/etcd.pem
            - --peer-key-file=/certs/etcd-key.pem
          readinessProbe: {httpGet: {path: /health, port: 2381}}
          startupProbe: {tcpSocket: {port: 2380}, failureThreshold: 30}
          livenessProbe: {tcpSocket: {port: 2380}}
          resources: {requests: {cpu: 250m, memory: 1Gi}, limits: {memory: 4Gi}}
          volumeMounts: [{name: certs, mountPath: /certs, readOnly: true}, {name: data, mountPath: /data}]
      volumes: [{name: certs, secret: {secretName: etcd-certs, defaultMode: 288}}] # 0440
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 20Gi}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: etcd}
spec: {maxUnavailable: 1, selector: {matchLabels: {app: etcd}}}
