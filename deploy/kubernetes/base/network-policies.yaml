# Traffic between nodes, and to Valkey, is not encrypted. Only nodes may send it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: tickhall
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: tickhall}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {port: 8080}
        - {port: 5050, protocol: UDP}
        - {port: 5051, protocol: UDP}
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: tickhall}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: valkey
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: valkey}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: tickhall}
      ports:
        - {port: 6379}
