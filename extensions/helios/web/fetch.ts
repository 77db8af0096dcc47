import { lookup } from "node:dns/promises";
import type { Socket } from "node:net";
import { promisify } from "node:util";
import { Agent, buildConnector, fetch } from "undici";
import { messageOf } from "../../shared/text.ts";
import { publicAddresses, type Resolver, webAddress } from "./policy.ts";

const MOST_REDIRECTS = 5;
const MEGABYTES = { response: 5, run: 50 };
const CONNECT_MS = 5000;
const HEADERS = {
	"user-agent": "Mozilla/5.0 (compatible; Pylon Web Scout)",
	accept: "text/markdown, text/html;q=0.9, */*;q=0.8",
};

export interface Network {
	resolve: Resolver;
	/** `hostname` is an address that has been checked. `host`, which TLS verifies, is still the name. */
	connect(options: buildConnector.Options): Promise<Socket>;
}

export const INTERNET: Network = {
	resolve: async (hostname) => (await lookup(hostname, { all: true, order: "ipv4first" })).map((it) => it.address),
	connect: promisify(buildConnector({ timeout: CONNECT_MS })) as Network["connect"],
};

export interface Fetched {
	/** After redirects. */
	url: string;
	status: number;
	type: string;
	body: Buffer;
}

/** All the traffic of one run. The policy is applied where a connection is made, so no request can go round it. */
export class PublicWeb {
	readonly #agent: Agent;
	#bytes = 0;

	constructor({ resolve, connect }: Network) {
		async function open(options: buildConnector.Options): Promise<Socket> {
			let failure: unknown;
			for (const hostname of await publicAddresses(options.hostname, resolve)) {
				try {
					return await connect({ ...options, hostname });
				} catch (error) {
					failure = error;
				}
			}
			throw failure;
		}
		this.#agent = new Agent({
			connect: (options, done) =>
				open(options).then(
					(socket) => done(null, socket),
					(error) => done(error, null),
				),
		});
	}

	async get(address: string, signal: AbortSignal): Promise<Fetched> {
		let url = webAddress(address);
		for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
			const response = await fetch(url, {
				dispatcher: this.#agent,
				redirect: "manual",
				headers: HEADERS,
				signal,
			}).catch((error: Error) => Promise.reject(new Error(messageOf(error.cause ?? error))));
			const { status, headers, body } = response;
			const location = status >= 300 && status < 400 && headers.get("location");
			if (!location)
				return { url: url.href, status, type: headers.get("content-type") ?? "", body: await this.#read(body) };
			await body?.cancel();
			url = webAddress(location, url.href);
		}
		throw new Error(`${address} redirects more than ${MOST_REDIRECTS} times.`);
	}

	/** Bytes are counted after decompression. */
	async #read(body: AsyncIterable<Uint8Array> | null): Promise<Buffer> {
		const chunks: Uint8Array[] = [];
		let size = 0;
		for await (const chunk of body ?? []) {
			size += chunk.length;
			this.#bytes += chunk.length;
			if (size > MEGABYTES.response * 1e6) throw new Error(`It is larger than ${MEGABYTES.response} MB.`);
			if (this.#bytes > MEGABYTES.run * 1e6) throw new Error(`This run has used its ${MEGABYTES.run} MB. Report now.`);
			chunks.push(chunk);
		}
		return Buffer.concat(chunks);
	}

	close(): Promise<void> {
		return this.#agent.destroy();
	}
}
