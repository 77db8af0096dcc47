// Passwords stay in memory for an hour, or in the operating system's keyring if the user has asked for that.
import type { Host } from "../../shared/capability.ts";
import { messageOf } from "../../shared/text.ts";
import { ask } from "../../shared/ui/ask.ts";
import { report } from "../../shared/ui/show.ts";
import { loginOf, type Server } from "./target.ts";

export interface Password {
	text: string;
	/** Aborts when whoever holds the text must let go of it. */
	expired: AbortSignal;
}

const LIFETIME_MS = 3_600_000;
const SERVICE = "pylon-stateql";

export class Passwords {
	private readonly known = new Map<string, { text: string; life: AbortController; timer: NodeJS.Timeout }>();
	private readonly host: Host;

	constructor(host: Host) {
		this.host = host;
		host.signal.addEventListener("abort", () => this.forgetAll());
	}

	private drop(login: string) {
		const entry = this.known.get(login);
		this.known.delete(login);
		clearTimeout(entry?.timer);
		entry?.life.abort();
	}

	forgetAll(): void {
		for (const login of this.known.keys()) this.drop(login);
	}

	remember(server: Server, text: string): Password {
		const [login, life] = [loginOf(server), new AbortController()];
		this.drop(login);
		this.known.set(login, { text, life, timer: setTimeout(() => this.drop(login), LIFETIME_MS).unref() });
		return { text, expired: life.signal };
	}

	async recall(server: Server, usesKeyring: boolean): Promise<Password | undefined> {
		const entry = this.known.get(loginOf(server));
		if (entry) return { text: entry.text, expired: entry.life.signal };
		const saved = usesKeyring && (await this.keyring(server, (it) => it.getPassword()));
		return saved ? this.remember(server, saved) : undefined;
	}

	async ask(server: Server, refused: boolean, signal?: AbortSignal): Promise<Password | undefined> {
		this.drop(loginOf(server));
		const title = `${refused ? "That was refused. " : ""}Password for ${loginOf(server)}`;
		const reply = await ask(
			this.host,
			{ kind: "input", masked: true, title, hint: "The agent never sees it." },
			signal,
		);
		return reply?.text ? this.remember(server, reply.text) : undefined;
	}

	async save(server: Server, { text }: Password): Promise<void> {
		await this.keyring(server, (entry) => entry.setPassword(text));
	}

	/** A keyring that is missing or locked is no reason not to connect. */
	private async keyring<Value>(server: Server, use: (entry: import("@napi-rs/keyring").AsyncEntry) => Promise<Value>) {
		try {
			const { AsyncEntry } = await import("@napi-rs/keyring");
			// The fallback on Linux, the kernel's keyring, is open to every command that the agent runs.
			return await use(new AsyncEntry(SERVICE, loginOf(server), { linux: { store: "secret-service" } }));
		} catch (error) {
			await report(this.host, { title: `StateQL cannot use the keyring: ${messageOf(error)}`, tone: "warning" });
			return undefined;
		}
	}
}
