"use client";

import type { ReactNode } from "react";
import { Fact, Facts } from "@/components/ui/facts";
import { Table, Td } from "@/components/ui/table";
import { UntrustedText } from "@/components/ui/untrusted-text";
import { sameJson, textOf, type Json } from "@/lib/core/json";
import type { ArgumentChange } from "@/lib/view/diff-arguments";
import type { ShownChange, RowChange } from "@/lib/view/diff-basis";
import { locationText } from "@/lib/view/location";
import { counted } from "@/lib/view/words";
import { DiffView } from "./diff/diff-view";
import { Blank, Label, PlainValue } from "./value";

function Before({ value }: { value: Json | undefined }): ReactNode {
  if (value === undefined) return <Blank>absent</Blank>;
  return (
    <del className="text-muted decoration-muted/60">
      <PlainValue value={value} />
    </del>
  );
}

function After({ value }: { value: Json | undefined }): ReactNode {
  if (value === undefined) return <Blank>removed</Blank>;
  return (
    <ins className="font-semibold no-underline">
      <PlainValue value={value} />
    </ins>
  );
}

function Line({ word, children }: { word: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex items-baseline gap-2">
      <span className="w-14 shrink-0 text-label text-muted">{word}</span>
      <div className="min-w-0">{children}</div>
    </div>
  );
}

const listed = (items: Json[]): string => items.map(textOf).join("\n");

function ItemLines({ removed, added }: { removed: Json[]; added: Json[] }): ReactNode {
  return (
    <>
      {removed.length > 0 && (
        <Line word="Removed">
          <Before value={listed(removed)} />
        </Line>
      )}
      {added.length > 0 && (
        <Line word="Added">
          <After value={listed(added)} />
        </Line>
      )}
    </>
  );
}

/** Nobody would find the change by eye in texts of many lines, or long ones, or where only their last line end differs. */
function isDocument(before: Json | undefined, after: Json | undefined): boolean {
  if (typeof before !== "string" || typeof after !== "string") return false;
  if (before === `${after}\n` || after === `${before}\n`) return true;
  return [before, after].some((text) => text.length > 600 || text.split("\n", 4).length > 3);
}

export function ArgumentChanges({ changes }: { changes: ArgumentChange[] }): ReactNode {
  return (
    <Facts>
      {changes.map(({ at, before, after, items }) => (
        <Fact
          key={JSON.stringify(at)}
          wide={isDocument(before, after)}
          label={at.length === 1 ? <Label at={at} /> : <UntrustedText text={locationText(at)} />}
        >
          {items ? (
            <ItemLines {...items} />
          ) : isDocument(before, after) ? (
            <DiffView before={textOf(before ?? "")} after={textOf(after ?? "")} among={changes.length} />
          ) : (
            <>
              <Line word="Before">
                <Before value={before} />
              </Line>
              <Line word="After">
                <After value={after} />
              </Line>
            </>
          )}
        </Fact>
      ))}
    </Facts>
  );
}

function ChangedRow({ before, after }: RowChange): ReactNode {
  return (
    <tr>
      <Td className="px-3! text-label text-muted">{before && after ? "Changed" : before ? "Removed" : "Added"}</Td>
      {(before ?? after ?? []).map((cell, index) => (
        <Td key={index} className="px-3!">
          <div className="flex w-max max-w-72 flex-col">
            {sameJson(before?.[index] ?? null, after?.[index] ?? null) ? (
              <span>
                <PlainValue value={cell} />
              </span>
            ) : (
              <>
                {before && <Before value={before[index]} />}
                {after && <After value={after[index]} />}
              </>
            )}
          </div>
        </Td>
      ))}
    </tr>
  );
}

export function BasisChanges({ change }: { change: ShownChange }): ReactNode {
  if (change === "not_compared") return <p className="text-muted">The gate could not work out which rows differ.</p>;
  const { title, addedColumns, removedColumns, columns, rows, counts } = change;
  const kinds = Object.entries(counts).filter(([, count]) => count > 0);
  const unlisted = counts.changed + counts.added + counts.removed - rows.length;
  return (
    <div className="flex flex-col gap-2">
      {change.reordered && <p>The same values now stand in another order.</p>}
      {title !== null && (
        <Line word="Title">
          <After value={title} />
        </Line>
      )}
      <ItemLines removed={removedColumns} added={addedColumns} />
      {change.texts && <DiffView {...change.texts} />}
      {rows.length > 0 && (
        <>
          <p className="text-label text-muted">
            {kinds.map(([kind, count]) => `${counted(count, "row")} ${kind}`).join(", ")}
            {unlisted > 0 && `; the first ${rows.length} are shown`}
          </p>
          <Table
            label="What changed"
            className="border bg-card text-sm [&_th]:px-3"
            head={[
              "Row",
              ...columns.map((name, index) => (
                <div key={index} className="w-max max-w-72">
                  <UntrustedText text={name} />
                </div>
              )),
            ]}
          >
            {rows.map((row, index) => (
              <ChangedRow key={index} {...row} />
            ))}
          </Table>
        </>
      )}
    </div>
  );
}
