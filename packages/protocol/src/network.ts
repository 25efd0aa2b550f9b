/** Which hosts a clone may connect to. An entry is a host with or without a port, `*.NAME`, a range, or `*`. */
export interface HostLists {
  /** Private hosts that are open, besides the public ones. */
  allow?: string[];
  /** If set, every other host is closed, even one that `allow` lists. */
  only?: string[];
}

/** `true` is a network of the sandbox's own that reaches public addresses, and `host` is the machine's, unguarded. */
export type NetworkSpec = boolean | "host" | HostLists;

/** Of the hosts that a clone reaches, only the first this many are recorded. */
export const MAX_HOSTS = 1000;
