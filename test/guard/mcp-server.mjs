// An MCP server on standard input and output. Each tool answers with the program's argument, `times` times over.
import { createInterface } from "node:readline";

const inputSchema = { type: "object", properties: { times: { type: "number" } } };
const tool = (name, annotations) => ({ name, description: name, inputSchema, annotations });
const answers = {
	initialize: ({ protocolVersion }) => ({
		protocolVersion,
		capabilities: { tools: {} },
		serverInfo: { name: "notes", version: "1" },
	}),
	"tools/list": () => ({ tools: [tool("add"), tool("tag"), tool("list", { readOnlyHint: true })] }),
	"tools/call": ({ arguments: { times = 1 } = {} }) => ({
		content: [{ type: "text", text: `${process.argv[2]}\n`.repeat(times) }],
	}),
};

for await (const line of createInterface({ input: process.stdin })) {
	const { id, method, params } = JSON.parse(line);
	if (id === undefined) continue;
	process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, result: answers[method]?.(params) ?? {} })}\n`);
}
