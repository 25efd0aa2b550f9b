# The image for a cluster's supervisors and workers. Build it from the root of the repository:
#   docker build -f docker/Dockerfile -t roslin .
ARG BASE=node:22-bookworm-slim

FROM ${BASE} AS build
WORKDIR /opt/roslin
COPY . .
RUN scripts/roslin --version \
 && rm -rf node_modules packages/*/node_modules \
 && CI=true .cache/pnpm/node_modules/.bin/pnpm install --frozen-lockfile --prod --ignore-scripts --filter roslin \
 && rm -rf .cache packages

FROM ${BASE}
# Clones in bwrap sandboxes use this image's programs, so add any that they need here.
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      bubblewrap ca-certificates curl git jq make procps python3 python3-venv unzip \
 && rm -rf /var/lib/apt/lists/* \
 && ln -s /opt/roslin/dist/cli.js /usr/local/bin/roslin \
 && install -d -o 1000 -g 1000 /var/lib/roslin
COPY --from=build /opt/roslin /opt/roslin

USER 1000:1000
ENV HOME=/var/lib/roslin ROSLIN_HOME=/var/lib/roslin/home
VOLUME /var/lib/roslin
WORKDIR /var/lib/roslin
ENTRYPOINT ["roslin"]
CMD ["worker"]
