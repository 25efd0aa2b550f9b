import { Worker } from "node:worker_threads";
import { ipcChannel, openPipe } from "@roslin/system";
import { type HostControl, ToolHost } from "./host.ts";

// A tool in an endless loop blocks `disconnect`, so another thread ends this process group when its parent has gone.
const WATCHDOG = `setInterval(() => process.ppid === ${process.ppid} || process.kill(0, "SIGKILL"), 1000)`;
new Worker(WATCHDOG, { eval: true }).unref();
process.on("disconnect", () => process.kill(0, "SIGKILL"));

const host = new ToolHost();
openPipe<object, HostControl>(ipcChannel(process), {
  load: (modules) => host.load(modules),
  configure: (request) => host.configure(request),
  call: (call) => host.call(call),
});
