# yaml-language-server: $schema=../goal.schema.json
# Sets up a web server in a container, and leaves it running at http://127.0.0.1:8080 until `roslin stop`.
name: server
sandbox: { kind: docker, ports: [8080], keep: true }
limits: { steps: 40, time: 20m }
approve: ["rm *"] # commands that match need your approval

role: a system administrator
goals:
  - Install nginx, and serve /workspace/site on port 8080, with a home page that says what it is.
  - Have /health answer "ok".
  - Write what you did to RUNBOOK.md, so that someone else could do it again.
check: curl -fsS localhost:8080/health | grep -qx ok && test -s RUNBOOK.md
