// Pi's loader has no JSX, so views are built from these.
import type { BoxProps } from "ink";
import type { ReactNode } from "react";
import { Box, createElement, renderToString, Text } from "./library.ts";

export const row = (props: BoxProps, ...children: ReactNode[]): ReactNode => createElement(Box, props, ...children);

export const column = (props: BoxProps, ...children: ReactNode[]): ReactNode =>
	row({ flexDirection: "column", ...props }, ...children);

/** Text that wraps. */
export const text = (content: string): ReactNode => createElement(Text, null, content || " ");

/** Text that keeps to one line. */
export const line = (content: string): ReactNode => createElement(Text, { wrap: "truncate-end" }, content || " ");

/** A label of fixed width, with the rest hanging beside it. */
export const hanging = (label: string, width: number, ...children: ReactNode[]): ReactNode =>
	row({}, row({ width, flexShrink: 0 }, text(label)), column({ flexGrow: 1, flexBasis: 0 }, ...children));

export const draw = (node: ReactNode, width: number): string[] => renderToString(node, { columns: width }).split("\n");
