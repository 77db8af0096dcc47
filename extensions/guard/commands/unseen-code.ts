// Code that the judge cannot read: it comes from the network, or is worked out while the command runs.
import { basename } from "node:path";
import { type Finding, finding } from "../findings.ts";
import { type Call, isUnknown, options, SUBSTITUTED, UNKNOWN } from "./call.ts";
import { FETCHERS } from "./fetchers.ts";
import { interpreterSource } from "./one-liners.ts";
import { SHELLS, shellSource } from "./wrappers.ts";

/** The subcommands with which tools print their set-up for `eval`. */
const PRINTS_SETUP = /^(ssh-agent|dircolors|init|env|shellenv|hook|completions?|activate|export|shell\..*|.*-env)$/;

const sourceOf = (call: Call) => (SHELLS.has(call.program) ? shellSource(call) : interpreterSource(call));

function runsDownload(call: Call, downloaded: Set<string>): boolean {
	const { program, path, args, input, feeds } = call;
	const source = sourceOf(call);
	const fetches = (calls: Call[]) => calls.some((one) => FETCHERS.has(one.program));
	if (source && source.code === undefined && source.file === undefined) return fetches(input.from);
	if (program === "eval" || isUnknown(program) || source?.file === SUBSTITUTED || source?.code?.startsWith(UNKNOWN)) {
		return fetches(feeds);
	}
	if (program === "deno" && args.some((arg) => arg.startsWith("https://"))) return true;
	const file = source?.file ?? (path.includes("/") ? path : undefined);
	return file !== undefined && downloaded.has(basename(file));
}

function runsComputedCode(call: Call): boolean {
	const { program, args, input, feeds, wraps } = call;
	if (SHELLS.has(program)) {
		const { code, file } = shellSource(call);
		if (code !== undefined) return code === UNKNOWN;
		return !file && !wraps && input.from.some((one) => one.program !== "cat");
	}
	if (program === "eval") {
		const isSetup = feeds.some((one) => [one.program, ...one.args].some((word) => PRINTS_SETUP.test(word)));
		return args[0]?.startsWith(UNKNOWN) === true && !isSetup;
	}
	if (/^(pwsh|powershell)$/.test(program)) return args.some((arg) => /^-e(c|nc\w*)?$/i.test(arg));
	return program.startsWith(UNKNOWN) && (feeds.length > 0 || options(args).has("-r"));
}

/** `downloaded` holds the names of the files that the command has fetched so far. */
export function unseenCodeFindings(call: Call, downloaded: Set<string>): Finding[] {
	if (runsDownload(call, downloaded)) return [finding("remoteCode", "run-download")];
	return runsComputedCode(call) ? [finding("unclear", "computed-code", "runs code that is not known in advance")] : [];
}
