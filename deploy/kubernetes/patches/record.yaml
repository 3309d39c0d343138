# Records each problem, prompts included, and guards the admin port with a token. It fits both
# deployment.yaml and sidecar.yaml:
#   kubectl create secret generic agui-proxy-admin --from-literal=token="$(openssl rand -hex 24)"
#   kubectl patch deployment NAME --patch-file record.yaml
spec:
  template:
    spec:
      volumes:
        - {name: agui-proxy-admin, secret: {secretName: agui-proxy-admin}}
      containers:
        - name: agui-proxy
          env:
            - {name: AGUI_PROXY_RECORD, value: problems}
            - {name: AGUI_PROXY_ADMIN_TOKEN_FILE, value: /run/secrets/agui-proxy/token}
          volumeMounts:
            - {name: agui-proxy-admin, mountPath: /run/secrets/agui-proxy, readOnly: true}
