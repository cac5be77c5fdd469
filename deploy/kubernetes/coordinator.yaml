# Clients name both: coordinator-0.coordinator.connectome:7460,coordinator-1.coordinator.connectome:7460
apiVersion: v1
kind: Service
metadata: {name: coordinator}
spec:
  clusterIP: None
  selector: {app: coordinator}
  ports: [{name: grpc, port: 7460}, {name: metrics, port: 9460}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: coordinator}
spec:
  serviceName: coordinator
  replicas: 2
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: coordinator}}
  template:
    metadata: {labels: {app: coordinator}}
    spec:
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: coordinator}}}
      containers:
        - name: coordinator
          image: connectome
          env: [{name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
          args:
            - coordinator
            - --listen=:7460
            - --advertise=$(POD_IP)
            - --etcd=etcd-0.etcd:2379,etcd-1.etcd:2379,etcd-2.etcd:2379
            - --store=/blobs
            - --metrics=:9460
            - --log-json
          ports: [{name: grpc, containerPort: 7460}, {name: metrics, containerPort: 9460}]
          # A standby is ready too: clients find the leader themselves.
          readinessProbe: {tcpSocket: {port: grpc}}
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, timeoutSeconds: 10}
          resources: {requests: {cpu: "1", memory: 2Gi}, limits: {cpu: "2", memory: 4Gi}}
          volumeMounts:
            - {name: certs, mountPath: /certs, readOnly: true}
            - {name: blobs, mountPath: /blobs}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: certs, secret: {secretName: coordinator-certs, defaultMode: 288}} # 0440
        - {name: blobs, persistentVolumeClaim: {claimName: blobs}}
        - {name: scratch, emptyDir: {}}
