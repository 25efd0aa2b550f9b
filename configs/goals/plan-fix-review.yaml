# yaml-language-server: $schema=../goal.schema.json
# A planner finds the work. Each item is then fixed, and reviewed as soon as its fix has landed on a tested branch.
# Run it from the project's folder:
#   roslin run plan-fix-review.yaml --workspace . --var TASK="Handle every ignored error"
name: plan-fix-review
vars:
  TASK: Resolve the TODO comments that are small and safe to resolve
  TEST: npm test
workspace:
  branch: plan-fix-review
  check: sh -c "$TEST"
protect: [test/**, tests/**, "*.test.*"]

clones:
  plan:
    goal: |
      Plan this task, and change nothing yourself: ${{ vars.TASK }}.
      List at most 20 files that need a change. For each, give its path as "file", and what to do as "change".
  fix:
    each: { from: plan, key: file }
    role: a maintainer of this project
    goal: "In ${{ item.file }}: ${{ item.change }}"
  review:
    each: { from: fix }
    personality: auditor
    goal: |
      Review the change to ${{ item.file }}, which was meant to do this: ${{ item.change }}
      Correct anything that is wrong with it.
    result:
      schema:
        type: object
        required: [verdict, notes]
        properties:
          verdict: { enum: [approved, corrected, doubtful] }
          notes: { type: string }
