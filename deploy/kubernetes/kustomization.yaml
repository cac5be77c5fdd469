# After pushing both images, and naming them below:
#   deploy/prepare.sh
#   kubectl create namespace connectome
#   for role in etcd coordinator worker; do
#     kubectl -n connectome create secret generic $role-certs --from-file=deploy/state/$role
#   done
#   kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: connectome
resources: [etcd.yaml, blobs.yaml, coordinator.yaml, worker.yaml]
images:
  - {name: connectome, newName: connectome, newTag: latest}
  - {name: connectome-etcd, newName: connectome-etcd, newTag: latest}
patches:
  - target: {kind: StatefulSet|Deployment}
    patch: |
      - op: add
        path: /spec/template/spec/automountServiceAccountToken
        value: false
      - op: add
        path: /spec/template/spec/enableServiceLinks
        value: false
      - op: add
        path: /spec/template/spec/securityContext
        value:
          runAsNonRoot: true
          runAsUser: 65532
          runAsGroup: 65532
          fsGroup: 65532
          fsGroupChangePolicy: OnRootMismatch
          seccompProfile: {type: RuntimeDefault}
      - op: add
        path: /spec/template/spec/containers/0/securityContext
        value:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL]}
