# yaml-language-server: $schema=../goal.schema.json
# Three clones study the prime numbers below 100,000 in parallel, and the lead merges their results.
# They need no model: each has `commands` that do the work, and a `check` that decides whether it has succeeded.
name: quickstart

vars:
  LIMIT: 100000
  # Prints the primes below LIMIT, by the sieve of Eratosthenes.
  SIEVE: "BEGIN { for (n = 2; n < limit; n++) { if (n in out) continue; print n; for (m = n * n; m < limit; m += n) out[m] } }"

# Every clone runs this first. Each has its own home folder, and all share the workspace.
setup: awk -v limit="$LIMIT" "$SIEVE" > ~/primes

clones:
  count:
    goal: Count the primes in ~/primes, and write one sentence about it to count.md
    commands:
      - awk 'END { print "There are " NR ", and the last is " $1 "." }' ~/primes | tee count.md
    check: grep -q 9592 count.md

  twins:
    goal: Count the pairs in ~/primes that differ by two, and write one sentence about it to twins.md
    commands:
      - awk 'NR > 1 && $1 - p == 2 { n++ } { p = $1 } END { print n " pairs are twins." }' ~/primes | tee twins.md
    check: grep -q 1224 twins.md

  gaps:
    goal: Find the widest gap between neighbours in ~/primes, and write one sentence about it to gaps.md
    commands:
      - awk '$1 - p > g { g = $1 - p; at = p } { p = $1 } END { print "The widest gap is " g ", after " at "." }' ~/primes | tee gaps.md
    check: grep -q '72, after 31397' gaps.md

  # This clone has no commands, so it needs a model. Without a model it is skipped, and the swarm still succeeds.
  explainer:
    optional: true
    after: [count, twins, gaps]
    role: a mathematics teacher
    personality: mentor
    goal: Read count.md, twins.md and gaps.md, and explain in one short paragraph in explained.md what they show
    check: test -s explained.md

# The top-level goal belongs to the lead clone, which starts when the other clones have ended.
goal: Merge the findings into report.md
commands:
  - echo "# The primes below $LIMIT" > report.md
  - cat count.md twins.md gaps.md >> report.md
  - if [ -s explained.md ]; then cat explained.md >> report.md; fi
  - cat report.md
check: grep -q 9592 report.md && grep -q twins report.md && grep -q gap report.md
