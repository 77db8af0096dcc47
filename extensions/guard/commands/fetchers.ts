// curl, wget and their kin, reduced to one shape.
import { basename } from "node:path";
import { isLocalHost } from "../addresses.ts";
import { type Call, GLOB, names, options } from "./call.ts";

export interface Fetch {
	addresses: string[];
	method?: string;
	/** The bodies and fields that it sends. One that comes from a file starts with `@`, and `@-` is standard input. */
	bodies: string[];
	/** The files that it saves to. */
	outputs: string[];
}

const CURL_BODY = "-d --data --data-binary --data-raw --data-ascii --data-urlencode --json -F --form";
const CURL_VALUED = `${CURL_BODY} -T --upload-file -X --request -o --output --url -H --header -u --user -A --user-agent -w
	--write-out -m --max-time -b --cookie -c --cookie-jar -e --referer -x --proxy --connect-timeout --retry --retry-delay
	--cacert --cert --key --resolve -D --output-dir --unix-socket --proto`;
const WGET_VALUED = "--post-file --body-file --post-data --method --header -O --output-document -P -T -t -o -U";
const HTTPIE = names("http https xh");

export const FETCHERS = names("curl wget http https xh aria2c");

function readFetch({ program, args, input }: Call): Fetch {
	const fromFile = (path: string) => `@${path}`;
	if (HTTPIE.has(program)) {
		const { operands } = options(args, "-a --auth -o --output --session");
		const method = /^[A-Z]+$/.test(operands[0] ?? "") ? operands[0] : undefined;
		const [address = "", ...fields] = operands.slice(method ? 1 : 0);
		const bodies = fields.map((field) => field.replace(/^\w*(:?=)?@/, "@"));
		return { addresses: [address], method, bodies: input.file || input.from.length ? ["@-"] : bodies, outputs: [] };
	}
	if (program === "wget") {
		const { operands, values } = options(args, WGET_VALUED);
		const bodies = [...values("--post-data"), ...values("--post-file --body-file").map(fromFile)];
		return { addresses: operands, method: values("--method")[0], bodies, outputs: values("-O --output-document") };
	}
	const { operands, values } = options(args, CURL_VALUED);
	const bodies = values(CURL_BODY).map((body) => body.replace(/^[\w[\].-]+=[@<]/, "@"));
	return {
		addresses: [...operands, ...values("--url")],
		method: values("-X --request")[0],
		bodies: [...bodies, ...values("-T --upload-file").map(fromFile)],
		outputs: values("-o --output"),
	};
}

export function fetchOf(call: Call): Fetch | undefined {
	if (!FETCHERS.has(call.program)) return undefined;
	const fetch = readFetch(call);
	const addresses = fetch.addresses
		.map((typed) => typed.replaceAll(GLOB, ""))
		.map((typed) => (typed.includes("://") ? typed : `http://${typed.replace(/^:/, "localhost:")}`));
	return { ...fetch, addresses, method: fetch.method?.toUpperCase() };
}

/** The addresses on other computers that a call fetches. */
export const remoteAddresses = (call: Call): string[] =>
	(fetchOf(call)?.addresses ?? []).filter(
		(address) => !isLocalHost(/:\/\/(?:[^/@]*@)?(\[.*?\]|[^/:?#]*)/.exec(address)?.[1] ?? ""),
	);

/** The names of the files that a call may save from another computer. */
export function downloads(call: Call): string[] {
	const addresses = remoteAddresses(call);
	const saved = addresses.length ? [...(fetchOf(call)?.outputs ?? []), ...call.writes] : [];
	return (saved.length ? saved : addresses).map((path) => basename(path));
}
