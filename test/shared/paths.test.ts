import { delimiter, join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { isWithin } from "../../extensions/shared/paths.ts";
import { findProgram } from "../../extensions/shared/programs.ts";
import { scratch, writeFiles } from "../harness/scratch.ts";

afterEach(() => {
	vi.restoreAllMocks();
	vi.unstubAllEnvs();
});

test.each([
	["linux", false],
	["darwin", true],
])("on %s, another case and Unicode form name the same folder: %s", (platform, isSame) => {
	vi.spyOn(process, "platform", "get").mockReturnValue(platform);
	expect(isWithin("/users/Zoe\u0308/app", "/Users/Zo\u00eb")).toBe(isSame);
});

test("a program is not found by way of the project", () => {
	const [project, system] = [writeFiles(scratch(), { "bin/tool": "" }), writeFiles(scratch(), { tool: "" })];
	vi.stubEnv("PATH", [join(project, "bin"), system].join(delimiter));
	expect(findProgram(["absent", "tool"])).toBe(join(project, "bin/tool"));
	expect(findProgram(["tool"], project)).toBe(join(system, "tool"));
});
