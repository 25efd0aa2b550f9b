# The default image of the docker sandbox. Roslin builds it on first use, and again whenever this file changes.
FROM debian:bookworm-slim

# The package lists stay in the image, so that a clone's first `apt-get install` works as typed.
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ca-certificates curl git jq make procps python3 python3-pip python3-venv unzip \
 && apt-get clean

# The system is the clone's own, so pip has nothing to protect.
ENV PIP_BREAK_SYSTEM_PACKAGES=1
