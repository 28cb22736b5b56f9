# One hub with NATS and Vault. docs/deployment.md has the steps of a first start.
name: signalbox

x-hardened: &hardened
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]

services:
  hub:
    <<: *hardened
    build: { context: ../.., dockerfile: deploy/Dockerfile }
    read_only: true
    cap_drop: [ALL]
    tmpfs: [/tmp]
    stop_grace_period: 30s
    depends_on:
      nats: { condition: service_healthy }
      vault: { condition: service_healthy }
    # Named one by one, so that the hub never gets the password of NATS's admin.
    environment:
      NATS_HUB_PASSWORD: ${NATS_HUB_PASSWORD:?}
      NATS_AGENTS_PASSWORD: ${NATS_AGENTS_PASSWORD:?}
      VAULT_SECRET_ID: ${VAULT_SECRET_ID:-}
      WEBHOOK_SECRET: ${WEBHOOK_SECRET:?}
    ports:
      - 127.0.0.1:8470:8470 # console, API and metrics
      - 8471:8471 # webhooks alone
    networks: [default, private]
    volumes:
      - ./hub.yaml:/etc/signalbox/signalbox.yaml:ro
      - hub:/var/lib/signalbox
    healthcheck:
      test:
        [CMD, node, -e, "fetch('http://127.0.0.1:8470/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      start_period: 1m

  nats:
    <<: *hardened
    image: nats:2.15.1-alpine
    command: [--config, /etc/nats/server.conf, --store_dir, /data, --http_port, "8222"]
    read_only: true
    cap_drop: [ALL]
    environment:
      GOMEMLIMIT: ${NATS_MEMORY_TARGET:-1GiB} # near this, NATS gives up cached blocks
      NATS_MAX_FILE: ${NATS_MAX_FILE:-10GB}
      NATS_HUB_PASSWORD: ${NATS_HUB_PASSWORD:?}
      NATS_AGENTS_PASSWORD: ${NATS_AGENTS_PASSWORD:?}
      NATS_ADMIN_PASSWORD: ${NATS_ADMIN_PASSWORD:?}
    networks: [private]
    volumes:
      - ../nats:/etc/nats:ro
      - nats:/data
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8222/healthz"]
      interval: 5s
      start_period: 1m

  vault:
    <<: *hardened
    image: hashicorp/vault:2.0.1
    command: [server]
    cap_add: [IPC_LOCK] # the image's program carries this capability, and cannot be started without it
    environment:
      VAULT_ADDR: http://127.0.0.1:8200
      SKIP_SETCAP: "true"
    networks: [private]
    volumes:
      - ../vault/server.hcl:/vault/config/server.hcl:ro
      - ../vault:/vault/signalbox:ro
      - vault:/vault/file
    healthcheck:
      test: [CMD, vault, status] # healthy once unsealed
      interval: 5s

networks:
  private: { internal: true }

volumes:
  hub:
  nats:
  vault:
