{{- $nats := list . "nats" }}
{{- $files := (.Files.Glob "nats/*.conf").AsConfig }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "signalbox.metadata" $nats | nindent 2 }}
data: {{- $files | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata: {{- include "signalbox.metadata" $nats | nindent 2 }}
spec:
  clusterIP: None
  # The servers must find each other before any is ready.
  publishNotReadyAddresses: true
  selector: {{- include "signalbox.selector" $nats | nindent 4 }}
  ports:
    - { name: client, port: 4222 }
    - { name: cluster, port: 6222 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "signalbox.metadata" $nats | nindent 2 }}
spec:
  serviceName: {{ .Release.Name }}-nats
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "signalbox.selector" $nats | nindent 6 }}
  template:
    metadata:
      labels: {{- include "signalbox.selector" $nats | nindent 8 }}
      annotations: { checksum/config: {{ sha256sum $files | quote }} }
    spec:
      {{- include "signalbox.pod" $nats | nindent 6 }}
      automountServiceAccountToken: false
      containers:
        - name: nats
          image: {{ .Values.nats.image | quote }}
          workingDir: /etc/nats
          command: [nats-server, --config, conf/cluster.conf, --store_dir, /data, --name, $(POD), --http_port, "8222"]
          securityContext: {{- include "signalbox.containerSecurity" . | nindent 12 }}
          resources: {{ toJson .Values.nats.resources }}
          env:
            - { name: POD, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            - { name: GOMEMLIMIT, value: {{ .Values.nats.memoryTarget | quote }} }
            - { name: NATS_CLUSTER_LISTEN, value: "0.0.0.0:6222" }
            - { name: NATS_ROUTES, value: {{ include "signalbox.natsUrls" (list . 6222) | quote }} }
            - { name: NATS_MAX_FILE, value: {{ div (mul .Values.nats.storageGi 1024 3 4) 5 }}MB }
            {{- include "signalbox.passwords" (list . "HUB" "AGENTS" "ADMIN") | trim | nindent 12 }}
          ports:
            - { name: client, containerPort: 4222 }
            - { name: cluster, containerPort: 6222 }
            - { name: monitor, containerPort: 8222 }
          # An upgrade moves on to the next server only once this one's streams have caught up.
          startupProbe: { httpGet: { path: /healthz, port: monitor }, timeoutSeconds: 5, failureThreshold: 180 }
          livenessProbe: { httpGet: { path: "/healthz?js-enabled-only=true", port: monitor }, timeoutSeconds: 5 }
          readinessProbe: { httpGet: { path: "/healthz?js-server-only=true", port: monitor }, timeoutSeconds: 5 }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: config, mountPath: /etc/nats/conf }
            - { name: tls, mountPath: /etc/nats/tls }
      volumes:
        - { name: config, configMap: { name: {{ .Release.Name }}-nats } }
        - { name: tls, secret: { secretName: {{ .Values.nats.tlsSecret | quote }}, defaultMode: 288 } } # 0440
  volumeClaimTemplates: {{- include "signalbox.claim" (list . (printf "%vGi" .Values.nats.storageGi)) | nindent 4 }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "signalbox.metadata" $nats | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "signalbox.selector" $nats | nindent 6 }}
  ingress:
    - ports: [{ port: client }]
    - ports: [{ port: cluster }]
      from:
        - podSelector:
            matchLabels: {{- include "signalbox.selector" $nats | nindent 14 }}
