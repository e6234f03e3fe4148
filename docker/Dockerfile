# Builds any Go module whose program calls penstock.Main. From the root of that module:
#
#   docker build -f docker/Dockerfile -t penstock .
#   docker build -f "$PENSTOCK/docker/Dockerfile" --build-arg PACKAGE=. -t my-server .

# Debian and not Alpine: the SQL parser is C, and needs more stack than musl gives a thread.
FROM golang:1.26-bookworm AS build
ARG PACKAGE=./cmd/penstock
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    go build -trimpath -o /out/penstock "$PACKAGE" && mkdir /out/data

FROM debian:bookworm-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/penstock /usr/local/bin/
COPY --from=build --chown=5544:5544 /out/data /data
USER 5544:5544
ENV PENSTOCK_LISTEN=:5544 PENSTOCK_DATA=/data PENSTOCK_MONITOR=127.0.0.1:9544
VOLUME /data
EXPOSE 5544
HEALTHCHECK --interval=10s --start-period=30s CMD ["penstock", "health"]
ENTRYPOINT ["penstock"]
CMD ["serve"]
