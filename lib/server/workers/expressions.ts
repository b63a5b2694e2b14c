import { LRUCache } from "lru-cache";
import { compileExpression } from "@/lib/core/policy/expression";
import type { Expression } from "@/lib/core/policy/policy";

const compiled = new LRUCache<string, Expression>({ max: 2000 });

/** A task is given an expression as its source, which the policy's own check has already passed. */
export function expressionOf(source: string): Expression {
  const known = compiled.get(source);
  if (known) return known;
  const expression = compileExpression(source, { variables: ["args", "result", "item", "response"], shape: null });
  compiled.set(source, expression);
  return expression;
}

/** Settings of the policy, with the sources of their expressions apart. */
export interface Packed<T> {
  plain: { [Key in keyof T]?: Exclude<T[Key], Expression> };
  sources: [key: string, source: string][];
}

export function pack<T extends object>(settings: T): Packed<T> {
  const entries = Object.entries(settings);
  const isExpression = (value: unknown): value is Expression =>
    typeof (value as Partial<Expression> | null)?.evaluate === "function";
  return {
    plain: Object.fromEntries(entries.filter(([, value]) => !isExpression(value))) as Packed<T>["plain"],
    sources: entries.flatMap(([key, value]) => (isExpression(value) ? [[key, value.source]] : [])),
  };
}

export function unpack<T>({ plain, sources }: Packed<T>): T {
  return { ...plain, ...Object.fromEntries(sources.map(([key, source]) => [key, expressionOf(source)])) } as T;
}
