export { Dialer } from "./dialer.ts";
export { Guard, requireListed, sandboxPolicy } from "./guard.ts";
