import type { ReactNode } from "react";
import { requireViewer } from "@/app/viewer";
import { ConfirmButton } from "@/components/admin/dialog-button";
import { Row } from "@/components/admin/row";
import { NewKeyForm } from "@/components/mcp/new-key-form";
import { Card } from "@/components/ui/card";
import { Time } from "@/components/ui/time";
import { UntrustedText } from "@/components/ui/untrusted-text";
import { mayMakeKey } from "@/lib/core/people";
import { loadOwnKeys } from "@/lib/server/mcp/list-own-keys";

/** The card where people make and revoke the keys of their coding agents' hooks. */
export async function HookKeys(): Promise<ReactNode> {
  const { ctx, person } = await requireViewer();
  const keys = await loadOwnKeys(ctx, person, "hook");
  const mayMake = mayMakeKey(person);
  if (!mayMake && keys.length === 0) return null;
  return (
    <Card
      flush
      id="hooks"
      title="Coding agents"
      description="Have Claude Code, Codex, Gemini CLI or Cursor ask the gate before a command or an edit. The policy must list their tools."
    >
      {keys.map(({ id, name, createdAt }) => (
        <Row
          key={id}
          title={<UntrustedText text={name} prose />}
          detail={
            <>
              Made <Time at={createdAt} />
            </>
          }
        >
          <ConfirmButton
            label="Revoke"
            title="Revoke this key?"
            description="Its hook blocks every call from then on, and its waiting calls are cancelled."
            request={{ method: "DELETE", path: `/api/console/hook-keys/${id}` }}
            done="Key revoked"
          />
        </Row>
      ))}
      {mayMake && (
        <div className="flex flex-col gap-4 p-4 not-first:border-t">
          <NewKeyForm url={ctx.url} kind="hook" />
        </div>
      )}
    </Card>
  );
}
