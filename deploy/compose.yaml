# One service that ticks and serves the site, with SQLite on a volume. Settings come from ../.env.
#   docker compose -f deploy/compose.yaml up -d --build
name: stakebook

services:
  trader:
    build: ..
    env_file:
      - path: ../.env
        required: false
    environment:
      TRADER_ROLE: run
      TRADER_HOST: 0.0.0.0
      PORT: "8000"
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - data:/data
    # A stuck tick ends the process on purpose, and relies on this.
    restart: unless-stopped
    stop_grace_period: 15s
    logging:
      driver: local

volumes:
  data:
