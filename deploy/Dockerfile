# From the repository's root:
#   docker build -f deploy/Dockerfile -t connectome .
#   docker build -f deploy/Dockerfile -t connectome-etcd --target etcd .

FROM debian:trixie-slim AS etcd
RUN apt-get update && apt-get install -y --no-install-recommends etcd-server && rm -rf /var/lib/apt/lists/*
USER 65532:65532
ENTRYPOINT ["/usr/bin/etcd"]

FROM golang:1.26 AS build
WORKDIR /source
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /image/connectome . && mkdir -m 1777 /image/tmp

FROM scratch
# The public authorities are for S3.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /image /
ENV CONNECTOME_CERTS=/certs
USER 65532:65532
WORKDIR /tmp
EXPOSE 7460 7461
ENTRYPOINT ["/connectome"]
