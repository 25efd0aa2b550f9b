export interface Connection {
  url: string;
  /** The path of a NATS credentials file. */
  creds?: string;
  /** In PEM. `isPinned` says that `ca` belongs to one hub alone, so the name by which that is reached does not matter. */
  tls?: { ca?: string; cert?: string; key?: string; isPinned?: boolean };
  /** For the stores that it has to make. Default: 3 on a cluster. */
  replicas?: number;
  /** Its credentials do not reach JetStream, so it reads through the supervisor. */
  isWatcher?: boolean;
}
