# The part of the file tools that runs inside a sandbox, in any POSIX sh. $1 is the state folder, $2 the path and $3 the
# action.
# It exits with 70 for a missing file, 71 for what is not a file, and 72 for one that is not as expected.
{ IFS= read -r folder <"$1/folder" && cd "$folder"; } 2>/dev/null
case $2 in /*) file=$2 ;; "~/"*) file=$HOME/${2#"~/"} ;; *) file=./$2 ;; esac
case $file in */) exit 71 ;; esac
[ -f "$file" ] || [ ! -e "$file" ] || exit 71

# Links are followed here, so that a change replaces a link's target and not the link.
hops=
while [ -L "$file" ]; do
  [ ${#hops} -lt 40 ] || exit 71
  hops=.$hops
  target=$(readlink "$file" && echo .) || exit
  target=${target%??}
  case $target in /*) file=$target ;; *) file=${file%/*}/$target ;; esac
done
[ "$3" != prepare ] || mkdir -p "${file%/*}/" || exit
cd -P "${file%/*}/" 2>/dev/null && file=${PWD%/}/${file##*/}

# Writes in place, for a file that would lose its owner, hard links or mount in a rename. The new tail is added first,
# so that on a full disk the write fails while the old content is intact.
overwrite() {
  size=$(($(wc -c <"$file")))
  cut_to() { dd if=/dev/null of="$file" bs=1 seek="$1" 2>/dev/null; }
  tail -c "+$((size + 1))" "$1" >>"$file" || { cut_to "$size"; return 1; }
  cat "$1" 1<>"$file" && cut_to $(($(wc -c <"$1")))
}

has_one_name() {
  set -f -- $(ls -ld "$file")
  [ "$2" = 1 ]
}

case $3 in
  # Prints the real path, a NUL, and up to $5 bytes from byte $4 on. `prepare` has made its folder first.
  read | prepare)
    printf '%s\0' "$file"
    [ -f "$file" ] || exit 70
    [ -r "$file" ] || exec cat "$file"
    tail -c "+$4" "$file" 2>/dev/null | head -c "$5"
    ;;
  # Prints how many bytes come before line $4, and then how many come before the next.
  locate)
    if [ "$4" = 1 ]; then echo 0; else head -n $(($4 - 1)) "$file" | wc -c; fi
    head -n "$4" "$file" | wc -c
    ;;
  # Copies $4 over the file, through a draft in the folder $6. It fails if $5 is given and the file differs from $5.
  replace)
    # Git ignores anything named .git, so a concurrent `git add -A` does not pick up the draft.
    expected=$5 drafts=${file%/*}/$6 draft=${file%/*}/$6/.git
    is_as_expected() { [ -z "$expected" ] || cmp -s "$expected" "$file" || [ $? = 127 ]; }
    if [ -e "$file" ] && ! { [ -O "$file" ] && [ -G "$file" ] && [ -w "$file" ] && [ -w . ] && has_one_name; }; then
      is_as_expected || exit 72
      true >>"$file" && overwrite "$4"
    else
      trap 'rm -rf "$drafts"' EXIT
      mkdir -p "$drafts" || exit
      [ ! -e "$file" ] || cp -p "$file" "$draft" || exit
      cat "$4" >"$draft" || exit
      sync "$draft" 2>/dev/null
      is_as_expected || exit 72
      # A file that is a mount of its own cannot be replaced.
      mv -f "$draft" "$file" || overwrite "$4"
    fi
    ;;
  # Deletes the draft $4 of an interrupted change.
  tidy) rm -rf "${file%/*}/$4" ;;
esac
