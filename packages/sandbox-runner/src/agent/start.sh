# Starts the bridge to an agent, with the variables that the clone's `setup` has exported and those of its item. The
# standard output carries the bridge's frames, so nothing else may write to it.
roslin_node=$1 roslin_shared=$2 roslin_state=$3 roslin_workspace=$4 roslin_sandbox=$ROSLIN_SANDBOX
exec 2>/dev/null
{
  [ ! -s "$roslin_state/exports" ] || . "$roslin_state/exports"
  [ ! -f "$roslin_shared/item.sh" ] || . "$roslin_shared/item.sh"
} >/dev/null </dev/null
# The sandbox's own programs come before those that it gets from the machine.
export PATH="$PATH:$roslin_shared/agent/bin" ROSLIN_SANDBOX="$roslin_sandbox"
cd "$roslin_workspace" && exec "$roslin_node" "$roslin_shared/agent/bridge.cjs"
