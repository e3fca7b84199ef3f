# What differs from one site to the next. Edit it, write secrets.env, then: kubectl apply -k .
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: tickhall
resources: [base]

# Lets UDP clients reach Nuggets games that have a port of their own.
# components: [host-network]

images:
  - name: tickhall
    newName: registry.example.org/tickhall
    newTag: "1"

replicas:
  - {name: tickhall, count: 3}

# Its name has a hash of its content, so a change here replaces the pods in turn.
configMapGenerator:
  - name: tickhall
    literals:
      - TICKHALL_PUBLIC_URL=https://games.example.org
      # A name for the address of the service tickhall-udp.
      - TICKHALL_PUBLIC_UDP_HOST=nuggets.example.org
      # Narrow this to the addresses of the ingress controller's pods.
      - TICKHALL_LIMITS_TRUSTED_PROXIES=10.0.0.0/8
      # Replays and results are in Valkey's memory.
      - TICKHALL_KEEP_REPLAYS_MIB=512
      - TICKHALL_KEEP_RESULTS=200000

secretGenerator:
  - name: tickhall
    envs: [secrets.env]

patches:
  - target: {kind: Ingress}
    patch: |
      - {op: replace, path: /spec/rules/0/host, value: games.example.org}
      - {op: replace, path: /spec/tls/0/hosts/0, value: games.example.org}
