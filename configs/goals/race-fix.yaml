# yaml-language-server: $schema=../goal.schema.json
# Three clones try one hard fix, each in its own copy. The first to pass the check is merged, and the others stop.
#   roslin run race-fix.yaml --workspace . --var BUG="uploads over 2 GB are cut short" --var TEST="make test"
name: race-fix
vars:
  BUG: the test suite fails now and then
  TEST: npm test
limits: { tokens: 6M, time: 45m }

race: 3
personality: [auditor, explorer, pragmatist]
# model: [anthropic/claude-sonnet-5-5, local]   # models are dealt out in turn, too

goal: "Find the cause of this, and mend it: ${{ vars.BUG }}"
constraints: [Do not delete or weaken a test.]
check: for try in 1 2 3 4 5; do sh -c "$TEST" || exit; done
