# yaml-language-server: $schema=../goal.schema.json
# Reviews every folder of a project side by side, eight at a time. From the project's folder:
#   roslin run review-folders.yaml --workspace . --var FOLDERS="packages/*"
name: review
vars:
  FOLDERS: "*/"
limits: { parallel: 8, steps: 25, tokens: 5M }

clones:
  reviewer:
    each: { glob: "${{ vars.FOLDERS }}" }
    optional: true # one that fails does not fail the review
    role: a careful code reviewer
    personality: auditor
    goal: Review ${{ item }} for bugs, and write each with its file and line to .review/${{ item }}.md
    constraints: [Change nothing outside .review/.]
    check: test -s ".review/$ITEM.md"

goal: Merge the files under .review/ into REVIEW.md, the gravest findings first. Name any folder whose review failed.
check: test -s REVIEW.md
