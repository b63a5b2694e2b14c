export const ROLES = ["staff", "approver", "auditor", "admin"] as const;
export type Role = (typeof ROLES)[number];

export interface Person {
  id: string;
  /** In lower case. */
  email: string;
  /** The addresses that they had before, which stay theirs. */
  formerEmails?: readonly string[];
  name: string;
  roles: readonly string[];
  groups: readonly string[];
  /** `["*"]` is every customer. */
  customers: readonly string[];
  active: boolean;
  /** It may lie in the past. */
  awayUntil?: Date | null;
  /** Who stands in for them while they are away. */
  delegateId?: string | null;
}

export interface Agent {
  id: string;
  name: string;
  /** The only tools that it may call, or null for all. */
  tools: readonly string[] | null;
  /** The only person whom it may act for, or null for anyone. */
  userEmail: string | null;
  /** The group that is asked in place of a requester. It allows unattended runs. */
  confirmers?: string | null;
  guests?: boolean;
  mode: "enforce" | "observe";
  active: boolean;
}

/** The organisation's people as they are today. */
export interface People {
  all: readonly Person[];
  byId(id: string): Person | undefined;
  byEmail(email: string): Person | undefined;
  /** Who has or had an address. For reading records, never for giving rights. */
  everKnownAs(email: string): Person | undefined;
  /** Everyone who has named this person as their stand-in, whether or not they are still away. */
  delegatorsOf(id: string): readonly Person[];
  /** The active members of a group who have the role `approver`. */
  approversOf(group: string): readonly Person[];
}

export function hasRole(person: Pick<Person, "active" | "roles">, ...roles: Role[]): boolean {
  return person.active && roles.some((role) => person.roles.includes(role));
}

/** A key of one's own proposes calls, which an auditor does not. */
export function mayMakeKey(person: Pick<Person, "active" | "roles">): boolean {
  return hasRole(person, "staff", "approver", "admin");
}

/** Every address under which a record can name a person, today's first. */
export function addressesOf(person: Pick<Person, "email" | "formerEmails">): string[] {
  return [person.email, ...(person.formerEmails ?? [])];
}

function indexBy(people: readonly Person[], keysOf: (person: Person) => Iterable<string>): Map<string, Person[]> {
  const index = new Map<string, Person[]>();
  for (const person of people) {
    for (const key of keysOf(person)) {
      const members = index.get(key) ?? [];
      members.push(person);
      index.set(key, members);
    }
  }
  return index;
}

export function indexPeople(people: readonly Person[]): People {
  const byId = new Map(people.map((person) => [person.id, person]));
  const byEmail = new Map(people.map((person) => [person.email, person]));
  const byFormerEmail = indexBy(people, (person) => person.formerEmails ?? []);
  const delegators = indexBy(people, ({ delegateId }) => (delegateId ? [delegateId] : []));
  const approvers = indexBy(people, (person) => (hasRole(person, "approver") ? new Set(person.groups) : []));
  return {
    all: people,
    byId: (id) => byId.get(id),
    byEmail: (email) => byEmail.get(email.toLowerCase()),
    everKnownAs: (email) => byEmail.get(email.toLowerCase()) ?? byFormerEmail.get(email.toLowerCase())?.[0],
    delegatorsOf: (id) => delegators.get(id) ?? [],
    approversOf: (group) => approvers.get(group) ?? [],
  };
}
