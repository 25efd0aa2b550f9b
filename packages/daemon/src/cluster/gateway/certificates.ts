import { isIP } from "node:net";
import { join } from "node:path";
import { type Home, readJson, replaceFile } from "@roslin/system";
import { generate } from "selfsigned";

const DAY_MS = 86_400_000;
const YEARS = 20;

/**
 * A certificate for the hub's present names, from an authority that is made once and never changes, so that the URL
 * which members hold stays good. `cert` has both.
 */
export async function issueCertificate(
  home: Home,
  names: string[],
): Promise<{ key: string; cert: string; ca: string }> {
  const common = {
    keyType: "ec" as const,
    algorithm: "sha256",
    // Another machine's clock may be behind.
    notBeforeDate: new Date(Date.now() - 2 * DAY_MS),
    notAfterDate: new Date(Date.now() + YEARS * 365 * DAY_MS),
  };
  const file = join(home.folder("hub"), "authority.json");
  let ca = readJson<{ key: string; cert: string }>(file);
  if (!ca) {
    const made = await generate([{ name: "commonName", value: "Roslin hub authority" }], {
      ...common,
      extensions: [
        { name: "basicConstraints", cA: true, critical: true },
        { name: "keyUsage", keyCertSign: true, critical: true },
      ],
    });
    ca = { key: made.private, cert: made.cert };
    replaceFile(file, JSON.stringify(ca));
  }
  const altNames = names.map((name) =>
    isIP(name) ? { type: 7 as const, ip: name } : { type: 2 as const, value: name },
  );
  const own = await generate([{ name: "commonName", value: "Roslin hub" }], {
    ...common,
    ca,
    extensions: [
      { name: "extKeyUsage", serverAuth: true },
      { name: "subjectAltName", altNames },
    ],
  });
  return { key: own.private, cert: `${own.cert}\n${ca.cert}\n`, ca: ca.cert };
}
