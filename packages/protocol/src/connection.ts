export interface Connection {
  url: string;
  /** The path of a NATS credentials file. */
  creds?: string;
  /** Certificates and a key, in PEM. `isPinned` says that `ca` belongs to one hub alone, so the host name need not be verified. */
  tls?: { ca?: string; cert?: string; key?: string; isPinned?: boolean };
  /** The number of replicas of each store. Default: 3 on a cluster, and otherwise 1. */
  replicas?: number;
  /** The credentials do not reach JetStream, so stores are read through the supervisor. */
  isWatcher?: boolean;
}
