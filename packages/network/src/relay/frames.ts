/**
 * What the runner and `relay.pl` send each other. A frame is its type, an id, and its payload with the length first.
 * The relay gives odd ids to the connections that it accepts, and the runner gives even ones to its requests.
 */
export const FRAME = {
  /** To the relay, first of all: which namespace to join, and where to listen. */
  start: 1,
  /** A request: a netlink protocol's number, and messages for the kernel. An empty one is only replied to. */
  netlink: 2,
  /** A request: the address in the sandbox to connect to. The connection keeps the request's id. */
  connect: 3,
  /** A request's errno, or 0. */
  reply: 4,
  /** The address that a new connection was meant for. */
  accepted: 5,
  data: 6,
  end: 7,
  reset: 8,
  /** How many more bytes the other side may send on this connection. */
  credit: 9,
  /** The address of a DNS client, and its query or the answer. */
  datagram: 10,
  /** The id is a port of the sandbox's own that refused a connection. */
  unanswered: 11,
} as const;

export interface Frame {
  type: number;
  id: number;
  payload: Buffer;
}

/** The most that may be in flight each way on a connection. So one that is not read holds up no other. */
export const WINDOW_BYTES = 1 << 20;
const HEADER_BYTES = 9;

export function uint32(...numbers: number[]): Buffer {
  const bytes = Buffer.allocUnsafe(4 * numbers.length);
  for (const [at, number] of numbers.entries()) bytes.writeUInt32BE(number, 4 * at);
  return bytes;
}

export function headerOf({ type, id, payload }: Frame): Buffer {
  return Buffer.concat([Buffer.of(type), uint32(id, payload.length)]);
}

/** Returns a function that takes a stream's chunks, and returns the frames that each completes. */
export function frameReader(): (chunk: Buffer) => Frame[] {
  let rest: Buffer = Buffer.alloc(0);
  return (chunk) => {
    const frames: Frame[] = [];
    rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
    while (rest.length >= HEADER_BYTES) {
      const end = HEADER_BYTES + rest.readUInt32BE(5);
      if (rest.length < end) break;
      frames.push({ type: rest.readUInt8(0), id: rest.readUInt32BE(1), payload: rest.subarray(HEADER_BYTES, end) });
      rest = rest.subarray(end);
    }
    return frames;
  };
}
