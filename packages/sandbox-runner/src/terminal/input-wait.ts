import { closeSync, openSync, readdirSync, readFileSync, readSync, statSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { errnoOf, type ProcessStat, readStat } from "@roslin/system";

type Syscalls = Record<"read" | "select" | "poll" | "epoll", number[]>;

/** The numbers of the system calls in which a thread can wait for input. */
const SYSCALLS: Record<string, Syscalls> = {
  x64: { read: [0, 19], select: [23, 270], poll: [7, 271], epoll: [232, 281, 441] },
  arm64: { read: [63, 65], select: [72], poll: [73], epoll: [22, 441] },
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

function isBlockedOnTerminal(procRoot: string, shell: number, calls: Syscalls): boolean {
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
function awaitedBy(folder: string, thread: string, calls: Syscalls): number[] {
  const [call = "", first = "0", second = "0"] = readFileSync(`${folder}/task/${thread}/syscall`, "utf8").split(" ");
  const count = (text: string) => Math.min(Number(BigInt.asUintN(32, BigInt(text))), MAX_DESCRIPTORS);
  const upTo = (length: number) => Array.from({ length }, (_, at) => at);
  const isIn = (numbers: number[]) => numbers.includes(Number.parseInt(call, 10));
  if (isIn(calls.read)) return [Number(first)];
  if (isIn(calls.select)) {
    const bits = readMemory(folder, second, Math.ceil(count(first) / 8));
    return upTo(count(first)).filter((fd) => ((bits[fd >> 3] ?? 0) >> (fd & 7)) & 1);
  }
  if (isIn(calls.poll)) {
    const entries = readMemory(folder, first, count(second) * 8);
    const wanted = upTo(count(second)).filter((at) => entries.readUInt16LE(at * 8 + 4) & READABLE);
    return wanted.map((at) => entries.readInt32LE(at * 8)).filter((fd) => fd >= 0);
  }
  if (!isIn(calls.epoll)) return [];
  const info = readFileSync(`${folder}/fdinfo/${Number(first)}`, "utf8");
  const watched = [...info.matchAll(/^tfd:\s+(\d+) events:\s+(\w+)/gm)];
  return watched.filter(([, , events]) => Number(`0x${events}`) & READABLE).map(([, fd]) => Number(fd));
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
