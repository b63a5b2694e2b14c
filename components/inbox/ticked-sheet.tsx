"use client";

import { useEffect, useEffectEvent, useState, type ReactNode } from "react";
import { GuardedButton } from "@/components/action/guarded-button";
import { Headline } from "@/components/action/headline";
import { Proposer } from "@/components/action/proposer";
import type { Decisions, Verdict } from "@/components/action/use-decisions";
import { api, type Answer, type Problem } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { ErrorNotice } from "@/components/ui/error-notice";
import { Field, Textarea } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { UntrustedText } from "@/components/ui/untrusted-text";
import { totalsOf } from "@/lib/view/inbox";
import { MOST_WATCHED } from "@/lib/view/merge-cards";
import type { CardView, InboxView } from "@/lib/view/view";
import { counted, figure, joined } from "@/lib/view/words";
import { OtherArguments } from "./other-arguments";
import { stillStands, type Ticks } from "./ticks";

/** The cards as they are now. One that its reader may no longer see is left out. */
async function refresh(cards: readonly CardView[]): Promise<Answer<CardView[]>> {
  const latest = new Map(cards.map((card) => [card.id, card]));
  for (let from = 0; from < cards.length; from += MOST_WATCHED) {
    const have = cards.slice(from, from + MOST_WATCHED).map(({ id, stamp }) => `${id}.${stamp}`);
    const news = await api<InboxView>("GET", `/api/console/inbox/cards?tab=none&have=${have.join(",")}`);
    if (!news.ok) return news;
    for (const card of news.value.cards) latest.set(card.id, card);
    for (const id of news.value.gone) latest.delete(id);
  }
  return { ok: true, value: [...latest.values()] };
}

function Total({ cards }: { cards: readonly CardView[] }): ReactNode {
  const { amounts, unread } = totalsOf(cards);
  return (
    <p>
      <span className="font-semibold">
        {counted(cards.length, "call")}
        {amounts.length > 0 && `, in all ${joined(amounts)}`}.
      </span>
      {unread > 0 && ` No total counts the ${counted(unread, "amount")} with no currency or no number.`}
    </p>
  );
}

function Listed({ card, problem }: { card: CardView; problem: Problem | null }): ReactNode {
  const standsInFor = card.can.approve?.for;
  return (
    <li className="flex flex-col gap-1 py-2">
      <p className="overflow-clip font-semibold wrap-anywhere">
        <Headline parts={card.headline} />
      </p>
      <OtherArguments card={card} />
      <p className="overflow-clip text-label text-muted">
        <Proposer action={card} />
        {card.customers.length > 0 && (
          <>
            , customer <UntrustedText text={card.customers.join(", ")} />
          </>
        )}
        {card.lookedUp !== null && (
          <>
            . Checked against <UntrustedText text={card.lookedUp} prose />
          </>
        )}
        {standsInFor && (
          <>
            . You stand in for <bdi>{standsInFor}</bdi>
          </>
        )}
        .
      </p>
      <ErrorNotice problem={problem} title="Not recorded" />
    </li>
  );
}

interface TickedSheetProps {
  decision: Verdict["decision"];
  ticks: Ticks;
  decisions: Decisions;
  reason: string;
  onReason: (reason: string) => void;
  onClose: () => void;
}

/** Every ticked call with all its values, checked against the server. Each is then sent as its own review of its own hash. */
export function TickedSheet({ decision, ticks, decisions, reason, onReason, onClose }: TickedSheetProps): ReactNode {
  const [cards, setCards] = useState(ticks.all);
  const [phase, setPhase] = useState<"checking" | "ready" | "recording" | "unchecked">("checking");
  const [problem, setProblem] = useState<Problem | null>(null);
  const [outcome, setOutcome] = useState({ recorded: 0, changed: [] as CardView[] });
  const [tried, setTried] = useState(false);
  const rejecting = decision === "reject";

  /** Keeps the cards that still stand, and sorts the others into those that this person decided and those that changed. */
  async function check(sent: boolean): Promise<void> {
    const answer = await refresh(cards);
    setProblem(answer.ok ? null : answer.problem);
    setPhase(answer.ok ? "ready" : "unchecked");
    if (!answer.ok) return;
    const nowOf = (card: CardView): CardView | undefined => answer.value.find(({ id }) => id === card.id);
    const standing = cards.filter((card) => nowOf(card) && stillStands(card, nowOf(card)));
    const left = cards.filter((card) => !standing.includes(card));
    const changed = left.filter((card) => !sent || nowOf(card)?.mine !== decision);
    ticks.set(left, false);
    if (sent && standing.length + changed.length === 0) return onClose();
    setCards(standing);
    setOutcome({ recorded: left.length - changed.length, changed });
  }
  const checkOnOpening = useEffectEvent(() => void check(false));
  useEffect(() => checkOnOpening(), []);

  async function decide(): Promise<void> {
    setTried(true);
    if (rejecting && !reason.trim()) return;
    setPhase("recording");
    await decisions.decide(cards, rejecting ? { decision, reason: reason.trim() } : { decision });
    await check(true);
  }

  const verb = rejecting ? "Reject" : "Confirm";
  const label = {
    checking: "Checking…",
    recording: "Recording…",
    unchecked: verb,
    ready: `${verb} these ${figure(cards.length)}`,
  };
  return (
    <Dialog open wide onClose={onClose} title={`${verb} the ticked calls`}>
      {/* It takes the focus first, so that the sheet opens at its top and the arrow keys read through it. */}
      <ol tabIndex={0} aria-label="Ticked calls" className="scroll-mt-24 divide-y border-y empty:hidden">
        {cards.map((card) => (
          <Listed key={card.id} card={card} problem={tried ? decisions.progressOf(card).problem : null} />
        ))}
      </ol>
      <div className="mt-4 flex flex-col gap-3">
        {outcome.recorded > 0 && (
          <Notice role="status">{counted(outcome.recorded, rejecting ? "rejection" : "approval")} recorded.</Notice>
        )}
        {outcome.changed.length > 0 && (
          <Notice role="alert">
            {counted(outcome.changed.length, "call")} changed after you ticked, and nothing was recorded for{" "}
            {outcome.changed.length === 1 ? "it" : "them"}:
            {outcome.changed.map((card) => (
              <a key={card.id} href={`/actions/${card.id}`} target="_blank" className="link block py-1">
                <Headline parts={card.headline} />
              </a>
            ))}
          </Notice>
        )}
        <ErrorNotice problem={problem} title="Could not check the ticked calls" onRetry={() => check(tried)} />
        {cards.length > 0 && <Total cards={cards} />}
        {rejecting && cards.length > 0 && (
          <Field
            label="One reason for all"
            hint="Each requester and agent will see it. A guest and their agent will not."
            error={tried && !reason.trim() && "Write a reason."}
          >
            <Textarea value={reason} maxLength={1000} onChange={(event) => onReason(event.target.value)} />
          </Field>
        )}
        <div className="flex flex-col gap-2 sm:flex-row sm:justify-end">
          <Button onClick={onClose}>{cards.length > 0 && phase !== "recording" ? "Cancel" : "Done"}</Button>
          {cards.length > 0 && (
            <GuardedButton
              variant="primary"
              subject={`${phase} ${cards.length}`}
              busy={phase !== "ready"}
              onPress={() => phase === "ready" && void decide()}
            >
              {label[phase]}
            </GuardedButton>
          )}
        </div>
      </div>
    </Dialog>
  );
}
