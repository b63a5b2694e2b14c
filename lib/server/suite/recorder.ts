import type { CallStep } from "@/lib/contract/case-model";
import type { Call } from "@/lib/core/action/action";
import type { Outcome } from "@/lib/core/action/status";
import type { OwnedBasis } from "@/lib/core/action/judge-call";
import { isJsonObject, own, sameJson, textOf, type Json, type JsonObject } from "@/lib/core/json";
import type { BasisSource, Policy, Tool } from "@/lib/core/policy/policy";
import { fillTemplate } from "@/lib/core/policy/template";
import { refuse, type Refusal, type Result } from "@/lib/core/result";
import { BasisPages, shapeBasis, titleOf } from "../connectors/shape-basis";
import { basisArguments } from "../connectors/shape-mcp-basis";
import type { Effects } from "./judge";

function notRecorded(path: string): Refusal {
  return refuse("basis_unavailable", `The basis is read from ${path}, which is not among the "records".`);
}

/** Stands in for every business system of one case: it answers from the case's records, and keeps what reached it. */
export class Recorder {
  readonly ran: Effects["ran"] = [];
  readonly #records: JsonObject;
  readonly #answers: CallStep[] = [];

  constructor(
    private readonly policy: Policy,
    records: JsonObject,
  ) {
    this.#records = { ...records };
  }

  /** Makes a step's `returns` and `outcome` the answer to its call. */
  expect(step: CallStep): void {
    this.#answers.push(step);
  }

  changeRecord(path: string, changes: JsonObject): void {
    this.#records[path] = { ...(this.#records[path] as JsonObject), ...changes };
  }

  /** The record at a connector's path, which is written without percent-encoding. */
  #lookUp(path: string, args: JsonObject): Json | undefined {
    return own(this.#records, fillTemplate(path, args));
  }

  /** An MCP tool's record is at /TOOL/VALUE/…, with each of its arguments. A file without one does not exist yet. */
  #readMcpBasis(call: { tool: Tool; args: JsonObject }, source: BasisSource): Result<OwnedBasis> {
    const args = basisArguments(source, call.args);
    if (!args.ok) return args;
    const path = ["", source.tool, ...Object.values(args.value).map(textOf)].join("/").replace(/\/+/g, "/");
    const record = own(this.#records, path);
    if (source.rows && record === undefined) return notRecorded(path);
    const pages = new BasisPages(call.args, source);
    const file = source.rows ? undefined : isJsonObject(record) ? [record] : [];
    return pages.add({ structuredContent: record ?? {} }, file) ?? pages.join(titleOf(call, source));
  }

  readBasis({ tool, args }: { tool: Tool; args: JsonObject }, source: BasisSource): Result<OwnedBasis> {
    if (source.tool !== null) return this.#readMcpBasis({ tool, args }, source);
    const response = this.#lookUp(source.path, args);
    if (response !== undefined) return shapeBasis({ tool, args }, source, response);
    return notRecorded(fillTemplate(source.path, args));
  }

  run({ tool, args }: Call, rows: Json): { outcome: Outcome; result: Json } {
    this.ran.push({ tool, args, rows });
    const step = this.#answers.findLast((answer) => answer.tool === tool && sameJson(answer.args, args));
    const how = this.policy.tools.get(tool)?.run;
    const record = how?.kind === "http" ? this.#lookUp(how.path, args) : undefined;
    return { outcome: step?.outcome ?? "succeeded", result: step?.returns ?? record ?? {} };
  }
}
