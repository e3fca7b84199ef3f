apiVersion: 1
providers:
  - name: Tickhall
    type: file
    options:
      path: /etc/grafana/dashboards
