// Builds the workbench's files into a folder: node bundle.mjs FOLDER [DEPFILE]
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const here = dirname(fileURLToPath(import.meta.url));
const [folder, depfile] = process.argv.slice(2);

/** The licences of the packages that ended up in the bundle, which ask to be passed on. */
function licences(inputs) {
  const packages = new Set(
    inputs.flatMap((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/g) ?? []),
  );
  return [...packages].sort().map((path) => {
    const file = readdirSync(join(here, path)).find((name) => /^licen[cs]e/i.test(name));
    return `==== ${relative("node_modules", path)} ====\n\n${readFileSync(join(here, path, file), "utf8")}`;
  });
}

function dependencyRule(inputs) {
  const quote = (path) => path.replace(/[ #]/g, "\\$&").replaceAll("$", "$$$$");
  const own = inputs.filter((path) => !path.startsWith("node_modules/"));
  return `${quote(join(folder, "app.js"))}: ${own.map((path) => quote(join(here, path))).join(" ")}\n`;
}

execFileSync(join(here, "../scripts/node-modules"), [here], { stdio: "inherit" });
const { build } = await import("esbuild");
const { metafile } = await build({
  absWorkingDir: here,
  entryPoints: [
    { in: "src/main.tsx", out: "app" },
    { in: "styles/app.css", out: "app" },
    { in: "static/index.html", out: "index" },
    { in: "static/icon.svg", out: "icon" },
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: resolve(folder),
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox115", "safari16.4"],
  legalComments: "none",
  metafile: true,
});

const inputs = Object.keys(metafile.inputs);
writeFileSync(join(folder, "licenses.txt"), licences(inputs).join("\n"));
if (depfile) writeFileSync(depfile, dependencyRule(inputs));
