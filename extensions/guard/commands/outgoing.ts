// What a call sends to other computers.
import { isEnvFile } from "../../shared/secret-files.ts";
import { addressFindings, isLocalHost } from "../addresses.ts";
import { type Finding, finding } from "../findings.ts";
import { SECRET_NAME } from "../secrets/names.ts";
import { type Call, INERT, isUnknown, names, options, READERS } from "./call.ts";
import { fetchOf, remoteAddresses } from "./fetchers.ts";
import { isRemotePath, namedPaths, RSYNC_FLAGS, SCP_FLAGS } from "./files.ts";
import { SSH_FLAGS } from "./wrappers.ts";

const SOCKETS = names("nc ncat netcat socat telnet");
const BUCKET_CLIENTS = names("aws gsutil gcloud rclone azcopy s3cmd s5cmd mc b2");
const ENCODERS = names("base64 base32 xxd od hexdump rev");
/** The ports of Elasticsearch, CouchDB, Solr, ClickHouse, InfluxDB, Qdrant, Meilisearch, Typesense and Neo4j. */
const DATABASE_PORT = /:(9200|5984|8983|8123|8086|6333|7700|8108|7474)([/?]|$)/;
const DELETING_REQUEST =
	/_delete_by_query|\/delete\b|[<"]delete[>"]|\b(drop|truncate|delete)(\s|\+|%20)+(table|database|from|measurement)\b/i;

/** Whether a call's output tells of this computer's files or environment. */
function showsLocalData({ program, args, input }: Call): boolean {
	if (program === "printenv" || program === "set" || input.file) return true;
	const { operands, has } = options(args);
	if (program === "jq") return !has("-n --null-input") && operands.length > 1;
	return READERS.has(program) ? operands.length > 0 : !INERT.has(program) && !/^(uuidgen|curl)$/.test(program);
}

const pipesLocalData = ({ input }: Call) => Boolean(input.file) || input.from.some(showsLocalData);

/** A commit's hash in a request is ordinary. A file, a diff or the environment is an upload. */
const dumpsLocalData = (call: Call) =>
	READERS.has(call.program)
		? showsLocalData(call)
		: /^(env|printenv|tar)$/.test(call.program) || call.args[0] === "diff";

const namesSecret = (text: string) => (text.match(/(?<=\ue000)\w+/g) ?? []).some((name) => SECRET_NAME.test(name));

function fetchFindings(call: Call, holdsSecret: (text: string) => boolean): Finding[] {
	const { method, bodies = [], addresses: all = [] } = fetchOf(call) ?? {};
	const deletes = method === "DELETE";
	const dropsData = deletes || [...all, ...bodies, call.input.text ?? ""].some((text) => DELETING_REQUEST.test(text));
	if (dropsData && all.some((address) => DATABASE_PORT.test(address))) {
		return [finding("database", "http-delete")];
	}
	const addresses = remoteAddresses(call);
	if (addresses.length === 0) return [];
	const sendsFile =
		bodies.some((body) => (body === "@-" ? pipesLocalData(call) : body.startsWith("@"))) ||
		(call.feeds.some(dumpsLocalData) && [...bodies, ...addresses].some(isUnknown));
	return [
		...(sendsFile ? [finding("upload", "http-upload")] : []),
		...(deletes ? [finding("resources", "http-delete", "deletes something on a server")] : []),
		...addresses.flatMap((address) =>
			addressFindings(address.replace(/\ue000\w*/g, "x"), (text) => namesSecret(address) || holdsSecret(text)),
		),
	];
}

function copiesOut(call: Call): boolean {
	const { program, args } = call;
	if (call.writes.some((path) => /^\/dev\/(tcp|udp)\/(?!localhost|127\.)/.test(path))) return true;
	if (program === "scp" || program === "rsync") {
		const { operands, has } = options(args, program === "scp" ? SCP_FLAGS : RSYNC_FLAGS);
		return operands.length > 1 && isRemotePath(operands.at(-1) ?? "") && !has("-n");
	}
	if (SOCKETS.has(program)) {
		const servesFiles = args.some((arg) => /^(-e|(FILE|OPEN|EXEC):.*)$/i.test(arg));
		return !args.some(isLocalHost) && (servesFiles || pipesLocalData(call));
	}
	if (program === "ssh") return pipesLocalData(call) && !isLocalHost(options(args, SSH_FLAGS).operands[0] ?? "");
	if (/^(s?ftp|lftp|smbclient)$/.test(program)) {
		return /\b(m?put|mirror -R)\b/.test([...args, call.input.text].join(" ")) || args.includes("-b");
	}
	const verb = args.findIndex((arg) => /^(cp|mv|sync|rsync|copy|copyto|move|put|mirror)$/.test(arg));
	if (verb < 0 || !BUCKET_CLIENTS.has(program)) return false;
	const [, target = ""] = options(args.slice(verb + 1), "--profile --region --acl --exclude --include").operands;
	return isRemotePath(target) || (program === "mc" && !/^[./]/.test(target));
}

export function outgoingFindings(call: Call, holdsSecret: (text: string) => boolean): Finding[] {
	const encodesSecrets = ENCODERS.has(call.program) && [call, ...call.input.from].flatMap(namedPaths).some(isEnvFile);
	return [
		...fetchFindings(call, holdsSecret),
		...(copiesOut(call) ? [finding("upload", "copy-out")] : []),
		...(encodesSecrets ? [finding("secretRead", "encode-secrets", "encodes an .env file, which defeats masking")] : []),
	];
}
