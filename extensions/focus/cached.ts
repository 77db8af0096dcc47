import { type Component, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";

/** A component that draws again only when its width, its theme or the result of `state` changes. */
export function cached(draw: (width: number) => string[], state: () => unknown = () => undefined): Component {
	let frame: { width: number; state: unknown; lines: string[] } | undefined;
	return {
		render(width) {
			const now = state();
			if (frame?.width !== width || frame.state !== now) {
				// Pi throws on a line that is too wide, and Ink may measure a rare character differently.
				const lines = draw(width).map((line) =>
					visibleWidth(line) > width ? truncateToWidth(line, width, "…") : line,
				);
				frame = { width, state: now, lines };
			}
			return frame.lines;
		},
		invalidate() {
			frame = undefined;
		},
	};
}
