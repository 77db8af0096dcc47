// Windows: user32's PrintWindow, through PowerShell. Only a window's number reaches a script, and by the environment.
import { outputOf } from "../programs.ts";
import type { Desktop } from "./tool.ts";

const NATIVE = `
$ErrorActionPreference = 'Stop'
Add-Type -ReferencedAssemblies System.Drawing -TypeDefinition @'
using System;
using System.Collections.Generic;
using System.Drawing;
using System.Runtime.InteropServices;
using System.Text;
public static class Desktop {
	delegate bool Visitor(IntPtr window, IntPtr unused);
	struct Box { public int Left, Top, Right, Bottom; }
	[DllImport("user32.dll")] static extern bool EnumWindows(Visitor visit, IntPtr unused);
	[DllImport("user32.dll")] static extern bool IsWindowVisible(IntPtr window);
	[DllImport("user32.dll")] static extern bool IsIconic(IntPtr window);
	[DllImport("user32.dll")] static extern IntPtr GetShellWindow();
	[DllImport("user32.dll")] static extern bool SetProcessDPIAware();
	[DllImport("user32.dll")] static extern bool GetWindowRect(IntPtr window, ref Box box);
	[DllImport("user32.dll")] static extern bool PrintWindow(IntPtr window, IntPtr canvas, uint flags);
	[DllImport("user32.dll", CharSet = CharSet.Unicode)] static extern int GetWindowText(IntPtr window, StringBuilder text, int size);
	public static string List() {
		var rows = new List<string>();
		EnumWindows((window, unused) => {
			var title = new StringBuilder(1024);
			bool isShown = IsWindowVisible(window) && !IsIconic(window) && window != GetShellWindow();
			if (isShown && GetWindowText(window, title, title.Capacity) > 0)
				rows.Add(window.ToInt64() + " " + Convert.ToBase64String(Encoding.UTF8.GetBytes(title.ToString())));
			return true;
		}, IntPtr.Zero);
		return string.Join(",", rows);
	}
	public static string Print(long id) {
		SetProcessDPIAware();
		var box = new Box { Left = 0, Top = 0, Right = 0, Bottom = 0 };
		if (!GetWindowRect(new IntPtr(id), ref box)) throw new Exception("The window is gone.");
		using (var picture = new Bitmap(box.Right - box.Left, box.Bottom - box.Top, System.Drawing.Imaging.PixelFormat.Format24bppRgb))
		using (var file = new System.IO.MemoryStream()) {
			using (var canvas = Graphics.FromImage(picture)) {
				const uint FullContent = 2;
				bool isDrawn = PrintWindow(new IntPtr(id), canvas.GetHdc(), FullContent);
				canvas.ReleaseHdc();
				if (!isDrawn) throw new Exception("The window would not draw itself.");
			}
			picture.Save(file, System.Drawing.Imaging.ImageFormat.Png);
			return Convert.ToBase64String(file.ToArray());
		}
	}
}
'@
`;

async function ask(expression: string, signal?: AbortSignal, env?: Record<string, string>): Promise<string> {
	const script = Buffer.from(`${NATIVE}[Console]::Out.Write(${expression})`, "utf16le").toString("base64");
	// By its full path, since Windows would look in the project's folder first.
	const powershell = `${process.env.SystemRoot}\\System32\\WindowsPowerShell\\v1.0\\powershell.exe`;
	const args = ["-NoProfile", "-NonInteractive", "-EncodedCommand", script];
	return String(await outputOf(powershell, args, { env: { ...process.env, ...env }, signal }));
}

export const windows: Desktop = {
	async list(signal) {
		const rows = (await ask("[Desktop]::List()", signal)).split(",").filter(Boolean);
		return rows.map((row) => {
			const [id = "", title = ""] = row.split(" ");
			return { id, title: Buffer.from(title, "base64").toString() };
		});
	},
	capture: async (id, signal) =>
		Buffer.from(await ask("[Desktop]::Print([long]$env:PYLON_WINDOW)", signal, { PYLON_WINDOW: id }), "base64"),
};
