# A shared server. docs/server.md says how to start it. No secret has a default: they come from a .env file.
name: gazeweb

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  cap_drop: [ALL]
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "5"}

x-gazeweb: &gazeweb
  <<: *service
  build: {context: ., target: gazeweb}
  init: true
  environment:
    GAZEWEB_URL: https://${GAZEWEB_HOST:?Set GAZEWEB_HOST in .env}
    GAZEWEB_SECRET_KEY: ${GAZEWEB_SECRET_KEY:?Set GAZEWEB_SECRET_KEY in .env}
    DATABASE_URL: postgres://gazeweb:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres:5432/gazeweb
    REDIS_URL: redis://:${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}@redis:6379/0
    GAZEWEB_S3_URL: ${GAZEWEB_S3_URL:-}
    EMAIL_URL: ${EMAIL_URL:-}
    GAZEWEB_MAIL_FROM: ${GAZEWEB_MAIL_FROM:-}
  volumes:
    - data:/data
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  proxy:
    <<: *service
    build: {context: ., target: proxy}
    cap_add: [NET_BIND_SERVICE]
    environment:
      GAZEWEB_URL: https://${GAZEWEB_HOST:?Set GAZEWEB_HOST in .env}
      GAZEWEB_SITE: site:8000
    ports: ["80:80", "443:443"]
    volumes:
      - certificates:/data
    depends_on:
      site: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/"]
      interval: 30s

  site:
    <<: *gazeweb
    command: [gazeweb, site, --host, 0.0.0.0, --port, "8000"]
    volumes:
      - data:/data
      - ${GAZEWEB_BACKUPS:-backups}:/backups
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
      interval: 15s
      start_period: 5m

  worker:
    <<: *gazeweb
    command: [gazeweb, worker]
    cpu_shares: 256 # When the cores are full, the site comes first.
    healthcheck:
      test: [CMD, gazeweb, health, worker]
      interval: 60s
      start_period: 5m

  scheduler:
    <<: *gazeweb
    command: [gazeweb, scheduler]
    healthcheck:
      test: [CMD, gazeweb, health, scheduler]
      interval: 60s
      start_period: 5m

  postgres:
    <<: *service
    image: postgres:15
    user: postgres
    shm_size: 256mb
    command: [postgres, -c, max_connections=200, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    environment:
      POSTGRES_USER: gazeweb
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, gazeweb]
      interval: 10s
      start_period: 1m

  # Its messages only wake workers, so it keeps nothing.
  redis:
    <<: *service
    image: redis:7.2
    user: redis
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?Set REDIS_PASSWORD in .env}
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 10s

volumes:
  data:
  database:
  backups:
  certificates:
