import type { Checkpoint } from "@/lib/audit/checkpoint";
import { embedEvidence, type Evidence } from "@/lib/audit/evidence";
import type { LoggedEvent } from "@/lib/audit/ledger";
import type { Basis, CoveredBy, Seat, Shown } from "@/lib/core/action/action";
import type { Status } from "@/lib/core/action/status";
import { isJsonObject, textOf, type JsonObject } from "@/lib/core/json";
import type { Need } from "@/lib/core/review/needs";
import { runKindOf } from "@/lib/core/run/requester";
import { describeEvent, describeWouldBe } from "@/lib/view/describe-event";
import { describeCover, describeNeed, describeSeat } from "@/lib/view/describe-record";
import type { FieldDiff } from "@/lib/view/diff/find-diffs";
import { labelled } from "@/lib/view/words";
import { DIFF_STYLE, diffFigure } from "./evidence-diff";
import { render, tag, type Content, type Markup } from "./markup";

/** What the page says beyond its proofs. The gate's signature over the page vouches for it. */
export interface Account {
  gate: string;
  /** The install's, such as "Staging". */
  label: string | null;
  headline: string;
  status: Status;
  reason: string;
  agentName: string;
  policyVersion: number;
  recipients: string[];
  /** With secrets masked; null once erased. */
  args: JsonObject | null;
  /** The arguments that the policy shows as a change, with secrets masked. */
  diffs: FieldDiff[];
  /** Each reviewer's own words, in the order of the reviews. */
  reasons: (string | null)[];
  comments: { by: string; text: string | null; at: string }[];
  reference: string | null;
  finding: string | null;
}

const exact = (text: unknown): Markup => tag("code", tag("bdi", String(text)));
const when = (at: unknown): string =>
  String(at)
    .replace("T", " ")
    .replace(/\.\d+Z$/, " UTC");

function facts(rows: [string, Content][]): Markup {
  const given = rows.filter(([, value]) => render(value) !== "");
  return tag("dl", ...given.map(([label, value]) => tag("div", tag("dt", tag("bdi", label)), tag("dd", value))));
}

function table(head: string[], rows: Content[][]): Markup {
  const line = (cell: string, values: Content[]): Markup => tag("tr", ...values.map((value) => tag(cell, value)));
  return tag("table", tag("thead", line("th", head)), tag("tbody", [rows.map((row) => line("td", row))]));
}

/** A table whose cells need no headings, so on a phone each row becomes a block. */
const entries = (head: string[], rows: Content[][]): Markup => tag("div", table(head, rows));

function section(title: string, ...content: Content[]): Markup {
  return tag("section", tag("h2", title), content);
}

const REQUESTERS = { person: "", guest: "A guest, with no account: ", unattended: "Nobody, in an unattended run: " };

function summary(proposal: LoggedEvent, claim: LoggedEvent | undefined, account: Account): Markup {
  const { wouldBe } = proposal;
  const needs = (proposal.needs ?? []) as unknown as Need[];
  const cover = proposal.coveredBy as CoveredBy | undefined;
  const seats = (claim?.seats ?? []) as unknown as Seat[];
  return facts([
    ["Status", `${account.status}. ${account.reason}`],
    ["Requested by", [REQUESTERS[runKindOf(String(proposal.user))], exact(proposal.user)]],
    ["Agent", [tag("bdi", account.agentName), " ", exact(proposal.agent)]],
    ["Not gated", isJsonObject(wouldBe) && `${describeWouldBe(wouldBe.status)} (${String(wouldBe.code)}).`],
    ["Tool", [exact(proposal.tool), ` under policy version ${account.policyVersion}`]],
    ["Recipients", account.recipients.map((recipient) => tag("div", exact(recipient)))],
    ["Customers", ((proposal.customers ?? []) as string[]).join(", ")],
    ["Covered by", cover && describeCover(cover)],
    ["Needed", needs.length ? needs.map((need) => tag("div", describeNeed(need))) : "No approval"],
    ["Approvals that counted", seats.map((seat) => tag("div", tag("bdi", describeSeat(seat))))],
    ["Proposed", when(proposal.at)],
    ["Valid until", when(proposal.expiresAt)],
    ["Hash", exact(proposal.hash)],
  ]);
}

const SENT_FROM = {
  screen: "The review screen",
  api: "The API, so the screen is inferred",
  slack: "A message in Slack",
};

function review(event: LoggedEvent, shown: Shown | null | undefined, reason: string | null | undefined): Markup {
  return facts([
    [describeEvent(event), [exact(event.actor), ` at ${when(event.at)}`]],
    ["Was shown", shown ? tag("bdi", shown.headline) : "Erased, or left out for a secret"],
    ["Warnings", shown && (shown.warnings.length ? shown.warnings.map((warning) => tag("div", warning)) : "None")],
    ["Sent from", shown && SENT_FROM[shown.via]],
    ["Their reason", reason && tag("bdi", reason)],
  ]);
}

function basisTable({ title, columns, rows }: Basis): Markup {
  const cells = rows.map((row) => row.map((value) => tag("bdi", textOf(value))));
  return section("Basis", tag("p", tag("bdi", title), ` (${rows.length} rows)`), table(columns, cells));
}

const STYLE = `
body{font:14px/1.45 system-ui,sans-serif;color:#17181c;background:#fff;max-width:46rem;margin:2rem auto;padding:0 1rem}
h1{font-size:1.45em;margin:.2em 0 .8em}h2{font-size:1.05em;margin:1.8em 0 .6em;break-after:avoid}
h1,dd,dt,td,code{overflow-wrap:anywhere}bdi{white-space:pre-wrap}code{font:.92em ui-monospace,monospace}
dl{margin:0 0 1em}dl>div{display:grid;grid-template-columns:min(10rem,30%) 1fr;gap:1rem;padding:.2em 0}dd{margin:0}
dt,th,header{color:#5c606b}table{width:100%;border-collapse:collapse}tr{break-inside:avoid}
th,td{text-align:left;vertical-align:top;padding:.3em .8em .3em 0;border-bottom:1px solid #e3e4e8}
@media screen and (max-width:30rem){section>table{display:block;overflow-x:auto}section>table :is(td,code){overflow-wrap:normal}
section>div thead{display:none}section>div tr{display:flex;flex-wrap:wrap;gap:0 .8em;padding:.4em 0;border-bottom:1px solid #e3e4e8}
section>div td{padding:0;border:0}section>div td:last-child{width:100%}}
@page{margin:18mm}@media print{body{font-size:10pt;margin:0;padding:0;max-width:none}}`;

/** One page that needs nothing else: no script runs, and nothing is fetched. */
export function renderEvidence(evidence: Evidence, account: Account, checkpoint: Checkpoint): string {
  const events = evidence.events.map(({ event }) => event);
  const proposal = events.find(({ type }) => type === "action.proposed");
  const reviews = events.filter(({ type }) => type === "action.reviewed");
  const finishes = events.filter(({ type }) => type === "execution.finished");
  const finish = finishes.at(-1);
  const body = [
    tag("header", labelled(account.label, "Countersign evidence for "), exact(evidence.action)),
    tag("h1", tag("bdi", account.headline)),
    proposal &&
      summary(
        proposal,
        events.find(({ type }) => type === "execution.started"),
        account,
      ),
    account.diffs.length > 0 && section("Changes", account.diffs.map(diffFigure)),
    section(
      "Arguments",
      account.args
        ? facts(Object.entries(account.args).map(([name, value]) => [name, exact(textOf(value) || '""')]))
        : tag("p", "The content has been erased. Its hash and the events below still hold."),
      account.args &&
        !evidence.envelope &&
        tag("p", "An argument is a secret or repeats one, so the envelope and basis are left out."),
    ),
    reviews.length > 0 &&
      section("Reviews", ...reviews.map((event, i) => review(event, evidence.shown[i], account.reasons[i]))),
    account.comments.length > 0 &&
      section(
        "Comments",
        entries(
          ["Time", "By", "Text"],
          account.comments.map(({ at, by, text }) => [
            when(at),
            [exact(by), by === proposal?.agent && " (the agent, not verified)"],
            text === null ? "Erased" : tag("bdi", text),
          ]),
        ),
      ),
    finish &&
      section(
        "Receipt",
        facts([
          ["Result", finishes.map((event) => tag("div", `${describeEvent(event)}, at ${when(event.at)}`))],
          ["Reference", account.reference && exact(account.reference)],
          ["Finding", account.finding && tag("bdi", account.finding)],
          ["Result digest", typeof finish.result === "string" && exact(finish.result)],
        ]),
      ),
    section(
      "Events",
      entries(
        ["Index", "Time", "Actor", "Event"],
        evidence.events.map(({ index, event }) => [index, when(event.at), exact(event.actor), describeEvent(event)]),
      ),
    ),
    section(
      "Proof",
      facts([
        ["Gate", exact(account.gate)],
        ["Checkpoint", `${checkpoint.size} events, signed at ${when(checkpoint.at)}`],
        ["Root", exact(checkpoint.root)],
        ["To check", [exact(`countersign verify ${evidence.action}.html --keys keys.json`)]],
      ]),
      tag(
        "p",
        "The file holds each event's inclusion proof and is signed as a whole. A printout alone proves nothing.",
      ),
    ),
    evidence.basis && basisTable(evidence.basis),
  ];
  return [
    '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `${render(tag("title", `Evidence for ${evidence.action}`))}<style>${STYLE}${DIFF_STYLE}</style></head>`,
    `<body>${render(tag("main", body))}`,
    embedEvidence(evidence),
    "</body></html>",
  ].join("\n");
}
