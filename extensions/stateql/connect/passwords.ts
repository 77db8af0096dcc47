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
	/** The newest for each login. */
	private readonly known = new Map<string, Password>();
	/** One that has been replaced lives out its hour, since a connection may be using it. */
	private readonly lives = new Set<AbortController>();
	private readonly host: Host;

	constructor(host: Host) {
		this.host = host;
		host.signal.addEventListener("abort", () => this.forgetAll());
	}

	forgetAll(): void {
		for (const life of this.lives) life.abort();
	}

	remember(server: Server, text: string): Password {
		const [login, life] = [loginOf(server), new AbortController()];
		const password = { text, expired: life.signal };
		const timer = setTimeout(() => life.abort(), LIFETIME_MS).unref();
		life.signal.addEventListener("abort", () => {
			clearTimeout(timer);
			this.lives.delete(life);
			if (this.known.get(login) === password) this.known.delete(login);
		});
		this.lives.add(life);
		this.known.set(login, password);
		return password;
	}

	async recall(server: Server, usesKeyring: boolean): Promise<Password | undefined> {
		const known = this.known.get(loginOf(server));
		if (known) return known;
		const saved = usesKeyring && (await this.keyring(server, (it) => it.getPassword()));
		return saved ? this.remember(server, saved) : undefined;
	}

	async ask(server: Server, refused: boolean, signal?: AbortSignal): Promise<Password | undefined> {
		this.known.delete(loginOf(server));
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
