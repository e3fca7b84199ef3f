# Puts each node on its machine's own network, so that every UDP port that it opens can be reached.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: nodes.yaml
  - patch: |
      apiVersion: v1
      kind: Namespace
      metadata:
        name: tickhall
        labels:
          pod-security.kubernetes.io/enforce: privileged
  # Nodes now call from their machines' addresses. Narrow this to those.
  - target: {kind: NetworkPolicy, name: valkey}
    patch: |
      - {op: add, path: /spec/ingress/0/from/-, value: {ipBlock: {cidr: 10.0.0.0/8}}}
