# yaml-language-server: $schema=../goal.schema.json
# Check this file with `roslin validate`, and run it with `roslin run`.
name: my-swarm

# model: anthropic/claude-sonnet-5-6   # unset, it goes by the key in the environment or .env
workspace: ./workspace
limits:
  steps: 30
  tokens: 1M

clones:
  writer:
    each: [python, bash] # one clone for each, side by side
    role: a careful programmer
    goal: Write a ${{ item }} program in the folder ${{ item }} that prints the first ten squares, and run it
    check: test -n "$(ls "$ITEM")" # a clone has succeeded only when its check passes

# The lead starts when the clones above have ended, and is given their outcomes.
goal: Compare the two programs in comparison.md
check: test -s comparison.md
