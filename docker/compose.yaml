# The tour, with a PostgreSQL to put it in front of and a Superset to draw charts. docs/install.md has the steps.
name: penstock

services:
  penstock:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args: {PACKAGE: ./examples/tour}
    command: [serve, /tables]
    environment:
      PENSTOCK_PASSWORD: ${PENSTOCK_PASSWORD:?choose a password}
      # The only network is the one between these containers, and the port is published on loopback.
      PENSTOCK_ALLOW_UNENCRYPTED_NETWORK: "true"
    ports: ["127.0.0.1:5544:5544"]
    volumes:
      - penstock:/data
      - ../examples/tour/data:/tables:ro
    # Longer than --drain-timeout.
    stop_grace_period: 30s

  postgres:
    image: postgres:16
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes: ["postgres:/var/lib/postgresql/data"]

  superset:
    build:
      dockerfile_inline: |
        FROM apache/superset:4.1.2
        USER root
        RUN pip install --no-cache-dir psycopg2-binary==2.9.9
        USER superset
    command:
      - sh
      - -ec
      - |
        superset db upgrade
        superset fab create-admin --username admin --firstname Admin --lastname User --email admin@localhost --password "$$ADMIN_PASSWORD"
        superset init
        superset set-database-uri --database_name Penstock --uri postgresql://penstock@penstock:5544/penstock
        exec /usr/bin/run-server.sh
    environment:
      ADMIN_PASSWORD: ${SUPERSET_PASSWORD:?choose a password}
      SUPERSET_SECRET_KEY: ${SUPERSET_SECRET_KEY:?choose a long random text}
      # Given this way, the password needs no escaping for a URL.
      PGPASSWORD: ${PENSTOCK_PASSWORD}
    ports: ["127.0.0.1:8088:8088"]
    volumes: ["superset:/app/superset_home"]
    depends_on:
      penstock: {condition: service_healthy}

volumes:
  penstock:
  postgres:
  superset:
