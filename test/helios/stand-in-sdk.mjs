// Stands in for adb, the emulator and Appium. Usage: stand-in-sdk.mjs FOLDER PROGRAM ARGUMENTS...
// FOLDER holds a log of what was asked, and a file with the process id of each program that keeps running.
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

const [folder, program, ...args] = process.argv.slice(2);
const log = (line) => appendFileSync(join(folder, "log"), `${line}\n`);
const option = (name) => args[args.indexOf(name) + 1];
const APP = "com.example.notes";
log([program, ...args].join(" "));

function adb() {
	const booted = readdirSync(folder).filter((name) => name.startsWith("emulator-"));
	const [serial, command] = [args[1], args.slice(2).join(" ")];
	if (args[0] === "devices") {
		const serials = ["emulator-5554", "emulator-5556", "R58M12ABC", ...booted];
		return `List of devices attached\r\n${serials.map((name) => `${name}\tdevice\r\n`).join("")}`;
	}
	// emulator-5556 is a phone whose port was forwarded.
	if (command.endsWith(".qemu")) return serial === "emulator-5556" ? "" : "1";
	if (command.endsWith("sys.boot_completed")) return booted.includes(serial) ? "1" : "";
	if (command.includes("pm list packages"))
		return `package:${APP}\r\n${args.includes("-3") ? "" : "package:com.android.settings"}`;
	if (command !== "emu kill") throw new Error(`Unexpected: ${command}`);
	process.kill(Number(readFileSync(join(folder, serial), "utf8")));
	rmSync(join(folder, serial));
	return "OK";
}

function emulator() {
	if (args[0] === "-list-avds") return console.log("INFO    | Storing crashdata\nPixel_9\nBroken");
	if (option("-avd") === "Broken") throw new Error("No hardware acceleration");
	writeFileSync(join(folder, `emulator-${option("-port")}`), String(process.pid));
	setInterval(() => existsSync(folder) || process.exit(), 1000);
}

async function appium() {
	const { encode } = await import("fast-png");
	const state = { front: "launcher", title: "stored words", row: "First note" };
	const view = (kind, top, more, owner = APP) =>
		`<android.widget.${kind} package="${owner}" class="android.widget.${kind}" bounds="[0,${top}][100,${top + 20}]" ${more}/>`;
	const source = () => `<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="0">
		<android.widget.FrameLayout package="${APP}" class="android.widget.FrameLayout" bounds="[0,0][100,200]">
		${view("TextView", 0, 'text="Notes &amp; lists&#10;today"')}
		${view("EditText", 20, `hint="Title" text="${state.title}" content-desc="${state.title}" clickable="true"`)}
		${view("Button", 40, `text="${state.row}" clickable="true"`)}
		${view("Button", 60, 'text="Share" clickable="true"')}
		</android.widget.FrameLayout>${view("TextView", 160, `text="Token ghp_${"a1B2c3".repeat(6)}"`, "com.android.systemui")}
		${view("TextView", 180, 'text="A private message"', "com.android.systemui")}</hierarchy>`;
	const scripts = {
		"mobile: activateApp": ([{ appId }]) => void Object.assign(state, { front: appId }),
		"mobile: getCurrentPackage": () => state.front,
	};
	const routes = {
		"GET /status": () => ({ ready: true }),
		"POST /session": ({ capabilities }) => ({ sessionId: "s1", capabilities: capabilities.alwaysMatch }),
		"DELETE /session/s1": () => null,
		"POST /session/s1/execute/sync": ({ script, args }) => scripts[script](args),
		"GET /session/s1/source": source,
		"GET /session/s1/screenshot": () =>
			Buffer.from(encode({ width: 100, height: 200, data: new Uint8Array(80_000).fill(255) })).toString("base64"),
		"POST /session/s1/element": ({ value }) => ({
			"element-6066-11e4-a52e-4f735466cecf": /\[0,(\d+)\]/.exec(value)[1],
		}),
		"POST /session/s1/element/20/clear": () => void Object.assign(state, { title: "" }),
		"POST /session/s1/element/20/value": ({ text }) => void Object.assign(state, { title: state.title + text }),
		"POST /session/s1/element/60/click": () => void Object.assign(state, { front: "com.android.chooser" }),
		"POST /session/s1/actions": () => void Object.assign(state, { row: "Later note" }),
		"POST /session/s1/back": () => null,
	};
	writeFileSync(join(folder, "appium.pid"), String(process.pid));
	createServer(async (request, response) => {
		const body = Buffer.concat(await request.toArray()).toString();
		const name = `${request.method} ${request.url.slice(option("--base-path").length)}`;
		log(`${name} ${body}`);
		const value = routes[name] ? routes[name](body && JSON.parse(body)) : { error: "unknown command", message: name };
		response.writeHead(routes[name] ? 200 : 404, { "content-type": "application/json; charset=utf-8" });
		response.end(JSON.stringify({ value: value ?? null }));
	}).listen(Number(option("--port")), option("--address"));
}

if (program === "adb") console.log(adb());
else await { emulator, appium }[program]();
