import { useEffect, useState } from "preact/hooks";

/** The parts of the address after "#/". Names of swarms and clones need no escaping there. */
export function useRoute(): string[] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = () => setHash(location.hash);
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return hash.split("/").slice(1);
}

export function linkTo(swarm: string, clone?: string): string {
  return `#/swarms/${swarm}${clone === undefined ? "" : `/clones/${clone}`}`;
}
