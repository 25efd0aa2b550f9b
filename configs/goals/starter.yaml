# yaml-language-server: $schema=../goal.schema.json
# Check this file with `roslin validate`, and run it with `roslin run`.
name: my-swarm

# model: anthropic/claude-sonnet-5-5   # by default, the API key in your environment or .env chooses the model
workspace: ./workspace
limits:
  steps: 30
  tokens: 1M

clones:
  writer:
    each: [python, bash] # starts one clone for each item, in parallel
    role: a careful programmer
    goal: Write a ${{ item }} program in the folder ${{ item }} that prints the first ten squares, and run it
    check: test -n "$(ls "$ITEM")" # a clone succeeds only if its check passes

# The lead clone works on this goal. It starts when the clones above have ended, and receives their outcomes.
goal: Compare the two programs in comparison.md
check: test -s comparison.md
