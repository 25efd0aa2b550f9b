import { resolveMx, resolveSrv, resolveTxt } from "node:dns/promises";
import dns, { type Answer, type Question } from "dns-packet";

const RCODE = { ok: 0, failure: 2, noSuchName: 3 };
const TTL_SECONDS = 30;

export interface Zone {
  /** Whether the name may be looked up at all. */
  admits(name: string): boolean;
  /** Throws as `dns.lookup` does. */
  addressOf(name: string): Promise<string>;
}

/** The answer to a sandbox's DNS query, or null if it is not one. It has no IPv6 address, so that clients use IPv4's. */
export async function answerQuery(query: Buffer, zone: Zone): Promise<Buffer | null> {
  try {
    const { id, type, questions: [question] = [] } = dns.decode(query);
    if (type !== "query" || !question) return null;
    const { rcode, answers } = await outcomeOf(question, zone);
    const flags = dns.RECURSION_DESIRED | dns.RECURSION_AVAILABLE | rcode;
    return dns.encode({ id, type: "response", flags, questions: [question], answers });
  } catch {
    return null;
  }
}

async function outcomeOf(question: Question, zone: Zone): Promise<{ rcode: number; answers?: Answer[] }> {
  const name = question.name.toLowerCase();
  const isHostName = /^[\w-]+(\.[\w-]+)*$/.test(name) && URL.parse(`http://${name}`)?.hostname === name;
  if (!isHostName || question.type === "PTR" || !zone.admits(name)) return { rcode: RCODE.noSuchName };
  try {
    const answers = await recordsOf(name, question, zone);
    return { rcode: RCODE.ok, answers: answers.map((answer) => ({ ...answer, ttl: TTL_SECONDS })) };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return { rcode: code === "ENODATA" ? RCODE.ok : code === "ENOTFOUND" ? RCODE.noSuchName : RCODE.failure };
  }
}

/** Besides addresses, these are the records that clients find servers by, as for `mongodb+srv://`. */
async function recordsOf(host: string, { type, name }: Question, zone: Zone): Promise<Answer[]> {
  switch (type) {
    case "A":
      return [{ type, name, data: await zone.addressOf(host) }];
    case "AAAA":
      return zone.addressOf(host).then(() => []);
    case "SRV":
      return (await resolveSrv(host)).map(({ name: target, ...rest }) => ({ type, name, data: { target, ...rest } }));
    case "MX":
      return (await resolveMx(host)).map(({ exchange, priority }) => ({
        type,
        name,
        data: { exchange, preference: priority },
      }));
    case "TXT":
      return (await resolveTxt(host)).map((data) => ({ type, name, data }));
    default:
      return [];
  }
}
