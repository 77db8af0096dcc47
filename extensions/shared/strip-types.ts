import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

/**
 * The `execArgv` of a thread or process that runs Pylon's TypeScript. It loads outside Pi's loader, so it cannot import
 * Pi's packages, and Node itself strips no types under `node_modules`, where Pylon is installed.
 */
export const STRIP_TYPES = ["--import", pathToFileURL(createRequire(import.meta.url).resolve("amaro/strip")).href];
