# Two nodes on Valkey, behind a proxy that ends TLS, with Prometheus and Grafana.
# Run ./make-env DOMAIN once, then: docker compose up --build --detach
name: tickhall

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local} # It rotates.

x-node: &node
  <<: *confined
  build: {context: ../.., dockerfile: deploy/Dockerfile}
  init: true
  tmpfs: [/tmp]
  ulimits:
    nofile: {soft: 65536, hard: 65536}
  stop_grace_period: 30s
  networks: [front, store, monitoring]
  depends_on:
    valkey: {condition: service_healthy}

x-settings: &settings
  TICKHALL_STORE: redis://:${VALKEY_PASSWORD:?run ./make-env}@valkey:6379/0
  TICKHALL_ADMIN_TOKEN: ${ADMIN_TOKEN:?run ./make-env}
  TICKHALL_PUBLIC_URL: https://${DOMAIN:?run ./make-env}
  TICKHALL_HOST: "::" # IPv4 too.
  TICKHALL_LIMITS_TRUSTED_PROXIES: ${SUBNET:-172.29.80}.2,${SUBNET6:-fd5c:71c4:a11:80}::2
  # Replays and results are in Valkey's memory.
  TICKHALL_KEEP_REPLAYS_MIB: "512"
  TICKHALL_KEEP_RESULTS: "200000"

services:
  node-1:
    <<: *node
    environment:
      <<: *settings
      TICKHALL_UDP_PORT_RANGE: 20000-20099
    ports:
      - 5050-5051:5050-5051/udp
      - 20000-20099:20000-20099/udp

  node-2:
    <<: *node
    environment:
      <<: *settings
      TICKHALL_UDP_PORT_RANGE: 20100-20199
    ports:
      - 5060-5061:5050-5051/udp # The same two games as on 5050 and 5051.
      - 20100-20199:20100-20199/udp

  valkey:
    <<: *confined
    image: valkey/valkey:9.0-alpine
    user: valkey
    command:
      - valkey-server
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory-policy
      - noeviction
      - --maxmemory
      - ${VALKEY_MEMORY:-2gb}
      - --requirepass
      - ${VALKEY_PASSWORD:?run ./make-env}
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?run ./make-env}
    healthcheck:
      test: [CMD-SHELL, "valkey-cli ping | grep -q PONG"]
      interval: 2s
      start_period: 2m
    stop_grace_period: 1m
    volumes: ["valkey:/data"]
    networks: [store]

  proxy:
    <<: *confined
    image: caddy:2.10-alpine
    cap_add: [NET_BIND_SERVICE]
    environment:
      DOMAIN: ${DOMAIN:?run ./make-env}
      NODES: node-1:8080 node-2:8080
    ports: ["80:80", "443:443", "443:443/udp"]
    ulimits:
      nofile: {soft: 262144, hard: 262144}
    volumes:
      - ../Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    tmpfs: [/config]
    networks:
      front:
        ipv4_address: ${SUBNET:-172.29.80}.2
        ipv6_address: ${SUBNET6:-fd5c:71c4:a11:80}::2

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    networks: [monitoring]

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run ./make-env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/tickhall.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasource.yml:/etc/grafana/provisioning/datasources/tickhall.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/tickhall.yml:ro
      - ../monitoring/dashboard.json:/etc/grafana/dashboards/tickhall.json:ro
      - grafana:/var/lib/grafana
    tmpfs: [/tmp]
    networks: [monitoring]

networks:
  front:
    # Without it, Docker relays IPv6 clients from one address, and they share that one's limits.
    enable_ipv6: true
    ipam:
      config:
        # The proxy's address is outside ip_range, so that no node can take it first.
        - subnet: ${SUBNET:-172.29.80}.0/24
          ip_range: ${SUBNET:-172.29.80}.128/25
          gateway: ${SUBNET:-172.29.80}.1
        - subnet: ${SUBNET6:-fd5c:71c4:a11:80}::/64
          ip_range: ${SUBNET6:-fd5c:71c4:a11:80}::1:0/112
          gateway: ${SUBNET6:-fd5c:71c4:a11:80}::1
  # Nodes call each other at the address that faces Valkey, so that traffic stays here too.
  store: {internal: true}
  monitoring: {}

volumes:
  valkey: {}
  certificates: {}
  prometheus: {}
  grafana: {}
