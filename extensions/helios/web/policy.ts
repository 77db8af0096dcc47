// Which addresses Web Scout may reach.
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

export type Resolver = (hostname: string) => Promise<string[]>;

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");
/** Azure's host agent, the one metadata service that has an address in a public range. */
const AZURE_HOST = "168.63.129.16";
const LOCAL_NAME = /^[^.]*$|\.(localhost|local|internal|lan|home\.arpa)$/;

/** IPv6 addresses that wrap an IPv4 one (mapped, NAT64, 6to4, Teredo) are not public, whatever they wrap. */
export function isPublicAddress(address: string): boolean {
	if (!isIP(address) || !ipaddr.isValid(address)) return false;
	const parsed = ipaddr.parse(address);
	return (
		parsed.range() === "unicast" && (parsed.kind() === "ipv4" ? address !== AZURE_HOST : parsed.match(GLOBAL_IPV6))
	);
}

export function webAddress(text: string, base?: string): URL {
	const url = URL.parse(text, base);
	if (!url || !/^https?:$/.test(url.protocol)) throw new Error(`${text} is not an http or https address.`);
	if (url.username || url.password) throw new Error("Addresses with a login in them are refused.");
	url.hash = "";
	return url;
}

/** The addresses to connect to for the host of a parsed URL. One that is not public refuses them all. */
export async function publicAddresses(hostname: string, resolve: Resolver): Promise<string[]> {
	const host = hostname.replace(/^\[|\]$|\.+$/g, "");
	const addresses = isIP(host) ? [host] : LOCAL_NAME.test(host) ? [] : await resolve(hostname);
	if (addresses.length > 0 && addresses.every(isPublicAddress)) return addresses;
	throw new Error(`${host} is not on the public web, and Web Scout goes nowhere else.`);
}
