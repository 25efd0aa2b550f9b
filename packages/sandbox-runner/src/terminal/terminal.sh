# The long-lived shell of one terminal, for bash or any POSIX sh. It reads "run NONCE ID MODE" from the terminal, runs
# the file of that id in a subshell, and prints markers around the output. Whatever a command does to its shell (exit,
# exec, set -e, a syntax error) affects only the subshell.
roslin_shared=$1 roslin_state=$2 roslin_workspace=$3 roslin_sandbox=$ROSLIN_SANDBOX
roslin_inherited=${BASH_VERSION:+$(compgen -e)}
set --
roslin_network=$ROSLIN_NETWORK
roslin_proxies="http_proxy https_proxy all_proxy no_proxy HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY"
for roslin_name in $roslin_proxies; do eval "roslin_$roslin_name=\$$roslin_name"; done

roslin_mark() {
  printf '\033]roslin;%s;%s\007' "$1" "$2"
}

# State files are overwritten in place, because truncating a file makes some file systems flush it to the disk. Old
# bytes may remain at the end, so they are read only up to the first newline or a `return`.
roslin_restore() {
  echo "$roslin_id" 1<>"$roslin_state/newest"
  IFS= read -r roslin_folder <"$roslin_state/folder"
  cd "${roslin_folder:-.}"
  roslin_folder=$PWD
}

# The exports were saved in another kind of network, whose proxy settings do not work in this one.
roslin_reset_proxies() {
  export ROSLIN_NETWORK="$roslin_network"
  for roslin_name in $roslin_proxies; do
    unset "$roslin_name"
    eval "[ -z \"\$roslin_$roslin_name\" ] || export $roslin_name=\"\$roslin_$roslin_name\""
  done
}

# Only the newest command saves, so that a job which ends late does not undo what came after it.
roslin_save() {
  set +eufxC
  IFS= read -r roslin_newest <"$roslin_state/newest"
  [ "$roslin_newest" = "$roslin_id" ] || return 0
  { export -p; echo return; } 1<>"$roslin_state/exports"
  printf '%s\n' "$PWD" 1<>"$roslin_state/folder"
}

# An EXIT trap misses a command that calls exec or sets a trap of its own, so save before those too.
roslin_before() {
  case $BASH_SUBSHELL:$BASH_COMMAND in
    1:exec\ * | 1:exit | 1:exit\ * | 1:trap\ *) (roslin_save) ;;
  esac
}

# Whether any other process is in this session or can write to this terminal.
roslin_is_shared() {
  if [ ! -r /proc/$$/stat ]; then
    pgrep -g $$ >/dev/null
    return
  fi
  for roslin_process in /proc/[0-9]*; do
    case $roslin_process in /proc/1 | /proc/$$ | /proc/"$PPID") continue ;; esac
    read -r roslin_stat <"$roslin_process/stat" || continue
    set -- ${roslin_stat##*) }
    [ "$1" != Z ] || continue
    [ "$4" = $$ ] || [ "$roslin_process/fd/1" -ef /proc/$$/fd/0 ] || [ "$roslin_process/fd/2" -ef /proc/$$/fd/0 ] &&
      return 0
  done
  return 1
}

# Signals are caught, because commands would inherit an ignored signal. This shell's own errors are discarded.
trap : INT QUIT TERM
exec 2>/dev/null
LC_ALL=C stty sane cols 160 rows 50
roslin_mark ready $$

while read -r roslin_verb roslin_nonce roslin_id roslin_mode || [ -t 0 ]; do
  # Anything else is input that was typed to the last command and that it did not read.
  [ "$roslin_verb" = run ] && [ -f "$roslin_shared/commands/$roslin_id" ] || continue
  roslin_mark "$roslin_nonce" start
  (
    unset roslin_nonce
    cd "$roslin_workspace"
    if [ "$roslin_mode" != fresh ]; then
      roslin_restore
      if [ -s "$roslin_state/exports" ]; then
        unset $roslin_inherited
        . "$roslin_state/exports"
        export PWD="$roslin_folder" ROSLIN_SANDBOX="$roslin_sandbox"
        [ "$ROSLIN_NETWORK" = "$roslin_network" ] || roslin_reset_proxies
      fi
      trap '{ roslin_save; } 2>/dev/null' EXIT
      if [ "$roslin_mode" = watched ] && [ -n "$BASH_VERSION" ]; then
        set -T
        trap '{ roslin_before; } 2>/dev/null' DEBUG
      fi
    fi
    [ ! -f "$roslin_shared/item.sh" ] || . "$roslin_shared/item.sh"
    . "$roslin_shared/commands/$roslin_id" 2>&1
    roslin_status=$?
    [ "$roslin_mode" != watched ] || roslin_save
    exit "$roslin_status"
  )
  roslin_status=$?
  if roslin_is_shared; then
    # One terminal cannot tell two commands' output apart, so this one stays with the processes that were left running.
    roslin_mark "$roslin_nonce" "shared:$roslin_status"
    while roslin_is_shared; do sleep 1; done
    exit
  fi
  roslin_mark "$roslin_nonce" "free:$roslin_status"
  LC_ALL=C stty sane
done
