apiVersion: apps/v1
kind: Deployment
metadata: {name: worker}
spec:
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}}
    spec:
      terminationGracePeriodSeconds: 600 # to drain
      containers:
        - name: worker
          image: connectome
          env: [{name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
          args:
            - worker
            - --listen=:7462
            - --advertise=$(POD_IP)
            - --etcd=etcd-0.etcd:2379,etcd-1.etcd:2379,etcd-2.etcd:2379
            - --store=/blobs
            - --metrics=:9460
            - --log-json
          ports: [{name: grpc, containerPort: 7462}, {name: metrics, containerPort: 9460}]
          readinessProbe: {tcpSocket: {port: grpc}}
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, timeoutSeconds: 10}
          # The worker takes its slots and its memory from these limits.
          resources: {requests: {cpu: "4", memory: 8Gi}, limits: {cpu: "4", memory: 8Gi}}
          volumeMounts:
            - {name: certs, mountPath: /certs, readOnly: true}
            - {name: blobs, mountPath: /blobs}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: certs, secret: {secretName: worker-certs, defaultMode: 288}} # 0440
        - {name: blobs, persistentVolumeClaim: {claimName: blobs}}
        - {name: scratch, emptyDir: {}}
---
# Workers are fully busy while tasks are queued, so their use of the processor tells when to add more.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: worker}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
  minReplicas: 1
  maxReplicas: 50
  metrics:
    - type: Resource
      resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}
