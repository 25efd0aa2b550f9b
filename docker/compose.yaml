# A cluster on one Docker host: three NATS servers, two supervisors, and any number of workers. See docs/cluster.md.
name: roslin

x-nats: &nats
  image: nats:2
  restart: unless-stopped
  environment:
    # The inner quotes keep the server from reading a password as a number.
    ROSLIN_PASSWORD: '"${ROSLIN_PASSWORD:?Set it to a long random word}"'
    ROSLIN_WATCHER_PASSWORD: '"${ROSLIN_WATCHER_PASSWORD:?Set it to another long random word}"'
  # The routes have a password too, because a clone's commands can reach this network.
  entrypoint:
    - /nats-server
    - --config=/etc/roslin/docker/nats.conf
    - --cluster_name=roslin
    - --cluster=nats://route:${ROSLIN_PASSWORD}@0.0.0.0:6222
    - --routes=nats://route:${ROSLIN_PASSWORD}@nats-1:6222,nats://route:${ROSLIN_PASSWORD}@nats-2:6222,nats://route:${ROSLIN_PASSWORD}@nats-3:6222
    - --no_advertise
  configs:
    - { source: server, target: /etc/roslin/docker/nats.conf }
    - { source: accounts, target: /etc/roslin/configs/nats-accounts.conf }

x-roslin: &roslin
  build: { context: .., dockerfile: docker/Dockerfile }
  init: true
  restart: unless-stopped
  depends_on: [nats-1, nats-2, nats-3]

x-cluster: &cluster
  ROSLIN_NATS_URL: nats://roslin:${ROSLIN_PASSWORD}@nats-1,nats-2,nats-3

services:
  # The NATS ports are published only on loopback, because these servers do not use TLS.
  nats-1: { <<: *nats, command: [--name=nats-1], ports: ["127.0.0.1:4222:4222"], volumes: ["nats-1:/data"] }
  nats-2: { <<: *nats, command: [--name=nats-2], ports: ["127.0.0.1:4223:4222"], volumes: ["nats-2:/data"] }
  nats-3: { <<: *nats, command: [--name=nats-3], ports: ["127.0.0.1:4224:4222"], volumes: ["nats-3:/data"] }

  supervisor:
    <<: *roslin
    command: [supervisor]
    environment: *cluster
    deploy: { replicas: 2 }

  worker:
    <<: *roslin
    command: [worker, "--accept=${ROSLIN_ACCEPT:-none}"]
    environment:
      <<: *cluster
      ROSLIN_MODEL:
      ANTHROPIC_API_KEY:
      OPENAI_API_KEY:
      OPENROUTER_API_KEY:
      GROQ_API_KEY:
    # security_opt lets bubblewrap create namespaces and mount /proc. The container needs no capabilities for that.
    cap_drop: [ALL]
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
    stop_grace_period: 11m
    deploy: { replicas: 2 }

configs:
  server: { file: ./nats.conf }
  accounts: { file: ../configs/nats-accounts.conf }

volumes:
  nats-1:
  nats-2:
  nats-3:
