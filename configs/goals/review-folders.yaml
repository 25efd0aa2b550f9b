# yaml-language-server: $schema=../goal.schema.json
# Reviews each folder of a project, eight at a time. Run it from the project's folder:
#   roslin run review-folders.yaml --workspace . --var FOLDERS="packages/*"
name: review
vars:
  FOLDERS: "*/"
limits: { parallel: 8, steps: 25, tokens: 5M }

clones:
  reviewer:
    each: { glob: "${{ vars.FOLDERS }}" }
    optional: true # the swarm can succeed even if a reviewer fails
    role: a careful code reviewer
    personality: auditor
    goal: Review ${{ item }} for bugs, and write each with its file and line to .review/${{ item }}.md
    constraints: [Change nothing outside .review/.]
    check: test -s ".review/$ITEM.md"

goal: Merge the files under .review/ into REVIEW.md, the gravest findings first. Name any folder whose review failed.
check: test -s REVIEW.md
