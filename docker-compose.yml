# One container on the embedded Temporal and SQLite: `npm start`, without Node on the host.
services:
  council:
    # Not Alpine: Temporal's worker needs glibc.
    image: node:20-bookworm
    init: true
    working_dir: /app
    command: ["sh", "-c", "npm run setup && exec node dist/cli/main.js serve"]
    environment:
      COUNCIL_HOST: 0.0.0.0
      COUNCIL_DATA_DIR: /data
      COUNCIL_CACHE_DIR: /cache
      COUNCIL_MODEL: ${COUNCIL_MODEL:-}
      COUNCIL_MODEL_PRICE: ${COUNCIL_MODEL_PRICE:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
    ports:
      - "127.0.0.1:8787:8787"
    volumes:
      - .:/app
      - modules:/app/node_modules
      - data:/data
      - cache:/cache
    # A stop waits for the replies in flight.
    stop_grace_period: 10m

volumes:
  modules:
  data:
  cache:
