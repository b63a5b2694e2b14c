import { homedir } from "node:os";
import { join } from "node:path";
import type { Outcome } from "@/lib/core/action/status";
import type { Json, JsonObject } from "@/lib/core/json";
import { readCodexExitCode } from "./codex-transcript";
import { objectIn, textIn } from "./event";

/** The gate has claimed the call. `edit` holds its arguments if a person changed them. */
export interface Leave {
  approved: boolean;
  edit?: JsonObject;
}

/** What the hook needs to know of one coding agent. */
export interface CodingClient {
  title: string;
  /** The event before a call, and those after one. */
  before: string;
  after: string[];
  /** The member of an event that names the session. */
  session: string;
  /** Seconds that a hook can wait, within the client's own default timeout. */
  wait: number;
  /** The folder that the client was started in. The model must have no say in it. */
  project(event: JsonObject): string | undefined;
  /** The argument with which a command picks its own folder. */
  folderArgument?: string;
  result(event: JsonObject): { outcome: Outcome; result?: Json };
  /** Whether an answer can make the client run exactly `edit` in place of `args`. */
  takesEdit(tool: string, args: JsonObject, edit: JsonObject): boolean;
  allow(leave: Leave): object;
  block(reason: string): object;
  settingsFile(): string;
  /** An entry of an event's list in the settings. */
  entry(hook: { command: string; seconds: number; gates: boolean; status: string }, matcher?: string): object;
  /** What the person must still do after an install. */
  next: string;
}

const failedIf = (failed: unknown): Outcome => (failed ? "failed" : "succeeded");
const inHome = (variable: string, folder: string, file: string): string =>
  join(process.env[variable] || join(homedir(), folder), file);

/** Codex has taken over Claude Code's events and answers. */
const PRE_TOOL_USE = {
  before: "PreToolUse",
  session: "session_id",
  wait: 540,
  takesEdit: () => true,
  block: (reason: string) => ({
    systemMessage: reason,
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: reason },
  }),
};
const allowed = (updatedInput?: JsonObject): object => ({
  hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput },
});

const claudeCode: CodingClient = {
  ...PRE_TOOL_USE,
  title: "Claude Code",
  after: ["PostToolUse", "PostToolUseFailure"],
  // The event's `cwd` follows the model's `cd`.
  project: (event) => process.env.CLAUDE_PROJECT_DIR || textIn(event, "cwd"),
  result(event) {
    const stopped = event.is_interrupt || objectIn(event, "tool_response").interrupted;
    const failed = event.hook_event_name === "PostToolUseFailure";
    return { outcome: stopped ? "unknown" : failedIf(failed), result: failed ? event.error : event.tool_response };
  },
  // `allow` skips the client's own question, which only a person's approval makes needless.
  allow: ({ approved, edit }) => (approved || edit ? allowed(edit) : {}),
  settingsFile: () => inHome("CLAUDE_CONFIG_DIR", ".claude", "settings.json"),
  entry: ({ command, seconds, gates, status }, matcher) => ({
    matcher,
    hooks: [
      { type: "command", command, timeout: seconds, ...(gates && { statusMessage: status, onFailure: "block" }) },
    ],
  }),
  next: "Restart Claude Code.",
};

const codex: CodingClient = {
  ...PRE_TOOL_USE,
  title: "Codex",
  after: ["PostToolUse"],
  // The event's `cwd` is the folder that the model chose for the command. The hook itself runs in the session's.
  project: () => process.cwd(),
  result(event) {
    const result = event.tool_response;
    if (event.tool_name !== "Bash") return { outcome: failedIf(objectIn(event, "tool_response").isError), result };
    const exitCode = readCodexExitCode(event);
    return { outcome: failedIf(exitCode), result: { exitCode, output: result ?? null } };
  },
  // Codex takes an `allow` without an edit for an error.
  allow: ({ edit }) => (edit ? allowed(edit) : {}),
  settingsFile: () => inHome("CODEX_HOME", ".codex", "hooks.json"),
  entry: ({ command, seconds, gates, status }, matcher) => ({
    matcher,
    hooks: [{ type: "command", command, timeout: seconds, ...(gates && { statusMessage: status }) }],
  }),
  next: "Start Codex, and trust the hook under /hooks. Until you do, Codex skips it and nothing is gated.",
};

/** Gemini CLI sets no `error` for a command that fails. It says so in the last lines of its text for the model. */
const GEMINI_FAILED =
  /\n(?:Exit Code|Signal): \w+(?:\n(?:Background PIDs|Process Group PGID): [\d, ]+)*(?:\n<\/\w+>)?$/;
const GEMINI_STOPPED = /^(?:<\w+>\n)?Command was (?:automatically )?cancelled/;

const gemini: CodingClient = {
  title: "Gemini CLI",
  before: "BeforeTool",
  after: ["AfterTool"],
  session: "session_id",
  wait: 45,
  project: (event) => textIn(event, "cwd"),
  folderArgument: "dir_path",
  result(event) {
    const response = objectIn(event, "tool_response");
    const shell = (event.tool_name === "run_shell_command" && textIn(response, "llmContent")) || "";
    const outcome = GEMINI_STOPPED.test(shell) ? "unknown" : failedIf(response.error || GEMINI_FAILED.test(shell));
    return { outcome, result: response.llmContent };
  },
  // It is documented to merge an edit into the arguments, so one that an edit removed would come back.
  takesEdit: (_, args, edit) => Object.keys(args).every((name) => Object.hasOwn(edit, name)),
  allow: ({ edit }) => (edit ? { hookSpecificOutput: { hookEventName: "BeforeTool", tool_input: edit } } : {}),
  block: (reason) => ({ decision: "deny", reason, systemMessage: reason }),
  settingsFile: () => join(process.env.GEMINI_CLI_HOME || homedir(), ".gemini", "settings.json"),
  entry: ({ command, seconds }, matcher) => ({
    matcher,
    hooks: [{ name: "countersign", type: "command", command, timeout: seconds * 1000 }],
  }),
  next: "Restart Gemini CLI.",
};

function cursorOutput({ tool_output: output }: JsonObject): Json | undefined {
  try {
    return typeof output === "string" ? (JSON.parse(output) as Json) : output;
  } catch {
    return output;
  }
}

const cursor: CodingClient = {
  title: "Cursor",
  before: "preToolUse",
  after: ["postToolUse", "postToolUseFailure"],
  session: "conversation_id",
  wait: 15,
  project: (event) => textIn(Object(event.workspace_roots) as JsonObject, "0"),
  folderArgument: "working_directory",
  result(event) {
    if (event.hook_event_name === "postToolUseFailure") {
      const stopped = event.is_interrupt || event.failure_type === "timeout";
      return { outcome: stopped ? "unknown" : "failed", result: event.error_message };
    }
    const result = cursorOutput(event);
    const { exitCode, isError } = Object(result) as JsonObject;
    return { outcome: failedIf(exitCode || isError), result };
  },
  // Its documentation shows an edit only for a command. If it ignored one, the call would run as the model wrote it.
  takesEdit: (tool) => tool === "Shell",
  allow: ({ edit }) => ({ permission: "allow", updated_input: edit }),
  block: (reason) => ({ permission: "deny", user_message: reason, agent_message: reason }),
  settingsFile: () => join(homedir(), ".cursor", "hooks.json"),
  entry: ({ command, seconds, gates }, matcher) => ({
    command,
    matcher,
    timeout: seconds,
    ...(gates && { failClosed: true }),
  }),
  next: "Restart Cursor.",
};

export const CLIENTS = { "claude-code": claudeCode, codex, gemini, cursor };
export type ClientName = keyof typeof CLIENTS;
