# For the Prometheus Operator. Add it to `resources` in kustomization.yaml.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: tickhall
  labels:
    # kube-prometheus-stack takes only the monitors that have the name of its Helm release here.
    release: kube-prometheus-stack
spec:
  jobLabel: app.kubernetes.io/name # The alerts and the dashboard look for job="tickhall".
  selector:
    matchLabels: {app.kubernetes.io/name: tickhall}
  podMetricsEndpoints:
    - {port: http, interval: 15s}
