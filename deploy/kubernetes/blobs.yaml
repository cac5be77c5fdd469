# The shared store. For a bucket, drop this claim and its mounts, and give every --store an s3:// URL.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: blobs}
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 200Gi}}
