import { defineConfig } from "vitest/config";

const verbose = process.env.PYLON_VERBOSE === "1";

export default defineConfig({
	test: {
		include: ["test/**/*.test.ts"],
		reporters: [verbose ? "verbose" : "minimal"],
		silent: verbose ? false : "passed-only",
		// Most tests wait on a Pi process, so every core gets a worker.
		maxWorkers: "100%",
		testTimeout: 60_000,
		hookTimeout: 60_000,
		expect: { poll: { timeout: 15_000, interval: 25 } },
		setupFiles: ["test/harness/setup.ts"],
	},
});
