// Real Pi in RPC mode, and in print mode.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { makeWorld, PI } from "./home.ts";
import { call, textOf } from "./model.ts";
import { stopLater } from "./scratch.ts";

const DIALOGS = ["select", "confirm", "input", "editor"];

/** What the user would have read: the notifications among `events`. */
export const notices = (events) =>
	events.flatMap((event) => (event.method === "notify" ? event.message : [])).join("\n");

/** The tool results among `events`, in the order they ended. */
export const results = (events) =>
	events
		.filter((event) => event.type === "tool_execution_end")
		.map(({ toolName, result, isError, durationMs }) => ({
			name: toolName,
			text: textOf(result.content),
			details: result.details,
			isError,
			ms: durationMs,
		}));

/** A string picks the first option that starts with it, or is typed in. A function gets the request. */
async function replyTo(request, planned) {
	const reply = typeof planned === "function" ? await planned(request) : planned;
	if (reply === undefined) return { cancelled: true };
	if (request.method === "confirm") return { confirmed: reply };
	const value = request.method === "select" ? request.options.find((option) => option.startsWith(reply)) : reply;
	if (value === undefined) throw new Error(`No option starts with "${reply}": ${request.options.join(" | ")}`);
	return { value };
}

/** Takes the options of `makeWorld`, or a `world`, Pi's `args` and a `launcher`. It is stopped when the test ends. */
export async function startPi({ world: given, args = [], launcher = [], ...options } = {}) {
	const world = given ?? (await makeWorld(options));
	const [program, ...words] = [...launcher, process.execPath, PI, "--mode", "rpc", ...args];
	const child = spawn(program, words, { cwd: world.cwd, env: world.env });
	const events = new EventEmitter();
	const [log, dialogs, replies] = [[], [], []];
	let [stderr, partial, commandCount] = ["", "", 0];
	const write = (message) => child.stdin.writable && child.stdin.write(`${JSON.stringify(message)}\n`);
	const exited = once(child, "exit");
	const orExit = (promise) =>
		Promise.race([promise, exited.then(() => Promise.reject(new Error(`Pi exited: ${stderr.slice(-2000)}`)))]);

	child.stderr.on("data", (chunk) => {
		stderr += chunk;
	});
	child.stdout.setEncoding("utf8").on("data", (chunk) => {
		const lines = (partial + chunk).split("\n");
		partial = lines.pop();
		for (const event of lines.map((line) => JSON.parse(line))) {
			log.push(event);
			events.emit(event.type === "response" ? event.id : event.type, event);
		}
	});
	events.on("extension_ui_request", async (request) => {
		if (!DIALOGS.includes(request.method)) return;
		dialogs.push(request);
		write({ type: "extension_ui_response", id: request.id, ...(await replyTo(request, replies.shift())) });
	});

	async function send(command) {
		const id = `c${++commandCount}`;
		write({ id, ...command });
		const [response] = await orExit(once(events, id));
		if (!response.success) throw new Error(`${command.type}: ${response.error}`);
		return response.data;
	}

	/** Sends a prompt or a slash command with the model's steps, waits until Pi is idle, and returns the events. */
	async function run(message, ...steps) {
		world.script(...steps);
		const from = log.length;
		const { disposition } = await send({ type: "prompt", message, streamingBehavior: "followUp" });
		const started = disposition !== "handled" || (await send({ type: "get_state" })).isStreaming;
		const settled = log.slice(from).some((event) => event.type === "agent_settled");
		if (started && !settled) await orExit(once(events, "agent_settled"));
		return log.slice(from);
	}

	async function stop() {
		child.stdin.end();
		const timer = setTimeout(() => child.kill("SIGKILL"), 10_000);
		await exited;
		clearTimeout(timer);
	}
	// Pi logs what a handler throws and carries on, so without this a test would not notice.
	stopLater(async () => {
		await stop();
		const failure = log.find((event) => event.type === "extension_error");
		if (failure) throw new Error(`${failure.extensionPath} threw in ${failure.event}: ${failure.error}`);
	});

	return {
		...world,
		world,
		child,
		events,
		log,
		/** Every dialog shown so far. Those with no planned reply are dismissed. */
		dialogs,
		reply: (...next) => void replies.push(...next),
		stderr: () => stderr,
		send,
		run,
		stop,
		/** Runs a slash command, and returns what the user was shown. */
		command: async (text, ...steps) => notices(await run(text, ...steps)),
		/** Has the model call one tool, and returns its result. */
		call: async (name, input) =>
			results(await run(`Use ${name}.`, call(name, input))).findLast((it) => it.name === name),
		entries: async () => (await send({ type: "get_entries" })).entries,
		/** The footer text under a key, such as "pylon.mode". */
		status: (key) => log.findLast((event) => event.statusKey === key)?.statusText,
		widget: (key) => log.findLast((event) => event.widgetKey === key)?.widgetLines,
	};
}

/** Runs Pi to its end with `args`, such as `-p "Hello"`. */
export async function runPi(world, ...args) {
	const child = spawn(process.execPath, [PI, ...args], {
		cwd: world.cwd,
		env: world.env,
		stdio: ["ignore", "pipe", "pipe"],
	});
	stopLater(() => child.kill("SIGKILL"));
	const read = async (stream) => Buffer.concat(await stream.toArray()).toString();
	const [stdout, stderr, [code]] = await Promise.all([read(child.stdout), read(child.stderr), once(child, "exit")]);
	return { stdout, stderr, code };
}
