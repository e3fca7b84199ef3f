apiVersion: apps/v1
kind: Deployment
metadata:
  name: tickhall
spec:
  # A machine has room for one node, so the old one must go first.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    spec:
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      containers:
        - name: tickhall
          env:
            - name: TICKHALL_PUBLIC_UDP_HOST
              valueFrom:
                fieldRef: {fieldPath: status.hostIP}
