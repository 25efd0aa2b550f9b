export { isHub, isOnCluster, openHub } from "./cluster/hub.ts";
export { Member, type Role } from "./cluster/member.ts";
export { type Context, createContext } from "./context.ts";
export { throughOutages } from "./outages.ts";
export { Session } from "./session.ts";
export { waitForDetachedHosts } from "./swarm-host/detached.ts";
export { LocalNodes } from "./swarm-host/local-nodes.ts";
export { SwarmHost } from "./swarm-host/swarm-host.ts";
