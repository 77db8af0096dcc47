import { spawn, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { decode } from "fast-png";
import { expect, test } from "vitest";
import { xwdToPng } from "../../extensions/helios/pixels.ts";
import { missing } from "../harness/programs.ts";
import { stopLater } from "../harness/scratch.ts";
import { startXvfb } from "./display.ts";
import { startHelios } from "./site.ts";

function coloursOf(png) {
	const { data } = decode(png);
	return new Set(Buffer.from(data).toString("hex").match(/.{6}/g));
}

test.skipIf(missing("Xvfb", "xlogo", "xwd", "xprop"))("one named window is captured, with consent", async () => {
	const DISPLAY = await startXvfb();
	const env = { ...process.env, DISPLAY, LC_ALL: "C.UTF-8" };
	async function open(title, geometry, colour) {
		const window = spawn("xlogo", ["-title", title, "-geometry", geometry, "-bg", colour, "-fg", colour], { env });
		stopLater(() => window.kill());
		await expect.poll(() => String(spawnSync("xwininfo", ["-name", title], { env }).stdout)).toContain("IsViewable");
	}
	const odd = `Notes "$(touch planted)"; -root`;
	await open("Report", "200x100+0+0", "#ff0000");
	await open("Report two", "120x80+150+50", "#00ff00");
	await open(odd, "90x60+400+0", "#0000ff");
	const pi = await startHelios({ env: { DISPLAY } });
	const capture = (title) => pi.call("helios_capture", { title });

	expect((await capture("rep")).text).toBe('2 windows match "rep". Give more of the title.');
	expect((await capture(" ")).text).toContain("whole desktop is never captured");
	expect((await capture("Absent")).text).toContain("No window");
	expect(pi.dialogs).toEqual([]);
	expect(await capture("two")).toMatchObject({ isError: true, text: "The user did not allow it." });
	expect(pi.dialogs[0].title).toContain("Report two");

	pi.reply("Capture", "Capture");
	expect(await capture("report")).toMatchObject({ isError: false });
	expect(decode(pi.picture())).toMatchObject({ width: 200, height: 100 });
	expect(coloursOf(pi.picture())).toContain("ff0000");
	expect(coloursOf(pi.picture()), "the window that lies over it").not.toContain("00ff00");
	await capture(odd);
	expect([...coloursOf(pi.picture())]).toEqual(["0000ff"]);
	expect(existsSync(join(pi.cwd, "planted"))).toBe(false);
});

test("a window dump keeps its pixels in either byte order, and a cut one is refused", async () => {
	const shape = { width: fc.integer({ min: 1, max: 9 }), bytes: fc.constantFrom(3, 4), isBig: fc.boolean() };
	const colours = fc.array(fc.integer({ min: 0, max: 0xffffff }), { minLength: 18, maxLength: 18 });
	await fc.assert(
		fc.asyncProperty(fc.record(shape), colours, async ({ width, bytes, isBig }, all) => {
			const [pixels, line] = [all.slice(0, width * 2), width * bytes + 3];
			const dump = Buffer.alloc(112 + 2 * line);
			const header = [
				100,
				7,
				2,
				24,
				width,
				2,
				0,
				+isBig,
				32,
				0,
				32,
				bytes * 8,
				line,
				4,
				0xff0000,
				0xff00,
				0xff,
				8,
				1,
				1,
			];
			for (const [index, value] of header.entries()) dump.writeUInt32BE(value, index * 4);
			for (const [index, pixel] of pixels.entries()) {
				const at = 112 + Math.floor(index / width) * line + (index % width) * bytes;
				dump[isBig ? "writeUIntBE" : "writeUIntLE"](pixel, at, bytes);
			}
			const expected = pixels.map((pixel) => pixel.toString(16).padStart(6, "0")).join("");
			expect(Buffer.from(decode(xwdToPng(dump)).data).toString("hex")).toBe(expected);
			expect(() => xwdToPng(dump.subarray(0, -1))).toThrow("incomplete");
		}),
	);
});
