# yaml-language-server: $schema=../goal.schema.json
# One clone researches each option. The lead compares their findings, and returns its choice as JSON:
#   roslin run research.yaml --var NEED="a queue for 50 messages a second" --json | jq '.clones[-1].data'
name: research
vars:
  NEED: a message broker for a small team
limits: { tokens: 2M, time: 30m }

clones:
  scout:
    each: [NATS, RabbitMQ, Redis Streams]
    role: an engineer who trusts primary sources
    goal: >-
      Find out how well ${{ item }} would serve as ${{ vars.NEED }}: its guarantees, what it takes to run, and its licence.
      Write that to "${{ item }}.md", with a link for each claim.
    check: grep -q https:// "$ITEM.md"

personality: auditor
goal: Compare the options in a table in comparison.md, and choose one as ${{ vars.NEED }}
check: grep -q '|' comparison.md
result:
  schema:
    type: object
    required: [choice, reasons]
    properties:
      choice: { type: string }
      reasons: { type: array, items: { type: string }, minItems: 1 }
