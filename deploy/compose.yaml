# One machine, any number of workers. docs/cluster.md has the commands.
name: dropleaf

x-dropleaf: &dropleaf
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  environment:
    DROPLEAF_DB: postgresql://dropleaf@postgres/dropleaf
    DROPLEAF_BROKER: redis://redis
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose a password for the database}

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    command: [postgres, -c, max_wal_size=4GB]
    shm_size: 256mb
    environment:
      POSTGRES_USER: dropleaf
      POSTGRES_PASSWORD: *password
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it first sets itself up, the server answers only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, dropleaf]
      interval: 5s
      retries: 24

  # It publishes no port, and holds nothing that cannot be sent again.
  redis:
    image: redis:7.0
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  migrate:
    <<: *dropleaf
    command: [migrate]
    depends_on:
      postgres: {condition: service_healthy}

  worker:
    <<: *dropleaf
    command: [worker, --concurrency, "1"]
    restart: unless-stopped
    stop_grace_period: 6m  # longer than a job may take
    depends_on:
      migrate: {condition: service_completed_successfully}
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD-SHELL, 'celery -A dropleaf.workers.app inspect ping --timeout 5 | grep -F "@$$(hostname): OK"']
      interval: 2m
      timeout: 30s
      start_period: 1m

  # For `docker compose run --rm cli submit /archive`, `status` and the rest.
  cli:
    <<: *dropleaf
    command: [status]
    profiles: [cli]
    volumes:
      - ${ARCHIVE:-../examples}:/archive:ro
    depends_on:
      migrate: {condition: service_completed_successfully}

volumes:
  database:
