import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { createSecureContext } from "node:tls";
import { messageOf, RoslinError } from "@roslin/base";
import { Home, runService } from "@roslin/system";
import { issueCertificate } from "./certificates.ts";
import { createGateway, type GatewayControl } from "./gateway.ts";

runService<GatewayControl>("gateway", () => ({
  async open({ address, port, brokerPort, names }) {
    const { ca, ...identity } = await issueCertificate(Home.from(process.env), names);
    const server = createGateway(brokerPort, createSecureContext(identity));
    await once(server.listen({ port, host: address ?? undefined }), "listening").catch((error) => {
      throw new RoslinError("setup", `Cannot listen: ${messageOf(error)}. Give --listen another address or port.`);
    });
    return { port: (server.address() as AddressInfo).port, ca };
  },
}));
