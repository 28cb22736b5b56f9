image:
  repository: "" # required: where you pushed the image of deploy/Dockerfile
  tag: "" # the chart's appVersion, unless set
  pullSecrets: []

hubs:
  replicas: 2
  storage: 10Gi # the index, repository mirrors and the copy of the latest seal
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 2Gi }
  envSecret: "" # a Secret whose entries the config can use as ${NAME}
  volumes: []
  volumeMounts: []

# Give one of the two.
keys:
  secret: "" # a Secret that holds master.key
  vault: {} # the config's keys.vault, such as { url: ..., kubernetes: { role: signalbox } }

# The rest of signalbox.yaml: connections, projects, routes and so on.
config: {}

nats:
  image: nats:2.15.1-alpine
  storageGi: 20 # for each server; the journal may use four fifths
  memoryTarget: 1GiB # GOMEMLIMIT, near which NATS gives up cached blocks; keep it well under the limit below
  passwordSecret: signalbox-nats # NATS_HUB_PASSWORD, NATS_AGENTS_PASSWORD and NATS_ADMIN_PASSWORD
  tlsSecret: signalbox-nats-tls # ca.crt, tls.crt and tls.key
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 2Gi }

storageClass: "" # the cluster's default, unless set
