import { type CloneRow, grouped, listNames, MAX_HOSTS, sanitize } from "@roslin/client";

/** The hosts that each clone connected to. It is left out if there is nothing to say. */
export function Hosts({ clones }: { clones: CloneRow[] }) {
  const connected = clones.flatMap(({ name, hosts }) => (hosts?.length ? { name, hosts } : []));
  const unwatched = clones.flatMap(({ name, hosts }) => (hosts ? [] : name));
  if (connected.length + unwatched.length === 0) return null;
  return (
    <>
      <h2>Hosts reached</h2>
      <div class="card result">
        {connected.map(({ name, hosts }) => (
          <div key={name}>
            <b>{name}</b> {sanitize(hosts.join(", "))}
            {hosts.length === MAX_HOSTS && ` (the first ${grouped(MAX_HOSTS)})`}
          </div>
        ))}
        {unwatched.length > 0 && (
          <div class="faint">{`None are recorded for ${listNames(unwatched, 5)}, which had the machine's network.`}</div>
        )}
      </div>
    </>
  );
}
