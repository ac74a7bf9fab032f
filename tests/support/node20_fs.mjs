// For `node --import`. Node 20 has no fs.globSync, and a module that imports the name fails to load even if it
// never calls it. This file registers itself as a hook that gives such modules an `fs` which has the name.
import fs from "node:fs";
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

if (isMainThread && !fs.globSync) register(import.meta.url);

const source = `
  export * from "node:fs";
  export { default } from "node:fs";
  export function globSync() { throw new Error("fs.globSync needs Node 22"); }
`;

export function resolve(specifier, context, next) {
  if (specifier.replace("node:", "") !== "fs" || !context.parentURL?.includes("/node_modules/")) {
    return next(specifier, context);
  }
  return { url: `data:text/javascript,${encodeURIComponent(source)}`, shortCircuit: true };
}
