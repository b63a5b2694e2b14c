export const ROLES = ["staff", "approver", "auditor", "admin"] as const;
export type Role = (typeof ROLES)[number];

export interface Person {
  id: string;
  /** In lower case. */
  email: string;
  name: string;
  roles: readonly string[];
  groups: readonly string[];
  /** `["*"]` is every customer. */
  customers: readonly string[];
  active: boolean;
}

export interface Agent {
  id: string;
  name: string;
  /** The only tools that it may call, or null for all. */
  tools: readonly string[] | null;
  /** The only person whom it may act for, or null for anyone. */
  userEmail: string | null;
  mode: "enforce" | "observe";
  active: boolean;
}

/** The organisation's people as they are today. */
export interface People {
  byId(id: string): Person | undefined;
  byEmail(email: string): Person | undefined;
  /** The active members of a group who have the role `approver`. */
  approversOf(group: string): readonly Person[];
}

export function hasRole(person: Pick<Person, "active" | "roles">, ...roles: Role[]): boolean {
  return person.active && roles.some((role) => person.roles.includes(role));
}

export function indexPeople(people: readonly Person[]): People {
  const byId = new Map(people.map((person) => [person.id, person]));
  const byEmail = new Map(people.map((person) => [person.email, person]));
  const approvers = new Map<string, Person[]>();
  for (const person of people.filter((p) => hasRole(p, "approver"))) {
    for (const group of new Set(person.groups)) {
      const members = approvers.get(group) ?? [];
      members.push(person);
      approvers.set(group, members);
    }
  }
  return {
    byId: (id) => byId.get(id),
    byEmail: (email) => byEmail.get(email.toLowerCase()),
    approversOf: (group) => approvers.get(group) ?? [],
  };
}
