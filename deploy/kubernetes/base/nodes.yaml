apiVersion: apps/v1
kind: Deployment
metadata:
  name: tickhall
spec:
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  minReadySeconds: 10
  selector:
    matchLabels: {app.kubernetes.io/name: tickhall}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tickhall}
    spec:
      # Or the service would set TICKHALL_PORT to a URL, and the server would not start.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # The hook's 5 + 70 seconds, and 25 for starting the command and for SIGTERM.
      terminationGracePeriodSeconds: 100
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: tickhall}
      containers:
        - name: tickhall
          image: tickhall
          envFrom:
            - configMapRef: {name: tickhall}
          env:
            - name: VALKEY_PASSWORD
              valueFrom:
                secretKeyRef: {name: tickhall, key: VALKEY_PASSWORD}
            - name: TICKHALL_STORE
              value: redis://:$(VALKEY_PASSWORD)@valkey:6379/0
            - name: TICKHALL_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: tickhall, key: ADMIN_TOKEN}
            - name: TICKHALL_NODE_HOST
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
            - name: TICKHALL_NODE_PORT
              value: "7070"
          ports:
            - {name: http, containerPort: 8080}
            - {name: node, containerPort: 7070}
            - {name: nuggets, containerPort: 5050, protocol: UDP}
            - {name: cs50, containerPort: 5051, protocol: UDP}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            preStop:
              exec:
                # The first wait lets balancers forget the pod. The second holds SIGTERM back
                # until the drained node exits by itself, which ends the hook too.
                command: [sh, -c, "sleep 5 && tickhall games drain --deadline 60 && sleep 70"]
          resources:
            # A node uses one core. It has no CPU limit, because throttling makes ticks late.
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: 64Mi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tickhall
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: tickhall}
