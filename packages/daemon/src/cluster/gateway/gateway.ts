import { connect, createServer, type Server, type Socket } from "node:net";
import { pipeline } from "node:stream";
import { type SecureContext, TLSSocket } from "node:tls";

export interface GatewayControl {
  /** `names` are those by which others may reach it. Answers with the port, and the authority's certificate. */
  open(request: { address: string | null; port: number; brokerPort: number; names: string[] }): {
    port: number;
    ca: string;
  };
}

/**
 * The hub's entrance for other machines: TLS in front of a broker that stays on loopback. So listening needs no restart
 * of the broker, local processes pay for no encryption, and no plain-text connection can come from outside.
 */
export function createGateway(brokerPort: number, secureContext: SecureContext): Server {
  return createServer({ noDelay: true, keepAlive: true }, (member) => {
    const broker = connect({ port: brokerPort, host: "127.0.0.1", noDelay: true });
    const close = () => [member, broker].map((socket) => socket.destroy());
    for (const socket of [member, broker]) socket.on("error", close).on("close", close);
    readLine(broker, (greeting) => {
      // In NATS the server greets in the clear, and says there whether TLS is to follow.
      member.write(greeting.replace("{", '{"tls_required":true,'), () => {
        if (member.destroyed) return;
        const secured = new TLSSocket(member, { isServer: true, secureContext });
        pipeline(secured, broker, close);
        pipeline(broker, secured, close);
      });
    });
  });
}

/** Reads the broker's greeting. It sends nothing more until the client has answered. */
function readLine(socket: Socket, then: (line: string) => void): void {
  let line = "";
  const add = (chunk: Buffer) => {
    line += chunk;
    if (!line.endsWith("\n")) return;
    socket.off("data", add).pause();
    then(line);
  };
  socket.on("data", add);
}
