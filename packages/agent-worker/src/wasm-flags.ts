import { subscribe, unsubscribe } from "node:diagnostics_channel";

/**
 * undici compiles its HTTP parser from WebAssembly on first use, and V8 then optimises it in the background. That
 * takes 0.2 s of CPU while a run is starting, for a parser that has little to do. So optimising is switched off until the
 * first response has been parsed. It cannot stay off, because V8 rejects cached code that was made under other flags.
 */
export function skipOptimisingHttpParser(): void {
  const setOptimising = (prefix: "" | "no-") =>
    process.getBuiltinModule("node:v8").setFlagsFromString(`--${prefix}wasm-dynamic-tiering --${prefix}wasm-tier-up`);
  const disable = () => setOptimising("no-");
  const restore = () => {
    unsubscribe("undici:client:beforeConnect", disable);
    unsubscribe("undici:request:headers", restore);
    setOptimising("");
  };
  subscribe("undici:client:beforeConnect", disable);
  subscribe("undici:client:connectError", () => setOptimising(""));
  subscribe("undici:request:headers", restore);
}
