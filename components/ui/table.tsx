import type { ComponentProps, ReactNode } from "react";
import { cx } from "./cx";
import { MoreColumns } from "./more-columns";

const STACKED =
  "max-sm:[&_td]:min-w-0 max-sm:[&_td]:p-0 max-sm:[&_td:first-child]:w-full max-sm:[&_thead]:hidden max-sm:[&_tr]:flex max-sm:[&_tr]:flex-wrap max-sm:[&_tr]:gap-x-6 max-sm:[&_tr]:gap-y-2 max-sm:[&_tr]:p-4 max-sm:[&_tr:first-child]:border-t-0";

interface TableProps {
  /** Names the table for a screen reader. */
  label: string;
  /** The column headings. */
  head: ReactNode[];
  /** On a phone, each row becomes a block of its own. Give each `Td` that needs its heading there a `label`. */
  stacks?: boolean;
  className?: string;
  /** `<tr>` elements that hold `Td`s. */
  children: ReactNode;
}

/** A table that is too wide scrolls inside its own box, which the keyboard can reach, so the page never does. */
export function Table({ label, head, stacks, className, children }: TableProps): ReactNode {
  return (
    <div
      role="group"
      aria-label={label}
      tabIndex={0}
      className={cx("relative max-w-full overflow-x-auto rounded-lg contain-inline-size", className)}
    >
      <table aria-label={label} className={cx("w-full border-collapse text-left", stacks && STACKED)}>
        <thead>
          <tr>
            {head.map((heading, index) => (
              <th key={index} scope="col" className="px-4 py-2 text-label whitespace-nowrap text-muted">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="*:border-t">{children}</tbody>
      </table>
      <MoreColumns />
    </div>
  );
}

export function Td({ label, className, children, ...rest }: ComponentProps<"td"> & { label?: string }): ReactNode {
  return (
    <td className={cx("px-4 py-2.5 align-baseline", className)} {...rest}>
      {label && <div className="text-label text-muted sm:hidden">{label}</div>}
      {children}
    </td>
  );
}
