import { LRUCache } from "lru-cache";
import { compileTool } from "@/lib/contract/compile-tool";
import { compileSettings, parsePolicy, type ParsedPolicy } from "@/lib/contract/parse-policy";
import type { Tool } from "@/lib/core/policy/policy";
import { ok, type Result } from "@/lib/core/result";
import { mapInSlices } from "../workers/slices";
import { TASKS } from "../workers/tasks";
import type { Workers } from "../workers/workers";

/** One source is checked, saved and put in force in turn. */
const recent = new LRUCache<string, ParsedPolicy>({ max: 4 });

/**
 * `parsePolicy` for a running node. A worker reads and checks a large policy. Compiled code cannot be handed over, so
 * the tools are compiled again here, a few at a time.
 */
export async function loadPolicy(workers: Workers, source: string): Promise<Result<ParsedPolicy>> {
  if (source.length <= TASKS.readPolicy.small) return ok(parsePolicy(source));
  const known = recent.get(source);
  if (known) return ok(known);
  const read = await workers.run("readPolicy", [source], { actor: "policy", size: source.length });
  if (!read.ok) return read;
  if (!read.value.ok) return ok(read.value);

  const { file } = read.value;
  const tools = new Map<string, Tool>();
  await mapInSlices(Object.entries(file.tools ?? {}), ([name, entry]) =>
    tools.set(name, compileTool(file, name, entry, [])),
  );
  const parsed: ParsedPolicy = { ok: true, file, policy: { ...compileSettings(file, []), tools } };
  recent.set(source, parsed);
  return ok(parsed);
}

/** A stored policy must load, so it is read here if a worker cannot. */
export async function loadStoredPolicy(workers: Workers, source: string): Promise<ParsedPolicy> {
  const loaded = await loadPolicy(workers, source);
  return loaded.ok ? loaded.value : parsePolicy(source);
}
