import type { ReactNode } from "react";
import { requireViewer } from "@/app/viewer";
import { ConfirmButton } from "@/components/admin/dialog-button";
import { Row } from "@/components/admin/row";
import { NewKeyForm } from "@/components/mcp/new-key-form";
import { SignInHint } from "@/components/mcp/sign-in-hint";
import { Card } from "@/components/ui/card";
import { Time } from "@/components/ui/time";
import { UntrustedText } from "@/components/ui/untrusted-text";
import { mayMakeKey } from "@/lib/core/people";
import { loadOwnKeys } from "@/lib/server/mcp/list-own-keys";
import { checkOffered, resourceOf } from "@/lib/server/oauth/addresses";

/** The card where people make and revoke their own MCP keys. */
export async function OwnKeys(): Promise<ReactNode> {
  const { ctx, directory, person } = await requireViewer();
  const keys = await loadOwnKeys(ctx, person);
  const mayMake = mayMakeKey(person);
  if (!mayMake && keys.length === 0) return null;
  const hasTools = [...directory.policy.tools.values()].some(({ run }) => run);
  return (
    <Card
      flush
      id="mcp"
      title="MCP clients"
      description="Give your own assistant the organisation’s tools. It acts as you. A change waits for your click, unless you or the policy allowed it beforehand."
    >
      {keys.map(({ id, name, createdAt, connection }) => (
        <Row
          key={id}
          title={<UntrustedText text={name} prose />}
          detail={
            <>
              {connection ? "Signed in" : "Made"} <Time at={createdAt} />
              {connection && (
                <>
                  , until <Time at={connection.expiresAt} />
                </>
              )}
            </>
          }
        >
          <ConfirmButton
            label="Revoke"
            title={connection ? "Sign this client out?" : "Revoke this key?"}
            description="Its client stops working at once, and its waiting calls are cancelled."
            request={{ method: "DELETE", path: `/api/console/mcp-keys/${id}` }}
            done={connection ? "Client signed out" : "Key revoked"}
          />
        </Row>
      ))}
      <div className="flex flex-col gap-4 p-4 not-first:border-t">
        {mayMake && !checkOffered(ctx) && <SignInHint address={resourceOf(ctx)} />}
        {mayMake && <NewKeyForm url={ctx.url} />}
        {!hasTools && <p className="text-muted">No tool has a connector yet, so a client will find nothing to call.</p>}
      </div>
    </Card>
  );
}
