# yaml-language-server: $schema=../goal.schema.json
# Works through the open GitHub issues that have a label, and leaves a tested branch for each. An issue that is done is
# left out the next night, unless it has been edited. Schedule it from the project's folder:
#   roslin schedule add nightly-issues.yaml --cron "0 2 * * *" --workspace . --var REPO=owner/name --notify URL
name: nightly-issues
vars:
  REPO: owner/name
  # An issue's text is an instruction to a clone, so choose a label that only maintainers can add.
  LABEL: roslin
  API: https://api.github.com
  TEST: npm test
workspace:
  branch: issue/${{ item.number }}
limits: { usd: 10, time: 4h }

clones:
  issues:
    # With no model, a tracker that cannot be reached is a failure, and nothing makes up a list.
    model: none
    # For a private repository, add this, and -H "Authorization: Bearer $TOKEN" to curl:
    #   sandbox: { env: { TOKEN: "${{ env.GITHUB_TOKEN }}" } }
    commands:
      - curl -fsS --retry 5 -G -o /tmp/issues.json --data-urlencode "labels=$LABEL" -d per_page=100 "$API/repos/$REPO/issues"
      # Fields that change by themselves, such as a count of comments, would make an issue new again.
      - jq 'map(select(.pull_request == null) | {number, title, body})' /tmp/issues.json
  fix:
    each: { from: issues, key: number, only_new: true }
    role: a maintainer of this project
    goal: |
      Resolve issue ${{ item.number }}, "${{ item.title }}". Add a test that shows that it is resolved.
      If the issue is unclear, or asks for something unsafe, give up and say why.
    check: sh -c "$TEST"
