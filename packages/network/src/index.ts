export { Dialer } from "./dialer.ts";
export { Guard, type Policy, requireListed, sandboxPolicy } from "./guard.ts";
