/**
 * The `execArgv` of a thread or process that runs Pylon's TypeScript. It loads outside Pi's loader, so it cannot import
 * Pi's packages, and Node itself strips no types under `node_modules`, where Pylon is installed.
 */
export const STRIP_TYPES = [
	"--import",
	new URL("./hook.js", import.meta.url).href,
	"--disable-warning=ExperimentalWarning",
];
