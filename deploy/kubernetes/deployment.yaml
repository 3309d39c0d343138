# Replicas of the proxy in front of the agent's Service. Point the frontend, or the Ingress, at the
# Service agui-proxy. Put in your image and your agent's URL.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agui-proxy
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: agui-proxy
  template:
    metadata:
      labels:
        app.kubernetes.io/name: agui-proxy
        agui-proxy/scrape: "true"
    spec:
      automountServiceAccountToken: false
      # The preStop sleep, the drain, and five seconds to spare.
      terminationGracePeriodSeconds: 35
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: agui-proxy
      volumes:
        - {name: agui-proxy, emptyDir: {sizeLimit: 2Gi}}
      containers:
        - name: agui-proxy
          image: agui-proxy:0.2.0
          env:
            - {name: AGUI_PROXY_UPSTREAM, value: "http://agent:8000"}
            - {name: AGUI_PROXY_DRAIN_TIMEOUT, value: "25"}
            - {name: AGUI_PROXY_MAX_CONNECTIONS, value: "2000"}
            # It lasts as long as the pod, and has no prompts unless patches/record.yaml is applied.
            - {name: AGUI_PROXY_HISTORY, value: /var/lib/agui-proxy/history.db}
            - {name: AGUI_PROXY_HISTORY_MAX_BYTES, value: 512MiB}
            # Captures hold prompts, so they are off. 60 of the largest fit beside the history.
            # - {name: AGUI_PROXY_CAPTURE, value: /var/lib/agui-proxy/captures}
            - {name: AGUI_PROXY_CAPTURE_MAX_FILES, value: "60"}
          volumeMounts:
            - {name: agui-proxy, mountPath: /var/lib/agui-proxy}
          ports:
            - {name: agui, containerPort: 8080}
            - {name: agui-admin, containerPort: 9464}
          livenessProbe:
            httpGet: {path: /healthz, port: agui-admin}
          readinessProbe:
            httpGet: {path: /readyz, port: agui-admin}
            periodSeconds: 2
          # No limit on CPU: throttling would delay the streams.
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          # SIGTERM closes the port at once, so the Service must have let go of the pod by then.
          lifecycle:
            preStop:
              sleep: {seconds: 5}
---
apiVersion: v1
kind: Service
metadata:
  name: agui-proxy
spec:
  selector:
    app.kubernetes.io/name: agui-proxy
  ports:
    - {name: http, port: 8080, targetPort: agui}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: agui-proxy
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: agui-proxy
