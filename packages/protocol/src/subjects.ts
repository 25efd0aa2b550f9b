const PRIVATE = "roslin.private";

/**
 * Every subject that Roslin uses. Names are checked by `isName` before they get here, so none holds a dot or a
 * wildcard. Private subjects use a swarm's random key, because its name can be used again.
 */
export const subjects = {
  api: (verb: string) => `roslin.v1.api.${verb}`,
  logs: (swarm: string, clone: string) => `roslin.v1.logs.${swarm}.${clone}`,
  ledger: (key: string) => `${PRIVATE}.ledger.${key}`,
  journal: (key: string, clone: string) => `${PRIVATE}.journal.${key}.${clone}`,
  mail: (key: string, clone: string) => `${PRIVATE}.mail.${key}.${clone}`,
  terminal: (key: string, clone: string) => `${PRIVATE}.terminal.${key}.${clone}`,
  /** A reply as it is being written. Nothing stores these. */
  words: (key: string, clone: string) => `${PRIVATE}.words.${key}.${clone}`,
  /** `hash` is that of the namespace's name, which may be any text. */
  memory: (hash: string, slot: string) => `${PRIVATE}.memory.${hash}.${slot}`,
  /** The supervisor's own records, each of which replaces the last of its subject. No watcher can read them. */
  document: (collection: string, id: string) => `${PRIVATE}.document.${collection}.${id}`,
  /** Where the broker announces that it has stored a message of `subject`. */
  stored: (subject: string) => `${PRIVATE}.stored.${subject}`,
  /** Part of a stream, and never stored in it. See `Stream.sync`. */
  sync: (stream: string) => `${PRIVATE}.sync.${stream}`,
  supervisor: `${PRIVATE}.supervisor`,
  /** Where the supervisor answers the reads of watchers. */
  readProxy: `${PRIVATE}.window`,
  worker: (node: string) => `${PRIVATE}.worker.${node}`,
  notifier: (worker: string) => `${PRIVATE}.notifier.${worker}`,
  caller: (node: string) => `${PRIVATE}.caller.${node}`,
  runner: (node: string) => `${PRIVATE}.runner.${node}`,
};
