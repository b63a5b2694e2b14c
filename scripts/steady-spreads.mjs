// Node 20 copies an object literal that begins with a spread into a hidden class that keeps no transitions. Each key
// added after the spread then makes a new class on every call, which costs about thirty times as much, and so does each
// later read of that object. A literal that begins with an empty spread means the same and is built the ordinary way.
import { readFile } from "node:fs/promises";
import ts from "typescript";

/** The same source, with `...null,` in front of each such literal's first member. */
export function steadySpreads(path, source) {
  const file = ts.createSourceFile(path, source, ts.ScriptTarget.Latest, true);
  const places = [];
  const visit = (node) => {
    const [first, second] = ts.isObjectLiteralExpression(node) ? node.properties : [];
    if (second && ts.isSpreadAssignment(first)) places.push(first.getStart());
    ts.forEachChild(node, visit);
  };
  visit(file);
  return [0, ...places].map((from, i) => source.slice(from, places[i])).join("...null, ");
}

export const steadySpreadsPlugin = {
  name: "steady-spreads",
  setup(build) {
    build.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: steadySpreads(path, await readFile(path, "utf8")),
      loader: "ts",
    }));
  },
};
