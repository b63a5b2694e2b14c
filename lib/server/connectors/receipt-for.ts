import { JsonText } from "@/lib/core/json-text";
import type { ReplyRules } from "@/lib/core/policy/policy";
import { secretsIn } from "@/lib/core/policy/secrets";
import { pack } from "../workers/expressions";
import type { Workers } from "../workers/workers";
import { inDoubt, type Execution, type Receipt } from "./call";
import { secretsOf, type Link } from "./credentials";
import { judgeAnswer, judgeTooLarge } from "./judge-reply";
import type { Answer } from "./read-reply";

const UNREAD = "The gate could not read the service's reply.";

/** The receipt for what a service answered. A large answer is judged in a worker. */
export async function receiptFor(
  workers: Workers,
  link: Link,
  run: ReplyRules,
  execution: Execution,
  answer: Answer,
): Promise<Receipt> {
  const { tool, args, user } = execution;
  const { reference, failedIf, unknownIf, error } = run;
  const terms = {
    rules: pack({ reference, failedIf, unknownIf, error }),
    call: { tool: { effect: tool.effect }, args },
    ownerOfEach: tool.owner?.kind === "each",
    secrets: [...secretsOf(link), ...secretsIn(tool.fields, args)],
  };
  const size = "mcp" in answer ? answer.mcp.length : answer.bytes;
  const read = await workers.run("readAnswer", [answer, terms], { actor: user, size });
  if (!read.ok) {
    if (!("mcp" in answer)) return judgeAnswer(run, execution, answer.status, { kind: "too_large", cause: UNREAD });
    // Only an error's words say whether the tool had run by then.
    return answer.isError ? inDoubt(tool, UNREAD) : judgeTooLarge(run, execution, UNREAD);
  }
  const { json, ...receipt } = read.value;
  return json === undefined ? receipt : { ...receipt, result: JsonText.read(json) };
}
