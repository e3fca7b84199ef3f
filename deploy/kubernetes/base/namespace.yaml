apiVersion: v1
kind: Namespace
metadata:
  name: tickhall
  labels:
    pod-security.kubernetes.io/enforce: restricted
