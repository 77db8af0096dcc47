// Pure functions: nothing here opens a connection.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { addressOf } from "../../extensions/helios/browser/addresses.ts";
import { checkSources } from "../../extensions/helios/web/citations.ts";
import { isPublicAddress, publicAddresses, webAddress } from "../../extensions/helios/web/policy.ts";
import { listResults, searchRequest } from "../../extensions/helios/web/search.ts";
import { scratch } from "../harness/scratch.ts";

const words = (text) => text.split(/\s+/);

test("only public addresses are public", () => {
	const refused = words(`0.0.0.0 10.1.2.3 100.64.0.1 100.100.100.200 127.0.0.1 169.254.169.254 168.63.129.16 172.16.0.1
		172.31.255.255 192.0.0.192 192.168.1.1 198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1
		::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 2001:db8::1 fc00::1 fd00:ec2::254 fe80::1%eth0 fec0::1 ff02::1 x`);
	expect(refused.filter(isPublicAddress)).toEqual([]);
	expect(words("93.184.216.34 172.32.0.1 100.128.0.1 2606:2800:220:1::1").map(isPublicAddress)).not.toContain(false);
});

test("no spelling of a private address passes", async () => {
	const spellings = [
		(n) => String(n),
		(n) => `0x${n.toString(16)}`,
		(n) => `0${(n >>> 24).toString(8)}.${n & 0xffffff}.`,
		(n) => `[::ffff:${(n >>> 16).toString(16)}:${(n & 0xffff).toString(16)}]`,
	];
	const networks = fc.constantFrom(0x0a000000, 0x7f000000, 0xa9fe0000, 0xac100000, 0xc0a80000);
	await fc.assert(
		fc.asyncProperty(networks, fc.nat(0xffff), fc.constantFrom(...spellings), async (network, rest, spell) => {
			const { hostname } = webAddress(`http://${spell(network + rest)}/`);
			await expect(publicAddresses(hostname, async () => ["93.184.216.34"])).rejects.toThrow("not on the public web");
		}),
	);
});

test("a name is judged by all that it resolves to", async () => {
	const open = async () => ["93.184.216.34"];
	expect(await publicAddresses("docs.example", open)).toEqual(["93.184.216.34"]);
	await expect(publicAddresses("docs.example", async () => ["93.184.216.34", "10.0.0.1"])).rejects.toThrow(
		"public web",
	);
	for (const name of words("localhost app.localhost. intranet db.internal printer.local")) {
		await expect(publicAddresses(name, open)).rejects.toThrow("public web");
	}
	for (const url of words("file:///a ftp://a.example https://me:pw@a.example nonsense"))
		expect(() => webAddress(url)).toThrow();
});

test("the browser takes addresses as people type them", () => {
	const cwd = scratch();
	const typed = [
		" localhost:3000/a ",
		"app.localhost",
		"[::1]:80",
		"web:8080",
		"example.com/a?b",
		"example.com:8443",
		"HTTP://A.b",
	];
	expect(typed.map((text) => addressOf(text, { cwd, root: cwd }))).toEqual(
		words(`http://localhost:3000/a http://app.localhost/ http://[::1]/ http://web:8080/ https://example.com/a?b
			https://example.com:8443/ http://a.b/`),
	);
	for (const text of ["", "view-source:file:///a", "data:text/html,a", "file://host/a"])
		expect(() => addressOf(text, { cwd, root: cwd })).toThrow();
});

test("a report's addresses are checked against the pages that were opened", () => {
	const report = "See https://a.example/x_(y)#top, [b](https://b.example/b) and **https://a.example/x_(y)/**.";
	expect(checkSources(report, ["https://a.example/x_(y)"])).toEqual({
		text: report.replace("/b)", "/b) [✗ not opened]"),
		total: 2,
		unread: 1,
	});
});

test("Brave's key goes to Brave alone", () => {
	expect(searchRequest("brave", "a&b", "key")).toEqual({
		url: "https://api.search.brave.com/res/v1/web/search?q=a%26b",
		headers: { "x-subscription-token": "key" },
	});
	for (const path of ["/x", "/x/", "/x/search"]) {
		expect(searchRequest(`https://s.example${path}`, "a", "key")).toEqual({
			url: "https://s.example/x/search?format=json&q=a",
		});
	}
	expect(() => searchRequest("brave", "a", undefined)).toThrow("BRAVE_API_KEY");
	const results = [{ url: "https://a.example", title: "A", description: "<strong>Bold</strong> words" }];
	expect(listResults({ web: { results } })).toBe("- [A](https://a.example) Bold words");
});
