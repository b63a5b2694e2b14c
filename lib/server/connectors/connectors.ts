import type { Connector, Policy, Tool } from "@/lib/core/policy/policy";
import { ok, refuse, type Result } from "@/lib/core/result";
import type { Context } from "../context";
import { inDoubt, notSent, type ConnectorCall, type Connectors, type Execution, type Receipt } from "./call";
import { linkTo, secretsOf, type Link } from "./credentials";
import { checkDefinitions } from "./definitions";
import { runHttp } from "./http";
import { MAX_PREPARATION_MS, runningTimeMs } from "./limits";
import type { CheckedTool } from "./mcp";
import { McpConnections, type Caller, type McpLink } from "./mcp-connections";
import { probeHttp } from "./probe-http";
import { readHttpBasis, readMcpBasis } from "./read-basis";
import { scrubReceipt } from "./scrub-receipt";
import { basisUnavailable } from "./shape-basis";
import { probeSmtp, runSmtp } from "./smtp";

export type { ConnectorCall, Connectors, Execution, Receipt };

/** The SDK is large, and most policies name no MCP server. */
const loadMcp = (): Promise<typeof import("./mcp")> => import("./mcp");

function isOfType<T extends Connector["type"]>(link: Link, type: T): link is Link<Extract<Connector, { type: T }>> {
  return link.connector.type === type;
}

function preparationSignal(tool: Tool): AbortSignal {
  return AbortSignal.timeout(Math.min(tool.timeoutMs, MAX_PREPARATION_MS));
}

export function createConnectors(ctx: Context): Connectors {
  const mcp = new McpConnections();

  function linkOf(policy: Policy, name: string | undefined): Result<Link> {
    mcp.keepOnly(policy.connectors);
    const connector = name === undefined ? undefined : policy.connectors.get(name);
    if (name === undefined || !connector) return refuse("connector_unavailable", "The policy names no such connector.");
    return linkTo(ctx.env, name, connector);
  }

  /** Asks on the caller's own session, since that is where the tool will run. */
  async function checkMcp(
    link: McpLink,
    policy: Policy,
    caller: Caller,
    tool: string | null,
    signal: AbortSignal,
  ): Promise<Result<CheckedTool>> {
    const use = mcp.sessionOf(link, caller);
    const offered = await (await loadMcp()).listDefinitions(use, link, signal);
    if (!offered.ok) return offered;
    const refusal = await checkDefinitions(ctx, policy, link.name, offered.value, tool);
    return refusal ?? ok({ link, use, definition: offered.value.get(tool ?? "") ?? {} });
  }

  async function dispatch(link: Link, execution: Execution): Promise<Receipt> {
    const { run, timeoutMs } = execution.tool;
    const signal = AbortSignal.timeout(runningTimeMs(timeoutMs));
    if (run?.kind === "http" && isOfType(link, "http")) return runHttp(ctx.workers, link, run, execution, signal);
    if (run?.kind === "smtp" && isOfType(link, "smtp")) return runSmtp(link, run, execution, signal);
    if (run?.kind !== "mcp" || !isOfType(link, "mcp")) return notSent("The tool's connector is of another type.");
    // Again, since the server may have restarted as another version after `checkReady`.
    const checked = await checkMcp(link, execution.policy, execution, run.tool, signal);
    return checked.ok
      ? (await loadMcp()).runMcp(ctx.workers, checked.value, run, execution, signal)
      : notSent(checked.detail);
  }

  return {
    async readBasis(call, source) {
      const link = linkOf(call.policy, source.connector);
      if (!link.ok) return basisUnavailable(source, link.detail);
      const [to, signal] = [link.value, preparationSignal(call.tool)];
      if (isOfType(to, "http")) return readHttpBasis(ctx.workers, to, source, call, signal);
      if (!isOfType(to, "mcp")) return basisUnavailable(source, "A mail server has no data to read.");
      return readMcpBasis(ctx.workers, to, source, call, async (args) => {
        const checked = await checkMcp(to, call.policy, call, source.tool, signal);
        return checked.ok ? (await loadMcp()).askForBasis(checked.value, call, { source, args }, signal) : checked;
      });
    },

    async checkReady(call) {
      const { policy, tool } = call;
      const link = linkOf(policy, tool.run?.connector);
      if (!link.ok) return link;
      if (tool.run?.kind !== "mcp" || !isOfType(link.value, "mcp")) return null;
      const checked = await checkMcp(link.value, policy, call, tool.run.tool, preparationSignal(tool));
      return checked.ok ? null : checked;
    },

    async run(execution) {
      const link = linkOf(execution.policy, execution.tool.run?.connector);
      if (!link.ok) return notSent(link.detail);
      try {
        return scrubReceipt(await dispatch(link.value, execution), execution, secretsOf(link.value));
      } catch (error) {
        // Only the kind of error: its message could hold a credential or an argument.
        ctx.log.error({ action: execution.actionId, kind: (error as Error).name }, "A connector failed unexpectedly");
        return inDoubt(execution.tool, "The connector met an unexpected error.");
      }
    },

    async probe(policy, name) {
      const link = linkOf(policy, name);
      if (!link.ok) return link.detail;
      const signal = AbortSignal.timeout(MAX_PREPARATION_MS);
      if (isOfType(link.value, "http")) return probeHttp(link.value);
      if (isOfType(link.value, "smtp")) return probeSmtp(link.value, signal);
      const checked = await checkMcp(link.value as McpLink, policy, null, null, signal);
      return checked.ok ? (await loadMcp()).findSessionProblem(checked.value, signal) : checked.detail;
    },

    close: () => mcp.close(),
  };
}
