// An extension that gives RPC tests the controls that only the terminal has.
export default function (pi) {
	pi.registerCommand("do-reload", { handler: (_argument, ctx) => ctx.reload() });
	pi.registerCommand("do-tree", { handler: (entryId, ctx) => ctx.navigateTree(entryId) });
}
