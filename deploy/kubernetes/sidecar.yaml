# The proxy in the agent's own pod. The Service leads to the proxy, which reaches the agent over
# loopback. Put your agent in place of the first container, and your image in place of agui-proxy.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agent
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: agent
  template:
    metadata:
      labels:
        app.kubernetes.io/name: agent
        agui-proxy/scrape: "true"
    spec:
      # The preStop sleep, the drain, and five seconds to spare.
      terminationGracePeriodSeconds: 35
      volumes:
        - {name: agui-proxy, emptyDir: {sizeLimit: 2Gi}}
      containers:
        - name: agent
          image: agui-proxy:0.2.0
          args: [demo, --agent-only, --listen, "127.0.0.1:8000"]
          # The proxy is ready whether or not the agent is, so the agent needs a probe of its own.
          # A kubelet's tcpSocket and httpGet cannot reach loopback. In an image without bash, run
          # any command that connects to the port.
          readinessProbe:
            exec:
              command: [bash, -c, ": </dev/tcp/127.0.0.1/8000"]
            periodSeconds: 2
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 128Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          # Both containers are stopped at once. An agent that finishes its open runs after
          # SIGTERM needs only the proxy's five seconds; this one must outlast the drain.
          lifecycle:
            preStop:
              sleep: {seconds: 30}

        - name: agui-proxy
          image: agui-proxy:0.2.0
          env:
            - {name: AGUI_PROXY_UPSTREAM, value: "http://127.0.0.1:8000"}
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
            requests: {cpu: 50m, memory: 64Mi}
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
  name: agent
spec:
  selector:
    app.kubernetes.io/name: agent
  ports:
    - {name: http, port: 8000, targetPort: agui}
