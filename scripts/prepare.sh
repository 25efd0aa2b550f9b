# Sourced by the other scripts, with $root set. `prepare` installs and builds whatever is missing or stale.

cache=$root/.cache
export PATH="$cache/pnpm/node_modules/.bin:$PATH" TURBO_TELEMETRY_DISABLED=1

say() { printf 'roslin: %s\n' "$*" >&2; }

# Whether stamp $1 is missing, or older than anything under the other arguments.
is_stale() {
  stamp=$1
  shift
  [ ! -e "$stamp" ] || [ -n "$(find "$@" -newer "$stamp" -print | head -n 1)" ]
}

needs_install() {
  is_stale "$root/node_modules/.stamp" "$root/pnpm-lock.yaml" "$root/package.json" "$root"/packages/*/package.json
}

needs_build() {
  is_stale "$root/dist/.stamp" "$root/node_modules/.stamp" "$root/scripts/bundle.js" "$root/scripts/launch.cjs" "$root"/packages/*/src
}

# Shows a command's output only if it fails.
quietly() {
  "$@" >"$cache/prepare.log" 2>&1 </dev/null && return
  cat "$cache/prepare.log" >&2
  say "that failed: $*"
  exit 2
}

ensure_pnpm() {
  wanted=$(sed -n 's/.*"packageManager": "pnpm@\(.*\)".*/\1/p' "$root/package.json")
  grep -qs "\"version\": \"$wanted\"" "$cache/pnpm/node_modules/pnpm/package.json" && return
  command -v npm >/dev/null || { say "npm is needed once, to fetch pnpm. It comes with Node from nodejs.org."; exit 2; }
  say "fetching pnpm $wanted into $cache"
  quietly npm install --prefix "$cache/pnpm" --no-save --no-audit --no-fund --ignore-scripts "pnpm@$wanted"
}

# The lock is a link to its holder's pid, so that two first runs do not install over each other.
lock() {
  until ln -s $$ "$cache/lock" 2>/dev/null; do
    [ -w "$cache" ] || { say "cannot write to $cache, and Roslin has to be built"; exit 2; }
    holder=$(readlink "$cache/lock") && ! kill -0 "$holder" 2>/dev/null && rm -f "$cache/lock"
    sleep 1
  done
}

prepare() {
  needs_install || needs_build || return 0
  node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a * 100 + b < 2019 ? 1 : 0)' ||
    { say "Node 20.19 or later is needed. Get it from nodejs.org."; exit 2; }
  mkdir -p "$cache" || exit 2
  lock
  (
    trap 'rm -f "$cache/lock"' EXIT
    cd "$root" || exit 2
    if needs_install; then
      ensure_pnpm
      say "installing dependencies"
      quietly env CI=true pnpm install --frozen-lockfile --prod=false --ignore-scripts
      touch node_modules/.stamp
    fi
    if needs_build; then
      say "building"
      quietly node scripts/bundle.js
      touch dist/.stamp
    fi
  ) || exit 2
}
