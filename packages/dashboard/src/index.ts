export { writeReport } from "./report/write.ts";
export { serveDashboard } from "./server/server.ts";
