import { closeSync, openSync, readdirSync, readFileSync, readSync, statSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { errnoOf, type ProcessStat, readStat } from "@roslin/system";

type Wait = "read" | "select" | "poll" | "epoll";

/** The system calls in which a thread can wait for input, by their numbers. */
const SYSCALLS: Record<string, Record<string, Wait>> = {
  x64: {
    0: "read",
    19: "read",
    23: "select",
    270: "select",
    7: "poll",
    271: "poll",
    232: "epoll",
    281: "epoll",
    441: "epoll",
  },
  arm64: { 63: "read", 65: "read", 72: "select", 73: "poll", 22: "epoll", 441: "epoll" },
};
/** The device number of /dev/tty. */
const OWN_TERMINAL = 5 << 8;
const READABLE = 1;
const MAX_DESCRIPTORS = 1024;

/**
 * Whether the command under the shell with the pid `shell` seems to be waiting for input. If the kernel reports what
 * each thread is blocked on, that decides. Otherwise it is a guess from the last output.
 */
export function isWaitingForInput(procRoot: string | null, shell: number, lastOutput: string): boolean {
  const calls = SYSCALLS[process.arch];
  try {
    if (procRoot !== null && calls) return isBlockedOnTerminal(procRoot, shell, calls);
  } catch (error) {
    // A process that ends while it is inspected was not waiting.
    if (errnoOf(error) === "ENOENT" || errnoOf(error) === "ESRCH") return false;
  }
  return /[:?>$#\])] ?$/.test(stripVTControlCharacters(lastOutput));
}

function isBlockedOnTerminal(procRoot: string, shell: number, calls: Record<string, Wait>): boolean {
  const family = descendants(procRoot, shell);
  if (family.some(({ state }) => state === "R" || state === "D")) return false;
  const terminal = statSync(`${procRoot}/${shell}/fd/0`).rdev;
  return family.some(({ folder, state, group, session, foregroundGroup }) => {
    if (session !== shell) return false;
    // A background group is stopped when it reads its terminal.
    if (state === "T") return true;
    const isTerminal = (fd: number) => [terminal, OWN_TERMINAL].includes(statSync(`${folder}/fd/${fd}`).rdev);
    const waitsOnTerminal = (thread: string) => awaitedBy(folder, thread, calls).some(isTerminal);
    return group === foregroundGroup && readdirSync(`${folder}/task`).some(waitsOnTerminal);
  });
}

function descendants(procRoot: string, ancestor: number): (ProcessStat & { folder: string })[] {
  const all = readdirSync(procRoot).flatMap((name) => {
    const stat = /^\d+$/.test(name) && readStat(`${procRoot}/${name}`);
    return stat ? [{ ...stat, pid: Number(name), folder: `${procRoot}/${name}` }] : [];
  });
  const family = all.filter(({ parent }) => parent === ancestor);
  for (const member of family) family.push(...all.filter(({ parent }) => parent === member.pid));
  return family;
}

/** The descriptors that a thread is waiting to read. */
function awaitedBy(folder: string, thread: string, calls: Record<string, Wait>): number[] {
  const [call = "", first = "0", second = "0"] = readFileSync(`${folder}/task/${thread}/syscall`, "utf8").split(" ");
  const count = (text: string) => Math.min(Number(BigInt.asUintN(32, BigInt(text))), MAX_DESCRIPTORS);
  const upTo = (length: number) => Array.from({ length }, (_, at) => at);
  switch (calls[call]) {
    case "read":
      return [Number(first)];
    case "select": {
      const bits = readMemory(folder, second, Math.ceil(count(first) / 8));
      return upTo(count(first)).filter((fd) => ((bits[fd >> 3] ?? 0) >> (fd & 7)) & 1);
    }
    case "poll": {
      const entries = readMemory(folder, first, count(second) * 8);
      const wanted = upTo(count(second)).filter((at) => entries.readUInt16LE(at * 8 + 4) & READABLE);
      return wanted.map((at) => entries.readInt32LE(at * 8)).filter((fd) => fd >= 0);
    }
    case "epoll": {
      const watched = readFileSync(`${folder}/fdinfo/${Number(first)}`, "utf8").matchAll(
        /^tfd:\s+(\d+) events:\s+(\w+)/gm,
      );
      return [...watched].filter(([, , events]) => Number(`0x${events}`) & READABLE).map(([, fd]) => Number(fd));
    }
    default:
      return [];
  }
}

function readMemory(folder: string, address: string, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  if (BigInt(address) === 0n) return bytes;
  const memory = openSync(`${folder}/mem`, "r");
  try {
    readSync(memory, bytes, 0, length, BigInt(address));
  } finally {
    closeSync(memory);
  }
  return bytes;
}
