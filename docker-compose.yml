# PostgreSQL, Temporal and its UI, the API, and any number of workers. See docs/deploying.md.
#
#   docker compose build
#   docker compose run --rm api keys add me --roles run,approve
#   docker compose up --detach --scale worker=3
name: council

x-council: &council
  build: .
  init: true
  restart: unless-stopped
  # A stop waits for the replies in flight, which are paid for.
  stop_grace_period: 10m
  # Any variable in this file reaches Council, such as the one that a provider's api_key_env names.
  env_file:
    - { path: .env, required: false }
  environment:
    COUNCIL_HOST: 0.0.0.0
    COUNCIL_PORT: "8787"
    COUNCIL_WORKER_PORT: "8787"
    COUNCIL_PUBLIC_URL: ${COUNCIL_PUBLIC_URL:-http://127.0.0.1:8787}
    COUNCIL_DATABASE_URL: postgres://council@postgres:5432/council
    PGPASSWORD: &password ${POSTGRES_PASSWORD:-council}
    COUNCIL_SIGNING_KEY_FILE: /data/signing-key.pem
    COUNCIL_CONFIG: /etc/council.yaml
    COUNCIL_LOG_LEVEL: info
    TEMPORAL_ADDRESS: temporal:7233
    TEMPORAL_NAMESPACE: council
    COUNCIL_FORBID_SELF_APPROVAL: ${COUNCIL_FORBID_SELF_APPROVAL:-}
    COUNCIL_RATE_LIMIT: ${COUNCIL_RATE_LIMIT:-}
    COUNCIL_WEBHOOK_SECRET: ${COUNCIL_WEBHOOK_SECRET:-}
    COUNCIL_MODEL: ${COUNCIL_MODEL:-}
    COUNCIL_MODEL_PRICE: ${COUNCIL_MODEL_PRICE:-}
    COUNCIL_REASONING_EFFORT: ${COUNCIL_REASONING_EFFORT:-}
    ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
    AZURE_OPENAI_API_KEY: ${AZURE_OPENAI_API_KEY:-}
    DEEPSEEK_API_KEY: ${DEEPSEEK_API_KEY:-}
    GEMINI_API_KEY: ${GEMINI_API_KEY:-}
    GROQ_API_KEY: ${GROQ_API_KEY:-}
    OPENROUTER_API_KEY: ${OPENROUTER_API_KEY:-}
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
    HTTPS_PROXY: ${HTTPS_PROXY:-}
    HTTP_PROXY: ${HTTP_PROXY:-}
    NO_PROXY: ${NO_PROXY:-}
    OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}
  volumes:
    # Whichever process starts first makes the signing key here, and all of them use it.
    - council:/data
    - ./deploy/council.yaml:/etc/council.yaml:ro
  healthcheck:
    test:
      - CMD
      - node
      - -e
      - >-
        fetch("http://127.0.0.1:" + process.env.COUNCIL_PORT + "/readyz")
        .then((answer) => process.exit(answer.ok ? 0 : 1))
    interval: 10s
    timeout: 5s
    start_period: 30s

services:
  api:
    <<: *council
    command: [api]
    ports:
      - 127.0.0.1:8787:8787
    depends_on:
      postgres: { condition: service_healthy }

  worker:
    <<: *council
    command: [worker]
    depends_on:
      postgres: { condition: service_healthy }
      temporal-namespace: { condition: service_completed_successfully }

  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: council
      POSTGRES_PASSWORD: *password
    # Each Council process takes up to 10, and Temporal about 100.
    command: [postgres, -c, max_connections=300]
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the image's first start has a server on its socket alone for a while.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=council]
      interval: 2s
      retries: 30

  temporal-schema:
    image: temporalio/admin-tools:1.31.2
    entrypoint: [/bin/sh, /temporal-schema.sh]
    environment:
      POSTGRES_SEEDS: postgres
      SQL_PASSWORD: *password
    volumes:
      - ./deploy/temporal-schema.sh:/temporal-schema.sh:ro
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.31.2
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: council
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
    volumes:
      - ./deploy/temporal.yaml:/etc/temporal/dynamic.yaml:ro
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 2s
      retries: 60
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-namespace:
    image: temporalio/admin-tools:1.31.2
    entrypoint: [/bin/sh, /temporal-namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: council
    volumes:
      - ./deploy/temporal-namespace.sh:/temporal-namespace.sh:ro
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    image: temporalio/ui:2.52.0
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: council
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      temporal: { condition: service_healthy }

volumes:
  council:
  postgres:
