# Ticks and the site apart, with PostgreSQL. The site is never given the key.
# Put POSTGRES_PASSWORD (letters and digits) in ../.env beside the other settings, then:
#   docker compose --env-file .env -f deploy/compose.postgres.yaml up -d --build
name: stakebook-postgres

x-service: &service
  build: ..
  restart: unless-stopped
  logging:
    driver: local
  depends_on:
    database:
      condition: service_healthy

x-shared: &shared
  DATABASE_URL: postgresql://stakebook:${POSTGRES_PASSWORD:?set it in .env}@database/stakebook
  TRADER_INTERVAL: ${TRADER_INTERVAL:-60}

services:
  cron:
    <<: *service
    env_file: ../.env
    environment: *shared
    # A new process for each tick. On SIGTERM, the shell passes the signal on and waits.
    command:
      - sh
      - -c
      - |
        trap 'kill $$! 2>/dev/null; wait; exit' TERM INT
        while true; do
          trader tick & wait $$!
          sleep "$$TRADER_INTERVAL" & wait $$!
        done
    stop_grace_period: 15s
    volumes:
      - data:/data # Counts failures while the database is down.

  site:
    <<: *service
    environment:
      <<: *shared
      TRADER_ROLE: serve
      TRADER_SHOW_BALANCE: ${TRADER_SHOW_BALANCE:-}
      TRADER_WITNESS_URL: ${TRADER_WITNESS_URL:-}
    ports:
      - 127.0.0.1:8000:8000

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: stakebook
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, stakebook]
      interval: 5s
    volumes:
      - postgres:/var/lib/postgresql/data

volumes:
  data:
  postgres:
