apiVersion: v1
kind: Service
metadata:
  name: tickhall
  labels: {app.kubernetes.io/name: tickhall}
spec:
  selector: {app.kubernetes.io/name: tickhall}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: v1
kind: Service
metadata:
  name: tickhall-udp
spec:
  type: LoadBalancer
  # A Nuggets player is an address and a port. This keeps both, through whichever node.
  externalTrafficPolicy: Local
  selector: {app.kubernetes.io/name: tickhall}
  ports:
    - {name: nuggets, port: 5050, targetPort: nuggets, protocol: UDP}
    - {name: cs50, port: 5051, targetPort: cs50, protocol: UDP}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: tickhall
spec:
  tls:
    - hosts: [games.example.org]
      secretName: tickhall-tls
  rules:
    - host: games.example.org
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: tickhall
                port: {name: http}
