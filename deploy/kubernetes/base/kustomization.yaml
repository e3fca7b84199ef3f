apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, nodes.yaml, services.yaml, valkey.yaml, network-policies.yaml]
