# yaml-language-server: $schema=../goal.schema.json
# Labels each ticket of a sheet. Try a few rows, run the rest, and get the table:
#   roslin run triage.yaml --var TICKETS=$PWD/tickets.csv --sample 5
#   roslin resume triage
#   roslin results triage --out triaged.csv
name: triage
vars:
  TICKETS: ../data/tickets.csv
# A ticket is a stranger's text, so its clone gets no tool but `finish`.
tools: [finish]
memory: off

clones:
  ticket:
    each: { rows: "${{ vars.TICKETS }}", key: id }
    role: a support engineer
    goal: Classify the ticket "${{ item.title }}", and say how urgent it is.
    result:
      schema:
        type: object
        required: [kind, urgency, summary]
        properties:
          kind: { enum: [bug, billing, feature, question] }
          urgency: { type: integer, minimum: 1, maximum: 5, description: 5 is the most urgent }
          summary: { type: string, maxLength: 120 }
    limits: { steps: 5 }
