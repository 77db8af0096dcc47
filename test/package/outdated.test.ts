import { cpSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { OLDEST_PI } from "../../extensions/shared/host.ts";
import { PI, ROOT } from "../harness/home.ts";
import { notices, startPi } from "../harness/rpc.ts";
import { scratch, writeFiles } from "../harness/scratch.ts";

test("a Pi that is too old gets one line, and runs without Pylon", async () => {
	// Pi takes its version and its themes from this folder.
	const older = writeFiles(scratch(), { "package.json": '{"version": "1.0.0"}' });
	cpSync(join(dirname(PI), "../modes/interactive/theme"), join(older, "dist/modes/interactive/theme"), {
		recursive: true,
	});
	const pi = await startPi({ env: { PI_PACKAGE_DIR: older } });
	await pi.run("Hello.");
	expect(notices(pi.log)).toBe(
		`Pylon needs Pi ${OLDEST_PI} or newer. Update Pi: npm install -g @earendil-works/pi-coding-agent`,
	);
	expect(pi.requests[0].tools.map((tool) => tool.function.name)).toEqual(["read", "bash", "edit", "write"]);
	expect(readFileSync(join(ROOT, "README.md"), "utf8")).toContain(`Pi ${OLDEST_PI} or newer`);
});
