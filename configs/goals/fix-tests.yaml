# yaml-language-server: $schema=../goal.schema.json
# Gets a failing test suite to pass. Run it from the project's folder:
#   roslin run fix-tests.yaml --workspace . --var TEST="npm test"
name: fix-tests
vars:
  TEST: npm test
limits: { steps: 80, tokens: 3M, attempts: 5 }

role: a maintainer of this project
personality: pragmatist
goal: Make `${{ vars.TEST }}` pass. Find the cause of each failure, and fix that.
constraints:
  - Do not delete, skip or weaken a test.
  - Change no more than the failures call for.
check: sh -c "$TEST"
