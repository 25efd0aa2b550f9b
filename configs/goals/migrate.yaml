# yaml-language-server: $schema=../goal.schema.json
# Migrates a project one file at a time, and hands back a branch on which every commit of a clone has passed the tests.
# Run it from the project's folder:
#   roslin run migrate.yaml --workspace . --var FILES="src/**/*.js" --var CHANGE="Replace var with let and const"
name: migrate
vars:
  FILES: src/**/*.js
  CHANGE: Replace callbacks with async functions
  TEST: npm test
workspace:
  branch: migrate
  check: sh -c "$TEST"
protect: [test/**, tests/**, "*.test.*"]
limits: { tokens: 10M, time: 8h }

clones:
  file:
    each: { glob: "${{ vars.FILES }}" }
    role: a maintainer of this project
    goal: "${{ vars.CHANGE }} in ${{ item }}."
    constraints:
      - Keep its behaviour, and change other files only where this one forces you to.
      - If the file needs no change, finish and say so.
