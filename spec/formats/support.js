// Gets the gem's output, and a browser to show it in.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

export const root = path.resolve(import.meta.dirname, "../..");
const example = path.join(root, "examples/checkout");

// Text that would be markup, a comment or the end of a statement in one format or another.
export const MARKUP = 'style a:#f; | `b` <script>x</script> "%%" *e* &lt; $$g$$';

function ruby(script, input) {
  const words = ["-I", path.join(root, "lib"), "-E", "UTF-8", "-rjson", "-rcodebase_index_flow", "-e", script];
  return execFileSync("ruby", words, { input, encoding: "utf8", maxBuffer: Infinity });
}

// A document of the Rust tests, with `text` for each "@" in it.
export function fixture(name, format, text) {
  const json = readFileSync(path.join(root, "ext/flow_core/tests/suite/documents", `${name}.json`), "utf8");
  const input = json.replaceAll('"@"', () => JSON.stringify(text));
  return ruby(`print CodebaseIndex::FlowDocument.from_h(JSON.parse($stdin.read)).to_${format}`, input);
}

export function exampleFlow(entryPoint, format) {
  const flow = "CodebaseIndexFlow::App.load(root: $stdin.gets.chomp).flow($stdin.read)";
  return ruby(`print ${flow}.to_${format}`, `${example}\n${entryPoint}`);
}

// [entry point, output] for every route of the example app, or of the app that APP names.
export function everyFlow(format) {
  const flows = "CodebaseIndexFlow::App.load(root: $stdin.read).flows";
  const script = `${flows}.each { |flow| puts JSON.generate([flow.entry_point, flow.to_${format}]) }`;
  return ruby(script, process.env.APP ?? example).trim().split("\n").map(JSON.parse);
}

export function launch() {
  const folders = process.env.PATH.split(path.delimiter);
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("Chromium was not found. Install it, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath });
}
