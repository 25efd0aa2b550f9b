export { Gateway } from "./gateway.ts";
export { publishSharedPorts } from "./ports.ts";
export { NAMESERVER } from "./relay/capture.ts";
export { default as RELAY_SCRIPT } from "./relay/relay.pl";
export { Relay } from "./relay/relay.ts";
export { Siblings } from "./siblings.ts";
