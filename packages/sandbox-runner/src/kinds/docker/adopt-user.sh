# Runs as root in a new container. Commands there run as the machine's user ($1:$2), so that the user owns the files in
# the workspace. This gives that user a name and, if the image has setpriv, a sudo, so the clone can install packages.
# It also makes /workspace a link to the workspace's own path, $3.
if [ "$3" != /workspace ]; then
  rm -f /workspace || rmdir /workspace || mv /workspace /workspace.image
  ln -s "$3" /workspace
fi 2>/dev/null
[ "$1" != 0 ] || exit 0

grep -q "^[^:]*:[^:]*:$1:" /etc/passwd || echo "clone:x:$1:$2::/home/clone:/bin/sh" >>/etc/passwd
grep -q "^[^:]*:[^:]*:$2:" /etc/group || echo "clone:x:$2:" >>/etc/group

setpriv=$(command -v setpriv) && "$setpriv" --reuid 0 --regid 0 --clear-groups true || exit 0
mkdir -p /usr/local/bin /usr/local/lib/roslin
cp "$setpriv" /usr/local/lib/roslin/setpriv && chmod 4755 /usr/local/lib/roslin/setpriv || exit 0

cat >/usr/local/lib/roslin/as-root <<'END'
#!/bin/sh
exec /usr/local/lib/roslin/setpriv --reuid 0 --regid 0 --clear-groups env HOME=/root "$@"
END

# Files that root creates in the workspace are given back to the user afterwards.
cat >/usr/local/bin/sudo <<END
#!/bin/sh
while case \$1 in -E | -H | -n | --) ;; *) false ;; esac; do shift; done
/usr/local/lib/roslin/as-root "\$@"
status=\$?
/usr/local/lib/roslin/as-root find /workspace/ /workspace/.git/ -xdev -user 0 -cnewer /usr/local/bin/sudo -exec chown -h $1:$2 {} + 2>/dev/null
exit \$status
END
chmod 755 /usr/local/bin/sudo /usr/local/lib/roslin/as-root

for manager in apt apt-get dpkg dnf yum zypper pacman; do
  [ -x "/usr/bin/$manager" ] || continue
  printf '#!/bin/sh\nexec /usr/local/bin/sudo /usr/bin/%s "$@"\n' "$manager" >"/usr/local/bin/$manager"
  chmod 755 "/usr/local/bin/$manager"
done
