# yaml-language-server: $schema=../goal.schema.json
# Three clones attempt the same fix, each in its own copy of the workspace. Roslin merges the work of the first clone
# that passes the check, and stops the others.
#   roslin run race-fix.yaml --workspace . --var BUG="uploads over 2 GB are cut short" --var TEST="make test"
name: race-fix
vars:
  BUG: the test suite fails now and then
  TEST: npm test
limits: { tokens: 6M, time: 45m }

race: 3
personality: [auditor, explorer, pragmatist]
# model: [anthropic/claude-sonnet-5-5, local]   # as with personalities, each clone takes the next entry

goal: "Find the cause of this, and fix it: ${{ vars.BUG }}"
constraints: [Do not delete or weaken a test.]
check: for try in 1 2 3 4 5; do sh -c "$TEST" || exit; done
