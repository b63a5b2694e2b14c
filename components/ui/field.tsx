"use client";

import { ChevronDown, CircleAlert } from "lucide-react";
import { createContext, use, useId, type ComponentProps, type ReactNode } from "react";
import { cx } from "./cx";

const CONTROL =
  "w-full min-w-0 rounded-lg border border-muted/75 bg-card px-3 text-body text-ink focus-visible:outline-offset-0 disabled:bg-tint disabled:text-muted aria-invalid:border-red";
const ONE_LINE = "h-11 sm:h-9";

const Wiring = createContext<{ id?: string; "aria-describedby"?: string; "aria-invalid"?: true }>({});

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  className?: string;
  children: ReactNode;
}

/** Labels and describes the one `Input`, `Select` or `Textarea` inside it. */
export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  const id = useId();
  const described = cx(Boolean(hint) && `${id}-hint`, Boolean(error) && `${id}-error`);
  return (
    <div className={cx("flex min-w-0 flex-col gap-1.5", className)}>
      <label htmlFor={id} className="text-label font-semibold">
        {label}
      </label>
      <Wiring value={{ id, "aria-describedby": described || undefined, "aria-invalid": error ? true : undefined }}>
        {children}
      </Wiring>
      {hint && (
        <p id={`${id}-hint`} className="text-label text-muted">
          {hint}
        </p>
      )}
      {error && (
        <p id={`${id}-error`} role="alert" className="flex gap-1 text-label text-red">
          <CircleAlert className="size-4" />
          {error}
        </p>
      )}
    </div>
  );
}

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  const file = "file:mr-3 file:h-full file:font-semibold";
  return <input {...use(Wiring)} className={cx(CONTROL, ONE_LINE, file, className)} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  return <textarea rows={3} {...use(Wiring)} className={cx(CONTROL, "py-2", className)} {...rest} />;
}

export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return (
    <span className={cx("relative block min-w-0", className)}>
      <select {...use(Wiring)} className={cx(CONTROL, ONE_LINE, "appearance-none pr-8")} {...rest} />
      <ChevronDown className="pointer-events-none absolute inset-y-0 right-2.5 my-auto size-4 text-muted" />
    </span>
  );
}

/** With `type="radio"` it is a radio button. */
export function Checkbox({
  label,
  hint,
  className,
  ...rest
}: { label: ReactNode; hint?: ReactNode } & ComponentProps<"input">): ReactNode {
  return (
    <label
      className={cx(
        "flex min-h-6 min-w-0 cursor-pointer items-start gap-2 py-1 has-disabled:cursor-not-allowed has-disabled:opacity-60",
        className,
      )}
    >
      <input type="checkbox" className="mt-1 size-4 shrink-0 accent-ink sm:mt-0.5" {...rest} />
      <span className="min-w-0 wrap-anywhere">
        {label}
        {hint && <span className="block text-label text-muted">{hint}</span>}
      </span>
    </label>
  );
}
