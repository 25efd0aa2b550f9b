/**
 * Memories of the kind that clones keep, each with two queries that should find it: one in its own words, and one in
 * other words. The texts were written by a model, and the pairs are model-labelled.
 */
export const RECALL_SET: [memory: string, sameWords: string, otherWords: string][] = [
  [
    "The staging database listens on port 5433, not the default.",
    "staging database port",
    "how do I connect to Postgres in the pre-production environment",
  ],
  [
    "The production database is read-only for everyone but the migration user.",
    "production database read-only",
    "why are my inserts refused on the live system",
  ],
  [
    "Run pnpm install with --frozen-lockfile in CI, or the build is not reproducible.",
    "frozen-lockfile",
    "keep dependency versions from drifting on the build server",
  ],
  [
    "The integration tests need Redis running on port 6380.",
    "integration tests Redis",
    "which cache has to be up before the end-to-end suite",
  ],
  [
    "test_upload_large is flaky when the machine has under 2 GB of memory.",
    "test_upload_large",
    "a check on big file transfers fails at random on small hosts",
  ],
  [
    "Never deploy on Fridays; the on-call rota is thin at weekends.",
    "deploy Friday",
    "is there a day of the week when releases are forbidden",
  ],
  [
    "Releases are signed with the key in the ops vault under release/gpg.",
    "release signing key",
    "where is the secret for authenticating published artefacts",
  ],
  [
    "The user prefers short answers with no bullet points.",
    "user prefers bullet points",
    "how should I format my replies",
  ],
  [
    "The user lives in Lisbon and works from 9 to 5 local time.",
    "user Lisbon",
    "what time zone should meetings be booked in",
  ],
  [
    "The user is allergic to peanuts and does not eat meat.",
    "allergic peanuts",
    "dietary restrictions for ordering dinner",
  ],
  [
    "Invoices are sent on the first Monday of each month by the billing cron job.",
    "invoices billing cron",
    "when do customers get charged",
  ],
  [
    "Refunds over 500 euros need approval from the finance lead.",
    "refund approval",
    "who must sign off on returning a large payment",
  ],
  [
    "ERR_OSSL_EVP_UNSUPPORTED goes away with NODE_OPTIONS=--openssl-legacy-provider.",
    "ERR_OSSL_EVP_UNSUPPORTED",
    "old webpack crashes with a crypto error on new Node",
  ],
  [
    "ENOSPC from the file watcher means fs.inotify.max_user_watches is too low.",
    "ENOSPC watcher",
    "dev server says no space left although the disk is empty",
  ],
  [
    "The Docker build fails on arm64 unless the sharp package is built from source.",
    "Docker arm64 sharp",
    "container image will not compile on an Apple laptop",
  ],
  ["Logs are shipped to Loki and kept for 14 days.", "Loki logs kept", "how far back can I search application output"],
  [
    "Backups run at 02:00 UTC and go to the cold-storage bucket.",
    "backups bucket",
    "when are nightly snapshots taken and where are they saved",
  ],
  [
    "To restore a backup, stop the workers first or jobs are processed twice.",
    "restore backup workers",
    "steps for recovering data after a disaster",
  ],
  ["The public API allows 600 requests a minute for each token.", "API requests a minute", "what is the rate limit"],
  [
    "Webhooks are retried five times with exponential backoff.",
    "webhook retries",
    "what happens if a callback to a customer fails",
  ],
  [
    "Feature flags live in flags.yaml and are reloaded without a restart.",
    "feature flags",
    "how to switch an experiment on at runtime",
  ],
  [
    "The main branch is protected; open a pull request with one review.",
    "main branch protected",
    "why was my git push rejected",
  ],
  [
    "Commit messages use the imperative mood and stay under 72 characters.",
    "commit messages",
    "style rules for describing a change in git",
  ],
  [
    "Python code is formatted with ruff, line length 100.",
    "ruff line length",
    "which linter do we use for the scripts",
  ],
  [
    "The frontend supports the last two versions of Chrome, Firefox and Safari.",
    "frontend Safari versions",
    "do we need to work in Internet Explorer",
  ],
  [
    "Images over 10 MB are rejected by nginx before they reach the app.",
    "nginx 10 MB images",
    "uploading a big photo gives error 413",
  ],
  ["Sessions expire after 30 minutes without activity.", "sessions expire", "why do people keep getting logged out"],
  ["Passwords are hashed with argon2id.", "argon2id", "how are login credentials stored"],
  [
    "TLS certificates renew through certbot every 60 days.",
    "certbot TLS renew",
    "the browser warns that the site is not secure",
  ],
  [
    "The search index is rebuilt with make reindex and takes about 40 minutes.",
    "make reindex",
    "new products do not show up in query results",
  ],
  [
    "The CSV export uses semicolons because the customer opens it in German Excel.",
    "CSV semicolons",
    "which delimiter does the spreadsheet download have",
  ],
  [
    "Dates in the legacy table are stored as day/month/year strings.",
    "legacy table dates",
    "timestamps from the old schema sort in the wrong order",
  ],
  [
    "The mobile app is built with fastlane on the Mac mini in the office.",
    "fastlane Mac mini",
    "where do iOS binaries get compiled",
  ],
  [
    "Emails go out through Postmark; the sandbox server swallows them in development.",
    "Postmark emails",
    "why did the welcome message never arrive locally",
  ],
  [
    "The GPU machine is shared, so check nvidia-smi before you start training.",
    "nvidia-smi GPU",
    "etiquette for running a deep learning job",
  ],
  [
    "The training set has duplicates; deduplicate by URL before splitting.",
    "training set duplicates",
    "validation accuracy looks suspiciously high",
  ],
  [
    "Terraform state is locked in DynamoDB; use force-unlock only after asking.",
    "Terraform force-unlock",
    "infrastructure apply is stuck waiting for someone else",
  ],
  [
    "The VPN is needed to reach anything under corp.internal.",
    "VPN corp.internal",
    "cannot resolve the intranet host from home",
  ],
  [
    "Customer data may not leave the EU region.",
    "customer data EU",
    "GDPR rule on where personal information is hosted",
  ],
  [
    "The changelog is generated from pull request labels; do not edit it by hand.",
    "changelog labels",
    "how are release notes written",
  ],
];
